package integration

import (
	"os/exec"
	"testing"

	"github.com/gpx/gpx/internal/testbin"
)

// The program imports the host's and the SDK's public packages, and prints whose BLAS gonum has.
func TestImportingLeavesGonumAlone(t *testing.T) {
	cmd := exec.Command("go", "run", "./integration/testdata/importer")
	cmd.Dir = testbin.Root(t)
	if out, err := cmd.CombinedOutput(); err != nil || string(out) != "gonum.Implementation\nlinalg.tunedBLAS\n" {
		t.Errorf("%v: %s", err, out)
	}
}
