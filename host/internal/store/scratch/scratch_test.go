package scratch

import (
	"math"
	"os"
	"strings"
	"testing"
)

func TestNothingIsLeft(t *testing.T) {
	folder := t.TempDir()
	t.Setenv(EnvFolder, folder)
	file, err := New("test", 4)
	if err != nil {
		t.Fatal(err)
	}
	if !strings.HasPrefix(file.Name(), folder) {
		t.Errorf("%s is not in %s", file.Name(), folder)
	}
	if err := file.Close(); err != nil {
		t.Error(err)
	}
	if _, err := New("test", math.MaxInt64); err == nil || !strings.Contains(err.Error(), "MiB are free") {
		t.Errorf("for more than any disk holds: %v", err)
	}
	if left, err := os.ReadDir(folder); err != nil || len(left) > 0 {
		t.Errorf("left %v (%v)", left, err)
	}
}
