// Package scratch makes temporary files that cannot outlive the process.
package scratch

import (
	"errors"
	"fmt"
	"os"
)

// New returns an empty file in [os.TempDir], which vanishes when it is closed. It refuses at once if the disk lacks
// room for size bytes.
func New(prefix string, size int64) (*os.File, error) {
	file, err := create(prefix)
	if err != nil {
		return nil, err
	}
	free, err := room(file)
	if err == nil && free < uint64(size) {
		err = fmt.Errorf("only %d MiB are free", free>>20)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
