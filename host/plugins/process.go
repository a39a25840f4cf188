package plugins

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"

	"github.com/gpx/gpx/host/internal/store/scratch"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/wire"
)

const (
	startLimit = 5 * time.Second // to answer the handshake and describe itself
	// longLimit is that of a file that has answered before, and so is only slowed by a busy machine, and
	// of a script, whose interpreter must first load its libraries.
	longLimit = 30 * time.Second
	exitLimit = time.Second // for a dying process to be seen dead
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

// start runs a plugin, and tries again if that fails. The error is a [*StartError], or that of ctx,
// which bounds only the start.
func start(ctx context.Context, file File, log hclog.Logger) (*process, error) {
	p, err := startOnce(ctx, file, log)
	if err != nil && ctx.Err() == nil {
		log.Debug("starting again", "because", err)
		return startOnce(ctx, file, log)
	}
	return p, err
}

func startOnce(ctx context.Context, file File, log hclog.Logger) (*process, error) {
	if err := file.checkPin(); err != nil {
		return nil, &StartError{Path: file.Path, Problem: err.Error()}
	}
	p := &process{file: file, log: &logTail{forward: log.Named(file.Name())}}
	p.life, p.end = context.WithCancel(context.Background())
	config := &plugin.ClientConfig{
		HandshakeConfig:  wire.Handshake,
		Plugins:          wire.Plugins(),
		AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC},
		Logger:           hclog.NewNullLogger(),
		Stderr:           p.log.writer(),
		SyncStdout:       p.log.writer(),
		SyncStderr:       p.log.writer(),
		SkipHostEnv:      true,
	}
	if file.attached {
		address, err := attachedAt(file.Path)
		if err != nil {
			return nil, &StartError{Path: file.Path, Problem: "is not listening: " + err.Error()}
		}
		config.Reattach = &plugin.ReattachConfig{
			Protocol: plugin.ProtocolGRPC, ProtocolVersion: wire.Protocol, Test: true, Addr: address, Pid: os.Getpid(),
		}
	} else {
		inherited, lifeline, err := os.Pipe()
		if err != nil {
			return nil, &StartError{Path: file.Path, Problem: "could not be started: " + err.Error()}
		}
		defer inherited.Close()
		p.child = newChild(file.Path, log.GetLevel(), p.log.writer(), inherited, lifeline)
		p.child.configure(config)
	}
	p.client = plugin.NewClient(config)

	limit := startLimit
	if len(file.Components) > 0 || isScript(file.Path) {
		limit = longLimit
	}
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	keep := context.AfterFunc(limited, p.release)
	err := p.connect(limited)
	if keep() && err == nil {
		return p, nil
	}
	if p.endedEarly() {
		p.awaitExit() // Killing it would hide its own exit state.
	}
	p.stop()
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case limited.Err() != nil:
		return nil, &StartError{
			Path:    file.Path,
			Problem: fmt.Sprintf("did not answer the handshake within %v%s", limit, p.log),
			silent:  true,
		}
	}
	return nil, &StartError{Path: file.Path, Problem: p.startFailure(err) + p.log.String()}
}

func isScript(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	head, _ := io.ReadAll(io.LimitReader(f, 2))
	return string(head) == "#!"
}

// endedEarly reports, after a failed start, whether the program ran and printed nothing.
func (p *process) endedEarly() bool {
	return p.child != nil && p.child.cmd.Process != nil && p.child.firstLine.Load() == nil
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
	if p.child.wasStopped.Load() {
		return fmt.Sprintf("a signal stopped it, and after %v gpx killed it", stopChecks*stopInterval)
	}
	return p.child.cmd.ProcessState.String()
}

// startFailure says why a start failed. go-plugin's own errors are untyped and run to many lines.
func (p *process) startFailure(err error) string {
	if failure, ok := errors.AsType[*os.PathError](err); ok {
		if failure.Op != "fork/exec" {
			return fmt.Sprintf("could not be given a folder for its sockets: %v; "+
				"set %s to a folder that you can write to", failure, scratch.EnvFolder)
		}
		return "could not be started: " + failure.Err.Error()
	}
	if errors.Is(err, plugin.ErrProcessNotFound) {
		return "is not listening"
	}
	if p.endedEarly() {
		return fmt.Sprintf("ended before the handshake (%s)", p.exitState())
	}
	if p.child != nil && p.child.firstLine.Load() != nil {
		line := *p.child.firstLine.Load()
		switch fields := strings.Split(line, "|"); {
		case len(fields) < 4:
			return fmt.Sprintf("printed %.80q before the handshake; a plugin must log to standard error", line)
		case fields[1] != strconv.Itoa(wire.Protocol):
			return fmt.Sprintf(
				"speaks protocol version %.20s, and this gpx speaks %d; rebuild it with this release's SDK",
				fields[1], wire.Protocol,
			)
		}
	}
	if failure, ok := errors.AsType[*wire.Failure](err); ok && failure.Code == wire.Unsupported {
		return fmt.Sprintf("does not speak protocol version %d; rebuild it with this release's SDK", wire.Protocol)
	}
	first, _, _ := strings.Cut(err.Error(), "\n")
	return "failed the handshake: " + first
}
