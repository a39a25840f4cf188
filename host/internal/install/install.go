// Package install fetches, builds and removes the user's plugins, and keeps the lock file that records them.
//
// All work is done in a hidden folder. A source is checked before it is built, and a program before it is started.
// Only when all have passed is the lock written, and each program renamed into place.
package install

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpx/gpx/host/internal/scaffold"
	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/sdk/suggest"
)

// Installer changes a plugin folder and a lock together.
type Installer struct {
	Dir, Lock string // Dir is absolute
	// FindSDK is called for a Go module that names no published SDK.
	FindSDK func() (scaffold.Source, error)
	// Start fails unless a program runs as a plugin.
	Start func(ctx context.Context, path string) error
	Tell  func(notes ...string)
}

// Installed is a plugin that is now in the folder.
type Installed struct {
	Plugin string `json:"plugin"`
	Path   string `json:"path"`
	plugins.Origin
	SHA256 string `json:"sha256"`
	// Verified is true if the lock had this checksum already.
	Verified bool `json:"verified"`
}

// change is an install that has yet to take effect.
type change struct {
	Installer
	folder    folder
	lock      Lock
	programs  []program
	installed []Installed
}

// Add installs every plugin of SOURCE[@VERSION], and enters it in the lock.
func (in Installer) Add(ctx context.Context, text string) ([]Installed, error) {
	wanted, err := parse(text, filepath.Dir(in.Lock))
	if err != nil {
		return nil, err
	}
	return in.apply(ctx, func(c *change) error { return c.prepare(ctx, wanted, nil) })
}

// Restore installs the plugins of the lock.
func (in Installer) Restore(ctx context.Context) ([]Installed, error) {
	return in.apply(ctx, func(c *change) error {
		rest := c.lock.names()
		if len(rest) == 0 {
			return fmt.Errorf("%s is missing or has no plugin; give SOURCE@VERSION, or name a lock with --lock",
				in.Lock)
		}
		for len(rest) > 0 {
			origin := c.lock.Plugins[rest[0]].Origin
			same := func(name string) bool { return c.lock.Plugins[name].Origin == origin }
			names := slices.DeleteFunc(slices.Clone(rest), func(name string) bool { return !same(name) })
			if err := c.prepare(ctx, origin, names); err != nil {
				return err
			}
			rest = slices.DeleteFunc(rest, same)
		}
		return nil
	})
}

func (in Installer) apply(ctx context.Context, prepare func(*change) error) (_ []Installed, err error) {
	c := &change{Installer: in}
	if c.folder, err = hold(in.Dir); err != nil {
		return nil, err
	}
	defer c.folder.release()
	if c.lock, err = ReadLock(in.Lock); err != nil {
		return nil, err
	}
	if err := prepare(c); err != nil {
		return nil, err
	}
	for _, p := range c.programs {
		if err := in.Start(ctx, p.path); err != nil {
			// The hidden folder means nothing to the user.
			return nil, fmt.Errorf("cannot install %s: %s", p.origin, strings.ReplaceAll(err.Error(), p.path, p.name))
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	// If gpx is killed after this, the lock is ahead of the folder. A job notices that, and a restore mends it.
	if err := c.lock.write(); err != nil {
		return nil, err
	}
	for _, p := range c.programs {
		if err := c.folder.put(p); err != nil {
			return nil, fmt.Errorf("%s is in the lock, and could not be installed: %w", p.name, err)
		}
	}
	return c.installed, nil
}

// prepare stages the plugins of a source that a lock names or, with no names, all of them.
func (c *change) prepare(ctx context.Context, wanted plugins.Origin, names []string) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("cannot install %s: %w", wanted, err)
		}
	}()
	work, err := c.folder.stage()
	if err != nil {
		return err
	}
	c.Tell("Installing " + wanted.String())
	source, err := fetch(ctx, wanted, filepath.Dir(c.Lock), work)
	if err != nil {
		return err
	}
	for _, name := range c.lock.names() {
		// A folder has no version that promises anything, so to name it again accepts its changes.
		locked := c.lock.Plugins[name].Origin
		if slices.Contains(names, name) || source.Version != "" && locked.String() == source.String() {
			if err := source.differs(locked); err != nil {
				return orAccept(err, name)
			}
		}
	}
	b, err := newBuilder(ctx, source, c.FindSDK)
	if err != nil {
		return err
	}
	if names == nil {
		names = b.names
	}
	for _, name := range names {
		if err := c.build(ctx, b, name); err != nil {
			return err
		}
	}
	return nil
}

func (c *change) build(ctx context.Context, b *builder, name string) error {
	if err := c.folder.checkFree(name); err != nil {
		return err
	}
	p, err := b.make(ctx, name)
	if err != nil {
		return err
	}
	verified, err := c.lock.enter(p)
	if err != nil {
		return orAccept(err, name)
	}
	p.origin = c.lock.Plugins[name].Origin // so that models do not depend on whether a proxy told the commit
	c.programs = append(c.programs, p)
	c.installed = append(c.installed, Installed{name, c.folder.path(name), p.origin, p.build.SHA256, verified})
	return nil
}

func orAccept(mismatch error, name string) error {
	return fmt.Errorf("%w; nothing was installed. "+
		"To accept the change, run gpx plugin remove %s, and install its source", mismatch, name)
}

// Remove deletes a plugin from the folder and from the lock.
func (in Installer) Remove(name string) error {
	f, err := hold(in.Dir)
	if err != nil {
		return err
	}
	defer f.release()
	lock, err := ReadLock(in.Lock)
	if err != nil {
		return err
	}
	known := slices.Compact(slices.Sorted(slices.Values(append(f.names(), lock.names()...))))
	if len(known) == 0 {
		return errors.New("there is no plugin in " + in.Dir + " or in " + in.Lock)
	}
	if !slices.Contains(known, name) {
		return suggest.Unknown("plugin", name, known)
	}
	if _, locked := lock.Plugins[name]; locked {
		delete(lock.Plugins, name)
		if err := lock.write(); err != nil {
			return err
		}
	}
	return f.delete(name)
}
