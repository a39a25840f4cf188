//go:build unix

package scaffold

import "os"

func (s Source) link(path string) error { return os.Symlink(s.Dir, path) }
