// Package plugins finds, starts, connects and stops plugins, and says which one a failure came from.
package plugins

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/go-hclog"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/wire"
)

// Options say where plugins are and how to run them.
type Options struct {
	// Dirs are searched first, then $GPX_PLUGIN_PATH, the user's plugin folder, and the folder of
	// the running program. The working folder is never searched.
	Dirs []string
	// Pins are FILE=SHA256 pairs, such as gpx-kernel-radial=9f86….
	Pins []string
	// Recheck waits again for the files that were lately silent.
	Recheck bool
	Logger  hclog.Logger // may be nil
}

// Session starts each plugin when it is first needed, and keeps it until Close.
// It is safe for concurrent use.
type Session struct {
	log  hclog.Logger
	life context.Context // ends on Close
	end  context.CancelFunc

	definite sync.Map // has the name of each kernel that has passed CheckDefinite

	mu      sync.Mutex
	files   []File
	running map[string]*process // by path
	dead    map[string]*process // the last of each path to have been replaced
	origins map[string]Origin   // by path
}

var errClosed = errors.New("the plugins' session is closed")

// Open finds the plugins and learns what they offer.
func Open(ctx context.Context, o Options) (*Session, error) {
	files, err := discover(o)
	if err != nil {
		return nil, err
	}
	s, err := open(ctx, files, o)
	if err != nil {
		return nil, err
	}
	for _, f := range s.files {
		// Otherwise an installed copy would run, unseen, in place of the one under the debugger.
		if f.attached && f.Problem != "" {
			return nil, fmt.Errorf("%s: the plugin at %s %s; start it again with --debug, or unset %[1]s",
				wire.EnvAttach, f.Path, f.Problem)
		}
	}
	return s, nil
}

// OpenFile returns a session over the one plugin at an absolute path, whose file may have any name.
func OpenFile(ctx context.Context, path string, o Options) (*Session, error) {
	files := []File{inspect(path, "given by path")}
	o.Recheck = true
	others := func(pin string) bool { return !strings.HasPrefix(pin, files[0].Name()+"=") }
	if err := applyPins(files, slices.DeleteFunc(slices.Clone(o.Pins), others)); err != nil {
		return nil, err
	}
	s, err := open(ctx, files, o)
	if err == nil && files[0].Problem != "" {
		return nil, fmt.Errorf("plugin %s %s", path, files[0].Problem)
	}
	return s, err
}

func open(ctx context.Context, files []File, o Options) (*Session, error) {
	s := &Session{log: o.Logger, files: files, running: map[string]*process{}, dead: map[string]*process{}}
	s.origins = map[string]Origin{}
	s.life, s.end = context.WithCancel(context.Background())
	if s.log == nil {
		s.log = hclog.NewNullLogger()
	}
	if err := s.describe(ctx, func(File) bool { return o.Recheck }); err != nil {
		return nil, err
	}
	return s, nil
}

// whileOpen returns a context that also ends on Close, for work that holds the lock.
func (s *Session) whileOpen(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(s.life, func() { cancel(errClosed) })
	return ctx, func() {
		stop()
		cancel(nil)
	}
}

// Close kills every plugin and removes its sockets. Calls in progress fail, and no plugin starts again.
func (s *Session) Close() {
	s.end()
	s.mu.Lock()
	defer s.mu.Unlock()
	var stopping sync.WaitGroup
	for _, p := range s.running {
		stopping.Go(p.stop)
	}
	stopping.Wait()
	clear(s.running)
}

// Connect returns a component in its running plugin. Pass the errors of its calls to Explain.
func (s *Session) Connect(ctx context.Context, kind sdk.Kind, name string) (sdk.Remote, error) {
	info, p, err := s.process(ctx, kind, name)
	if err != nil {
		return sdk.Remote{}, err
	}
	return sdk.Remote{Info: info, Conn: p.conn}, nil
}

// Term returns a kernel in its running plugin, reading the first dim regressors.
func (s *Session) Term(ctx context.Context, name string, dim int) (sdk.Term, error) {
	info, p, err := s.process(ctx, sdk.KindKernel, name)
	if err != nil {
		return sdk.Term{}, err
	}
	term := sdk.Term{Info: info, Address: p.description.Address}
	for column := range dim {
		term.Columns = append(term.Columns, column)
	}
	return term, nil
}

// Mean returns a mean function in its running plugin, which reads no regressor yet.
func (s *Session) Mean(ctx context.Context, name string) (sdk.Term, error) {
	info, p, err := s.process(ctx, sdk.KindMean, name)
	if err != nil {
		return sdk.Term{}, err
	}
	return sdk.Term{Info: info, Address: p.description.Address}, nil
}

// process returns the component's plugin, which it starts unless it is running and answers.
func (s *Session) process(ctx context.Context, kind sdk.Kind, name string) (sdk.Info, *process, error) {
	info, file, err := s.Find(ctx, kind, name)
	if err != nil {
		return info, nil, err
	}
	s.mu.Lock()
	old := s.running[file.Path]
	s.mu.Unlock()
	// A process that was killed a moment ago has not yet been seen to exit, but it cannot answer.
	if old != nil && !errors.Is(wire.Ping(ctx, old.conn), wire.ErrGone) {
		return info, old, ctx.Err()
	}
	p, err := s.replace(ctx, file, old)
	if err != nil {
		return info, nil, fmt.Errorf("%s %q: %w", kind, info.Name, err)
	}
	return info, p, nil
}

// replace starts a file in place of its old process, if any, unless another goroutine has just done so.
func (s *Session) replace(ctx context.Context, file File, old *process) (*process, error) {
	ctx, cancel := s.whileOpen(ctx)
	defer cancel()
	s.mu.Lock()
	defer s.mu.Unlock()
	switch p := s.running[file.Path]; {
	case s.life.Err() != nil:
		return nil, errClosed
	case p != nil && p != old:
		return p, nil
	case p != nil:
		p.stop()
		delete(s.running, file.Path)
		s.dead[file.Path] = p
	}
	p, err := start(ctx, file, s.log)
	if err != nil {
		return nil, err
	}
	s.running[file.Path] = p
	return p, nil
}
