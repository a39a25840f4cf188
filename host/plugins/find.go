package plugins

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/suggest"
)

// Files returns every file that was looked at, in order of precedence.
func (s *Session) Files() []File {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.files)
}

// Components returns the components of a kind that win their names, for help and completion. It knows
// nothing of a plugin that has never started, so a search among them uses [Session.Available].
func (s *Session) Components(kind sdk.Kind) []sdk.Info {
	var infos []sdk.Info
	for _, f := range s.Files() {
		for _, info := range slices.Concat(f.Components, f.former) {
			if info.Kind == kind && !slices.ContainsFunc(infos, named(kind, info.Name)) {
				infos = append(infos, info)
			}
		}
	}
	return infos
}

// Available is [Session.Components] for a search, whose result must not depend on which plugins happen
// to start. It fails with a [*StartError] if one that may serve this kind cannot.
func (s *Session) Available(ctx context.Context, kind sdk.Kind) ([]sdk.Info, error) {
	if err := s.describe(ctx, func(f File) bool { return f.mayServe(kind) }); err != nil {
		return nil, err
	}
	for _, f := range s.Files() {
		if f.failed && f.mayServe(kind) {
			return nil, fmt.Errorf("cannot choose among the installed %s plugins until one is mended or removed: %w",
				kind, f.startError())
		}
	}
	return s.Components(kind), nil
}

// Find returns the component that wins a name, in any letter case, and its file. If the name belongs
// to a plugin that cannot start, no later file takes its place: the error is then a [*StartError].
func (s *Session) Find(ctx context.Context, kind sdk.Kind, name string) (sdk.Info, File, error) {
	info, file, found := s.lookup(kind, name)
	if !found || file.failed {
		// A failure in the cache may have been that of a busy machine.
		if err := s.describe(ctx, func(f File) bool { return !found || f.Path == file.Path }); err != nil {
			return sdk.Info{}, File{}, err
		}
		info, file, found = s.lookup(kind, name)
	}
	switch {
	case !found:
		return sdk.Info{}, File{}, s.unknown(kind, name)
	case file.failed:
		return sdk.Info{}, File{}, fmt.Errorf("%s %q: %w", kind, name, file.startError())
	}
	return info, file, nil
}

// lookup returns the first file that serves a component, or that failed and probably would: it once
// did, or is named after the component, or has the same name as the file that does.
func (s *Session) lookup(kind sdk.Kind, name string) (info sdk.Info, file File, found bool) {
	for _, f := range slices.Backward(s.Files()) {
		if i := slices.IndexFunc(f.Components, named(kind, name)); i >= 0 {
			info, file, found = f.Components[i], f, true
			continue
		}
		if !f.failed {
			continue
		}
		onceDid := slices.ContainsFunc(f.former, named(kind, name))
		if onceDid || f.isNamedAfter(kind, name) || found && f.Name() == file.Name() {
			info, file, found = sdk.Info{Kind: kind, Name: name}, f, true
		}
	}
	return info, file, found
}

func (s *Session) unknown(kind sdk.Kind, name string) error {
	var names []string
	for _, info := range s.Components(kind) {
		names = append(names, info.Name)
	}
	err := suggest.Unknown(string(kind), name, names)
	if len(names) == 0 {
		remedy := "keep the gpx-" + string(kind) + "-* programs beside gpx"
		if kind == sdk.KindMean { // gpx ships none.
			remedy = "get it with gpx plugin install"
		}
		err = fmt.Errorf("%s %q: no %[1]s plugin was found; %[3]s, or pass --plugin-dir", kind, name, remedy)
	}
	skipped := slices.DeleteFunc(s.Files(), func(f File) bool { return f.Problem == "" || !f.mayServe(kind) })
	if i := slices.IndexFunc(skipped, func(f File) bool { return f.isNamedAfter(kind, name) }); i >= 0 {
		return fmt.Errorf("%s %q: %w", kind, name, skipped[i].startError())
	}
	if len(skipped) > 0 {
		return fmt.Errorf("%w (%w)", err, skipped[0].startError())
	}
	return err
}

func named(kind sdk.Kind, name string) func(sdk.Info) bool {
	return func(info sdk.Info) bool { return info.Kind == kind && strings.EqualFold(info.Name, name) }
}

func (f File) isNamedAfter(kind sdk.Kind, name string) bool {
	return strings.EqualFold(f.Name(), "gpx-"+string(kind)+"-"+name)
}

// mayServe guesses, for a file that has not described itself, whether it has components of a kind.
func (f File) mayServe(kind sdk.Kind) bool {
	return strings.HasPrefix(f.Name(), "gpx-"+string(kind)+"-") ||
		slices.ContainsFunc(f.former, func(info sdk.Info) bool { return info.Kind == kind })
}

func (f File) startError() error { return &StartError{Path: f.Path, Problem: f.Problem} }
