package wire

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
)

// Protocol changes only when an older plugin could no longer work with a newer host.
const Protocol = 2

// The environment through which the host and a plugin meet.
const (
	EnvLogLevel = "GPX_LOG_LEVEL"
	EnvAttach   = "GPX_ATTACH"
)

// ForeignEnv lists the variables with which another program's use of go-plugin would turn on features
// that this protocol does not have. A plugin must not inherit them.
var ForeignEnv = []string{"PLUGIN_MULTIPLEX_GRPC", "PLUGIN_CLIENT_CERT", plugin.EnvUnixSocketGroup}

// Handshake is what go-plugin checks before any call.
var Handshake = plugin.HandshakeConfig{
	ProtocolVersion:  Protocol,
	MagicCookieKey:   "GPX_PLUGIN",
	MagicCookieValue: "gaussian-process",
}

// Plugins returns go-plugin's view of a plugin that serves these routes. The host passes none.
func Plugins(routes ...Route) plugin.PluginSet {
	return plugin.PluginSet{"gpx": &adapter{routes: routes}}
}

type adapter struct {
	plugin.NetRPCUnsupportedPlugin
	routes []Route
}

func (a *adapter) GRPCServer(_ *plugin.GRPCBroker, s *grpc.Server) error {
	Register(s, a.routes...)
	return nil
}

func (a *adapter) GRPCClient(_ context.Context, _ *plugin.GRPCBroker, conn *grpc.ClientConn) (any, error) {
	return conn, nil
}

// NewSocketDir names, but does not make, a folder for one plugin's sockets. The plugin makes it, so
// that it never exists without a process that will remove it. On Windows it is never made, and only names a pipe.
func NewSocketDir() string { return filepath.Join(socketBase(), "gpx-"+rand.Text()[:12]) }

// Serve answers calls until the host is done or gone. It first calls listen with a private folder.
// With debug, it prints how a host can attach, and serves until it is interrupted.
func Serve(debug bool, routes []Route, listen func(dir string) error) error {
	dir := os.Getenv(plugin.EnvUnixSocketDir)
	if debug {
		for _, name := range ForeignEnv {
			_ = os.Unsetenv(name) // It fails only for a malformed name.
		}
		dir = NewSocketDir()
		if err := os.Setenv(plugin.EnvUnixSocketDir, dir); err != nil {
			return err
		}
	} else if os.Getenv(Handshake.MagicCookieKey) != Handshake.MagicCookieValue {
		return errors.New("this is a gpx plugin, which gpx starts itself; see 'gpx plugin list', or pass --debug")
	}
	// A write to the dead host's pipes must not end the process before it has cleaned up.
	signal.Ignore(syscall.SIGPIPE)
	// Nor must a signal that follows the end of the lifeline, so they are caught until the return.
	ctx, release := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGHUP, os.Interrupt)
	defer release()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if err := makeSocketDir(dir); err != nil {
		return err
	}
	defer removeAll(dir)
	if err := listen(dir); err != nil {
		return err
	}
	hclog.SetDefault(hclog.New(&hclog.LoggerOptions{
		Level:      hclog.LevelFromString(os.Getenv(EnvLogLevel)),
		Output:     os.Stderr,
		JSONFormat: !debug,
	}))
	config := &plugin.ServeConfig{
		HandshakeConfig: Handshake,
		Plugins:         Plugins(routes...),
		GRPCServer:      newServer,
		Logger:          hclog.L(),
	}
	if debug {
		announce(config)
	} else {
		go func() {
			_, _ = io.Copy(io.Discard, lifeline())
			stop()
		}()
	}
	go func() {
		plugin.Serve(config)
		stop()
	}()
	<-ctx.Done()
	return nil
}

// newServer points os.Stdout and os.Stderr at the real standard error before the first call. go-plugin
// would relay them through this process, and so lose the last lines before a crash.
func newServer(options []grpc.ServerOption) *grpc.Server {
	stderr := os.Stderr
	restore := sync.OnceFunc(func() { os.Stdout, os.Stderr = stderr, stderr })
	intercept := func(service any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, next grpc.StreamHandler) error {
		restore()
		return next(service, stream)
	}
	return grpc.NewServer(append(options, grpc.StreamInterceptor(intercept))...)
}

// removeAll tries twice, since go-plugin may be creating its socket during the first attempt.
func removeAll(dir string) {
	if os.RemoveAll(dir) != nil {
		_ = os.RemoveAll(dir)
	}
}

func announce(config *plugin.ServeConfig) {
	ready := make(chan *plugin.ReattachConfig)
	config.Test = &plugin.ServeTestConfig{ReattachConfigCh: ready}
	go func() {
		fmt.Printf("Waiting for gpx. In another terminal, run it after:\n\n\t"+setVariable+"\n\n",
			EnvAttach, (<-ready).Addr)
	}()
}
