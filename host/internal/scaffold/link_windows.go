package scaffold

import (
	"cmp"
	"os"
	"path/filepath"
)

// link makes a copy, since Windows lets only administrators and developers make links.
func (s Source) link(path string) error {
	text, err := os.ReadFile(filepath.Join(s.Dir, "go.mod"))
	return cmp.Or(err, os.CopyFS(filepath.Join(path, "sdk"), os.DirFS(filepath.Join(s.Dir, "sdk"))),
		os.WriteFile(filepath.Join(path, "go.mod"), text, 0o666))
}
