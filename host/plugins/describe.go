package plugins

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gpx/gpx/host/internal/store/atomicfile"
	"github.com/gpx/gpx/sdk"
)

// silenceMemory is how long a file that did not answer in time is left alone by the jobs that do not
// need it, each of which would otherwise wait for it again. No other failure is remembered.
const silenceMemory = time.Hour

// stamp tells whether a cached answer still holds.
type stamp struct {
	Size, Modified int64
	Protocol       int
	Host           string
}

type answer struct {
	Stamp      stamp
	Asked      time.Time
	Components []sdk.Info // after a failure, those that it had before
	Problem    string     // of a failed start
}

// cache holds answers by path. Losing it costs only time, so its errors are merely logged.
type cache map[string]answer

// describe learns what each file offers: from the cache, else by starting it. The files that recheck
// picks are started even if the cache says that they are silent.
func (s *Session) describe(ctx context.Context, recheck func(File) bool) error {
	ctx, cancel := s.whileOpen(ctx)
	defer cancel()
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.ContainsFunc(s.files, func(f File) bool { return !f.settled }) {
		return nil
	}
	known := loadCache()
	var asking errgroup.Group
	asking.SetLimit(16)
	answers := make([]*answer, len(s.files))
	for i := range s.files {
		f := &s.files[i]
		if f.settled {
			continue
		}
		a, ok := known[f.Path]
		if ok && a.Stamp == f.stamp && (a.Problem == "" || !recheck(*f) && time.Since(a.Asked) < silenceMemory) {
			f.take(a)
			f.settled = !f.failed
			continue
		}
		asking.Go(func() (err error) {
			if answers[i], err = s.ask(ctx, *f, a.Components); err == nil {
				f.take(*answers[i])
				f.settled = true
			}
			return err
		})
	}
	if asking.Wait() != nil {
		return context.Cause(ctx)
	}
	changed := false
	for i, a := range answers {
		if a != nil && !s.files[i].attached {
			known[s.files[i].Path], changed = *a, true
		}
	}
	if changed {
		if err := known.save(); err != nil {
			s.log.Debug("plugin descriptions are not cached", "error", err)
		}
	}
	return nil
}

// ask starts a file to learn what it serves. It fails only if ctx ends.
func (s *Session) ask(ctx context.Context, f File, former []sdk.Info) (*answer, error) {
	p, err := start(ctx, f, s.log)
	if failure, ok := errors.AsType[*StartError](err); ok {
		s.log.Info("skipped", "plugin", f.Path, "because", failure.Problem)
		a := &answer{Asked: time.Now(), Components: former, Problem: failure.Problem}
		if failure.silent { // Any other answer goes without a stamp, so that it is never believed again.
			a.Stamp = f.stamp
		}
		return a, nil
	} else if err != nil {
		return nil, err
	}
	p.stop()
	return &answer{Stamp: f.stamp, Asked: time.Now(), Components: p.description.Components}, nil
}

func (f *File) take(a answer) {
	f.Components, f.former, f.Problem, f.failed = a.Components, nil, a.Problem, a.Problem != ""
	if f.failed {
		f.Components, f.former = nil, a.Components
	} else if len(f.Components) == 0 {
		f.Problem = "serves no component"
	}
}

func cachePath() (string, error) {
	dir, err := os.UserCacheDir()
	return filepath.Join(dir, "gpx", "plugins.json"), err
}

func loadCache() cache {
	path, err := cachePath()
	if err != nil {
		return cache{}
	}
	var c cache
	if text, err := os.ReadFile(path); err != nil || json.Unmarshal(text, &c) != nil || c == nil {
		return cache{}
	}
	return c
}

func (c cache) save() error {
	path, err := cachePath()
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o700)
	}
	if err != nil {
		return err
	}
	maps.DeleteFunc(c, func(program string, _ answer) bool {
		_, err := os.Stat(program)
		return errors.Is(err, os.ErrNotExist)
	})
	return atomicfile.Write(path, func(w io.Writer) error { return json.NewEncoder(w).Encode(c) })
}
