package plugins

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"github.com/hashicorp/go-plugin/runner"

	"github.com/gpx/gpx/sdk/wire"
)

// child runs a plugin for go-plugin, whose own runner would hand it the host's standard input, and
// with that any data that is piped to gpx.
//
// The plugin watches the lifeline, and exits when it ends, which covers a host that is killed. In a
// group of its own, it outlives a signal to the host's group for long enough to remove its sockets.
type child struct {
	cmd            *exec.Cmd
	life           context.Context // ends on release
	kill           context.CancelFunc
	dir            string // of its sockets
	stdout, stderr io.ReadCloser
	lifeline       *os.File
	log            io.Writer // takes what follows the handshake on standard output

	firstLine  atomic.Pointer[string] // on standard output, if it printed one
	wasStopped atomic.Bool            // and was killed for it
}

// newChild prepares a plugin, which inherits the end of a pipe. The caller closes that after the start.
func newChild(path string, level hclog.Level, log io.Writer, inherited, lifeline *os.File) *child {
	if level == hclog.NoLevel || level > hclog.Info {
		level = hclog.Info // The last lines explain a failure, even where none is shown as it comes.
	}
	life, kill := context.WithCancel(context.Background())
	cmd := exec.CommandContext(life, path)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return slices.Contains(wire.ForeignEnv, name)
	})
	cmd.Env = append(cmd.Env, wire.EnvLogLevel+"="+level.String())
	detach(cmd, inherited)
	return &child{cmd: cmd, life: life, kill: kill, dir: wire.NewSocketDir(), lifeline: lifeline, log: log}
}

// configure makes go-plugin run the child.
func (c *child) configure(config *plugin.ClientConfig) {
	config.UnixSocketConfig = &plugin.UnixSocketConfig{TempDir: filepath.Dir(c.dir)}
	secure(config)
	config.RunnerFunc = func(_ hclog.Logger, spec *exec.Cmd, unusedDir string) (runner.Runner, error) {
		c.cmd.Env = append(append(c.cmd.Env, spec.Env...), plugin.EnvUnixSocketDir+"="+c.dir)
		return c, os.Remove(unusedDir)
	}
}

// release ends the process and removes its sockets. It may be called again.
func (c *child) release() {
	_ = os.RemoveAll(c.dir)
	c.kill()
	_ = c.lifeline.Close()
}

func (c *child) Start(context.Context) error {
	var errOut, errErr error
	c.stdout, errOut = c.cmd.StdoutPipe()
	c.stderr, errErr = c.cmd.StderrPipe()
	if err := errors.Join(errOut, errErr); err != nil {
		return err
	}
	groups.Lock()
	defer groups.Unlock()
	if err := c.cmd.Start(); err != nil {
		return err
	}
	groups.ids[c.cmd.Process.Pid] = true
	go c.watch()
	return c.tie()
}

func (c *child) Wait(context.Context) error {
	err := c.cmd.Wait()
	groups.Lock()
	defer groups.Unlock()
	delete(groups.ids, c.cmd.Process.Pid)
	return err
}

// Stdout gives go-plugin the first line, which is kept to explain a failed handshake. The rest is logged.
func (c *child) Stdout() io.ReadCloser {
	handshake, w := io.Pipe()
	go func() {
		defer w.Close()
		output := bufio.NewReader(c.stdout)
		if raw, _ := output.ReadSlice('\n'); len(raw) > 0 {
			line := strings.TrimSpace(string(raw))
			c.firstLine.Store(&line)
			_, _ = io.WriteString(w, line+"\n")
		}
		_, _ = io.Copy(c.log, output)
	}()
	return handshake
}

func (c *child) Kill(context.Context) error {
	c.release()
	return nil
}

func (c *child) ID() string {
	if c.cmd.Process == nil {
		return ""
	}
	return strconv.Itoa(c.cmd.Process.Pid)
}

func (c *child) Name() string                    { return c.cmd.Path }
func (c *child) Stderr() io.ReadCloser           { return c.stderr }
func (c *child) Diagnose(context.Context) string { return "" }

func (c *child) PluginToHost(network, address string) (string, string, error) {
	return network, address, nil
}

func (c *child) HostToPlugin(network, address string) (string, string, error) {
	return network, address, nil
}
