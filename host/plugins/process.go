package plugins

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"regexp"
	"runtime"
	"strings"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/wire"
)

const (
	startLimit = 5 * time.Second // to answer the handshake and describe itself
	// knownLimit is that of a file that has answered before, and so is only slowed by a busy machine.
	knownLimit = 30 * time.Second
	exitLimit  = time.Second // for a dying process to be seen dead
)

// process is a running plugin.
type process struct {
	file        File
	client      *plugin.Client
	conn        *grpc.ClientConn
	description sdk.Description
	log         *logTail

	child *child          // nil if attached
	life  context.Context // ends on release
	end   context.CancelFunc
}

// start runs a plugin. Its errors are predicates about the file: "did not answer …".
// ctx bounds only the start.
func start(ctx context.Context, file File, log hclog.Logger) (*process, error) {
	if err := file.checkPin(); err != nil {
		return nil, err
	}
	p := &process{file: file, log: &logTail{forward: log.Named(file.Name())}}
	p.life, p.end = context.WithCancel(context.Background())
	config := &plugin.ClientConfig{
		HandshakeConfig: wire.Handshake, Plugins: wire.Plugins(), AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC},
		Logger: hclog.NewNullLogger(), Stderr: p.log.writer(), SyncStdout: p.log.writer(), SyncStderr: p.log.writer(),
		SkipHostEnv: true,
	}
	if file.attached {
		config.Reattach = &plugin.ReattachConfig{
			Protocol: plugin.ProtocolGRPC, ProtocolVersion: wire.Protocol, Test: true,
			Addr: &net.UnixAddr{Name: file.Path, Net: "unix"}, Pid: os.Getpid(),
		}
	} else {
		inherited, lifeline, err := os.Pipe()
		if err != nil {
			return nil, fmt.Errorf("could not be started: %w", err)
		}
		defer inherited.Close()
		p.child = newChild(file.Path, log.GetLevel(), inherited, lifeline)
		p.child.configure(config)
	}
	p.client = plugin.NewClient(config)

	limit := startLimit
	if len(file.Components) > 0 {
		limit = knownLimit
	}
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	keep := context.AfterFunc(limited, p.release)
	err := p.connect(limited)
	if keep() && err == nil {
		return p, nil
	}
	if err != nil && strings.Contains(err.Error(), "Failed to read any lines") {
		p.awaitExit()
	}
	p.stop()
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case limited.Err() != nil:
		return nil, fmt.Errorf("did not answer the handshake within %v%s", limit, p.log)
	}
	return nil, fmt.Errorf("%s%s", p.startFailure(err), p.log)
}

func (p *process) release() {
	if p.child != nil {
		p.child.release()
	}
	p.end()
}

func (p *process) connect(ctx context.Context) error {
	started := make(chan error)
	go func() {
		// Linux takes the end of the thread that started a process for the end of its parent.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		_, err := p.client.Start()
		started <- err
		<-p.life.Done()
	}()
	if err := <-started; err != nil {
		return err
	}
	protocol, err := p.client.Client()
	if err != nil {
		return err
	}
	p.conn = protocol.(*plugin.GRPCClient).Conn
	p.description, err = sdk.DescribePlugin(ctx, p.conn)
	return err
}

func (p *process) stop() {
	p.release()
	if p.file.attached && p.conn != nil {
		_ = p.conn.Close() // The plugin stays, for the next job.
	}
	stopped := make(chan struct{})
	go func() {
		p.client.Kill() // It waits for the output pipes, which a stray grandchild could hold open.
		close(stopped)
	}()
	select {
	case <-stopped:
	case <-time.After(exitLimit):
	}
	p.release()
}

// awaitExit reports whether the process ends soon.
func (p *process) awaitExit() bool {
	for deadline := time.Now().Add(exitLimit); !p.client.Exited(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// exitState words how the process ended.
func (p *process) exitState() string {
	if p.child == nil || !p.client.Exited() || p.child.cmd.ProcessState == nil {
		return "connection closed"
	}
	return p.child.cmd.ProcessState.String()
}

var (
	otherProtocol = regexp.MustCompile(`Plugin version: (\d+), Client versions`)
	strayOutput   = regexp.MustCompile(`^Unrecognized remote plugin message: (.*)`)
)

// startFailure rewords go-plugin's errors, which are untyped and run to many lines.
func (p *process) startFailure(err error) string {
	if failure, ok := errors.AsType[*os.PathError](err); ok {
		if failure.Op != "fork/exec" {
			return fmt.Sprintf("could not be given a folder for its sockets: %v; set TMPDIR to a folder that you can write to", failure)
		}
		return "could not be started: " + failure.Err.Error()
	}
	if errors.Is(err, plugin.ErrProcessNotFound) {
		return "is not listening"
	}
	text := err.Error()
	if m := otherProtocol.FindStringSubmatch(text); m != nil {
		return fmt.Sprintf("speaks protocol version %s, and this gpx speaks %d; rebuild it with this release's SDK", m[1], wire.Protocol)
	}
	if strings.Contains(text, "Failed to read any lines") || strings.Contains(text, "exited before") {
		return fmt.Sprintf("ended before the handshake (%s)", p.exitState())
	}
	if m := strayOutput.FindStringSubmatch(text); m != nil {
		return fmt.Sprintf("printed %.80q before the handshake; a plugin must log to standard error", m[1])
	}
	first, _, _ := strings.Cut(text, "\n")
	return "failed the handshake: " + first
}
