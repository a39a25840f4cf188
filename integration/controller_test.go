package integration

import (
	"fmt"
	"math"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/internal/testbin"
)

// The example is a module of its own, so it can use only what any other program can.
func TestTheControllerExampleTracksItsTargetsUnderALoadAndBelowTheRim(t *testing.T) {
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
		tank := filepath.Join(dir, "tank.gpx")
		return output(exec.Command(program, "-plugins", testbin.Dir(t), "-model", tank, "-period", period))
	}

	var levels, risks []float64
	for _, line := range run("1m") {
		var target, level, valve, risk float64
		_, err := fmt.Sscanf(line, "target %f level %f valve %f risk %f", &target, &level, &valve, &risk)
		if err != nil {
			t.Fatalf("%q: %v", line, err)
		}
		levels, risks = append(levels, level), append(risks, risk)
	}
	// Left alone, the load that comes at sample 25 would raise the level by 0.8.
	for end, target := range map[int]float64{25: 3, 65: 3, 90: 4} {
		if mean := stat.Mean(levels[end-15:end], nil); math.Abs(mean-target) > 0.04 {
			t.Errorf("up to sample %d the level is %.3f, and the target %g", end, mean, target)
		}
	}
	// The last target is the rim itself. The log may have ended above it, so the first risks do not count.
	risks = risks[10:]
	if last := levels[95:]; floats.Max(last) > 5 || stat.Mean(last, nil) < 4.6 || floats.Max(risks) >= 0.05 {
		t.Errorf("under the rim the levels are %v, and the greatest risk is %g", last, floats.Max(risks))
	}
	for _, line := range run("50us") {
		if !strings.HasPrefix(line, "late") {
			t.Errorf("with no time to decide, it printed %q", line)
		}
	}
}
