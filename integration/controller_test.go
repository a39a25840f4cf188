package integration

import (
	"fmt"
	"math"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpx/gpx/internal/testbin"
)

// The example is a module of its own, so it can use only what any other program can.
func TestTheControllerExampleHoldsItsTarget(t *testing.T) {
	dir := t.TempDir()
	program := filepath.Join(dir, "controller")
	output := func(cmd *exec.Cmd) []string {
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", cmd, err, out)
		}
		return strings.Split(strings.TrimSpace(string(out)), "\n")
	}
	output(exec.Command("go", "build", "-C", filepath.Join(testbin.Root(t), "examples", "controller"), "-o", program))
	run := func(period string) []string {
		return output(exec.Command(program, "-plugins", testbin.Dir(t), "-model", filepath.Join(dir, "tank.gpx"), "-period", period))
	}

	lines := run("1m")
	var level, valve float64
	// The tank rests at 4 when 1.5·valve = 0.45·√4.
	if _, err := fmt.Sscanf(lines[len(lines)-1], "level %f valve %f", &level, &valve); err != nil || math.Abs(level-4) > 0.25 || math.Abs(valve-0.6) > 0.11 {
		t.Errorf("it ended with %q", lines[len(lines)-1])
	}
	for _, line := range run("50us") {
		if !strings.HasPrefix(line, "late") {
			t.Errorf("with no time to decide, it printed %q", line)
		}
	}
}
