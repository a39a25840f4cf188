//go:build !linux

package atomicfile

import (
	"errors"
	"io/fs"
	"os"
)

func openTmpfile(string, fs.FileMode) (*os.File, error) { return nil, errors.ErrUnsupported }

func linkTmpfile(*os.File, string) error { return errors.ErrUnsupported }
