package plugins

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gpx/gpx/host/internal/store/atomicfile"
	"github.com/gpx/gpx/sdk"
)

// failureMemory is how long a failure is believed, since its cause may lie outside the file.
const failureMemory = time.Hour

// stamp tells whether a cached answer still holds.
type stamp struct {
	Size, Modified int64
	Protocol       int
	Host           string
}

type answer struct {
	Stamp      stamp
	Asked      time.Time
	Components []sdk.Info
	Problem    string
}

// cache holds answers by path. Losing it costs only time, so its errors are merely logged.
type cache map[string]answer

// describe learns what each file offers: from the cache, else by starting it.
func (s *Session) describe(ctx context.Context, recheck bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	known := loadCache()
	var asking errgroup.Group
	asking.SetLimit(16)
	var asked []*File
	for i := range s.files {
		f := &s.files[i]
		if f.settled {
			continue
		}
		a, ok := known[f.Path]
		if ok && a.Stamp == f.stamp && (a.Problem == "" || !recheck && time.Since(a.Asked) < failureMemory) {
			f.Components, f.Problem = a.Components, a.Problem
			continue
		}
		asked = append(asked, f)
		asking.Go(func() error {
			f.Components, f.Problem, f.settled = nil, "", true
			if p, err := start(ctx, *f, s.log); err != nil {
				f.Problem = err.Error()
				s.log.Info("skipped", "plugin", f.Path, "because", f.Problem)
			} else {
				if f.Components = p.description.Components; len(f.Components) == 0 {
					f.Problem = "serves no component"
				}
				p.stop()
			}
			return ctx.Err()
		})
	}
	if asking.Wait() != nil || len(asked) == 0 {
		return
	}
	for _, f := range asked {
		if !f.attached {
			known[f.Path] = answer{Stamp: f.stamp, Asked: time.Now(), Components: f.Components, Problem: f.Problem}
		}
	}
	if err := known.save(); err != nil {
		s.log.Debug("plugin descriptions are not cached", "error", err)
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
