//go:build unix && !linux

package doorbell

import "os"

// newFile returns a private file that is already unlinked.
func newFile() (*os.File, error) {
	file, err := os.CreateTemp("", "gpx-slot")
	if err != nil {
		return nil, err
	}
	return file, os.Remove(file.Name())
}
