package plugins

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"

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
	kill           context.CancelFunc
	dir            string // of its sockets
	stdout, stderr io.ReadCloser
	lifeline       *os.File
}

// newChild prepares a plugin, which inherits the end of a pipe. The caller closes that after the start.
func newChild(path string, level hclog.Level, inherited, lifeline *os.File) *child {
	if level == hclog.NoLevel || level > hclog.Info {
		level = hclog.Info // The last lines explain a failure, even where none is shown as it comes.
	}
	life, kill := context.WithCancel(context.Background())
	cmd := exec.CommandContext(life, path)
	cmd.Env = append(os.Environ(), wire.EnvLogLevel+"="+level.String())
	cmd.ExtraFiles, cmd.SysProcAttr = []*os.File{inherited}, attributes()
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return &child{cmd: cmd, kill: kill, dir: wire.NewSocketDir(), lifeline: lifeline}
}

// configure makes go-plugin run the child.
func (c *child) configure(config *plugin.ClientConfig) {
	config.UnixSocketConfig = &plugin.UnixSocketConfig{TempDir: filepath.Dir(c.dir)}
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
	return c.cmd.Start()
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

func (c *child) Wait(context.Context) error      { return c.cmd.Wait() }
func (c *child) Name() string                    { return c.cmd.Path }
func (c *child) Stdout() io.ReadCloser           { return c.stdout }
func (c *child) Stderr() io.ReadCloser           { return c.stderr }
func (c *child) Diagnose(context.Context) string { return "" }

func (c *child) PluginToHost(network, address string) (string, string, error) {
	return network, address, nil
}

func (c *child) HostToPlugin(network, address string) (string, string, error) {
	return network, address, nil
}
