package install

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/gpx/gpx/host/plugins"
)

// place is the sort of a source, which its text alone decides.
type place int

const (
	onDisk     place = iota // a folder or a script; with a version, a git repository
	inGit                   // a URL, or user@host:path
	inGoModule              // a module path
)

var (
	schemes = []string{"https", "http", "ssh", "git", "file"}
	// remote matches the part of a git address that comes before its path, and may hold an @ of its own.
	remote = regexp.MustCompile(`^(?:[a-z][a-z+]*://[^/]*|\w[\w.-]*@\w[\w.-]*:)`)
	// versionForm leaves out what git or go would read as an option or a range.
	versionForm = regexp.MustCompile(`^\w[\w.+/-]*$`)
)

func isPath(source string) bool {
	first, _, _ := strings.Cut(filepath.ToSlash(source), "/")
	return first == "." || first == ".." || filepath.IsAbs(source)
}

// placeOf checks a source and its version, which may come from a stranger's lock file.
func placeOf(o plugins.Origin) (place, error) {
	switch {
	case o.Version != "" && !versionForm.MatchString(o.Version):
		return 0, fmt.Errorf("%q is not a tag, a branch or a commit", o.Version)
	case isPath(o.Source):
		return onDisk, nil
	case remote.MatchString(o.Source):
		return inGit, checkURL(o.Source)
	case module.CheckPath(o.Source) == nil:
		return inGoModule, nil
	}
	return 0, fmt.Errorf("%q is not a folder, a script, a git URL or a Go module's path", o.Source)
}

func checkURL(source string) error {
	if !strings.Contains(source, "://") {
		return nil
	}
	address, err := url.Parse(source)
	if err != nil {
		return fmt.Errorf("the git URL is malformed: %w", errors.Unwrap(err))
	}
	if !slices.Contains(schemes, address.Scheme) {
		return fmt.Errorf("a git URL starts with one of %s, not %q", strings.Join(schemes, ", "), address.Scheme)
	}
	if _, secret := address.User.Password(); secret || address.User != nil && address.Scheme != "ssh" {
		return errors.New("the URL holds a login, which the lock and every model would then show; " +
			"leave it to git's credential helper")
	}
	return nil
}

// parse reads SOURCE[@VERSION] as a user types it. A relative path is rewritten to start at the folder base,
// with slashes on every platform.
func parse(text, base string) (o plugins.Origin, err error) {
	exists := func(path string) bool { _, err := os.Stat(path); return err == nil }
	o.Source = text
	if at := strings.LastIndex(text, "@"); at >= len(remote.FindString(text)) && !exists(text) {
		if o.Source, o.Version = text[:at], text[at+1:]; o.Version == "" {
			return o, fmt.Errorf("%q has no version after its @", text)
		}
	}
	if !filepath.IsAbs(o.Source) && (isPath(o.Source) || exists(o.Source)) {
		if o.Source, err = relative(o.Source, base); err != nil {
			return o, err
		}
	}
	_, err = placeOf(o)
	return o, err
}

func relative(path, base string) (string, error) {
	path, errPath := filepath.Abs(path)
	base, errBase := filepath.Abs(base)
	if filepath.VolumeName(path) != filepath.VolumeName(base) { // No relative path leads to another drive.
		return path, errors.Join(errPath, errBase)
	}
	path, err := filepath.Rel(base, path)
	if !isPath(path) {
		path = "./" + path
	}
	return filepath.ToSlash(path), errors.Join(errPath, errBase, err)
}
