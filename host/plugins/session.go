// Package plugins finds, starts, connects and stops plugins, and says which one a failure came from.
package plugins

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/go-hclog"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/suggest"
	"github.com/gpx/gpx/sdk/wire"
)

// Options say where plugins are and how to run them.
type Options struct {
	// Dirs are searched first, then $GPX_PLUGIN_PATH, the user's plugin folder, and the folder of
	// the running program. The working folder is never searched.
	Dirs []string
	// Pins are FILE=SHA256 pairs, such as gpx-kernel-radial=9f86….
	Pins []string
	// Recheck asks again the files that failed before.
	Recheck bool
	Logger  hclog.Logger // may be nil
}

// Session starts each plugin when it is first needed, and keeps it until Close.
// It is safe for concurrent use.
type Session struct {
	log hclog.Logger

	mu      sync.Mutex
	files   []File
	running map[string]*process // by path
}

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
			return nil, fmt.Errorf("%s: the plugin at %s %s; start it again with --debug, or unset %[1]s", wire.EnvAttach, f.Path, f.Problem)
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
	s := &Session{log: o.Logger, files: files, running: map[string]*process{}}
	if s.log == nil {
		s.log = hclog.NewNullLogger()
	}
	s.describe(ctx, o.Recheck)
	return s, ctx.Err()
}

// Close stops every plugin and removes its sockets.
func (s *Session) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	var stopping sync.WaitGroup
	for _, p := range s.running {
		stopping.Go(p.stop)
	}
	stopping.Wait()
	clear(s.running)
}

// Files returns every file that was looked at, in order of precedence.
func (s *Session) Files() []File {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.files)
}

// Components returns the components of a kind that win their names.
func (s *Session) Components(kind sdk.Kind) []sdk.Info {
	var infos []sdk.Info
	for _, f := range s.Files() {
		for _, info := range f.Components {
			if info.Kind == kind && !slices.ContainsFunc(infos, func(i sdk.Info) bool { return strings.EqualFold(i.Name, info.Name) }) {
				infos = append(infos, info)
			}
		}
	}
	return infos
}

// Find returns the component that wins a name, in any letter case, and its file.
func (s *Session) Find(ctx context.Context, kind sdk.Kind, name string) (sdk.Info, File, error) {
	if info, file, ok := s.lookup(kind, name); ok {
		return info, file, nil
	}
	// A file may have failed only because the machine was busy.
	s.describe(ctx, true)
	if info, file, ok := s.lookup(kind, name); ok {
		return info, file, nil
	}
	return sdk.Info{}, File{}, s.unknown(kind, name)
}

func (s *Session) lookup(kind sdk.Kind, name string) (sdk.Info, File, bool) {
	for _, f := range s.Files() {
		for _, info := range f.Components {
			if info.Kind == kind && strings.EqualFold(info.Name, name) {
				return info, f, true
			}
		}
	}
	return sdk.Info{}, File{}, false
}

func (s *Session) unknown(kind sdk.Kind, name string) error {
	var names []string
	for _, info := range s.Components(kind) {
		names = append(names, info.Name)
	}
	err := suggest.Unknown(string(kind), name, names)
	if len(names) == 0 {
		err = fmt.Errorf("%s %q: no %s plugin was found; keep the gpx-%[3]s-* programs beside gpx, or pass --plugin-dir", kind, name, kind)
	}
	prefix := "gpx-" + string(kind) + "-"
	var skipped error
	for _, f := range s.Files() {
		switch {
		case f.Problem == "" || !strings.HasPrefix(f.Name(), prefix):
		case strings.EqualFold(f.Name(), prefix+name):
			return fmt.Errorf("%s %q: plugin %s %s", kind, name, f.Path, f.Problem)
		case skipped == nil:
			skipped = fmt.Errorf("%w (plugin %s was skipped: it %s)", err, f.Path, f.Problem)
		}
	}
	if skipped != nil {
		return skipped
	}
	return err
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

// process starts the component's plugin unless it is running; one that has died is started anew.
func (s *Session) process(ctx context.Context, kind sdk.Kind, name string) (sdk.Info, *process, error) {
	info, file, err := s.Find(ctx, kind, name)
	if err != nil {
		return info, nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.running[file.Path]
	if p != nil && p.client.Exited() {
		p.stop()
		delete(s.running, file.Path)
		p = nil
	}
	if p == nil {
		if p, err = start(ctx, file, s.log); err != nil {
			return info, nil, fmt.Errorf("%s %q: plugin %s %w", kind, info.Name, file.Path, err)
		}
		s.running[file.Path] = p
	}
	return info, p, nil
}
