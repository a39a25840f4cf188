package filelock

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestALockLastsUntilItsFileIsClosed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	open := func() *os.File {
		file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = file.Close() })
		return file
	}
	first, second := open(), open()
	if err := Wait(first); err != nil {
		t.Fatal(err)
	}
	if err := Try(second); !errors.Is(err, ErrHeld) {
		t.Errorf("while it is held: %v", err)
	}
	if _, err := second.WriteString("text"); err != nil {
		t.Errorf("it keeps out one who does not ask: %v", err)
	}
	if err := errors.Join(first.Close(), Try(second)); err != nil {
		t.Errorf("once it is free: %v", err)
	}
}
