// Package bench holds the benchmarks that run gpx as a whole, beside the baselines in peers.py.
package bench

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gpx/gpx/internal/testbin"
)

// best returns the seconds of the fastest of some runs, as the baselines do.
func best(runs int, work func()) float64 {
	least := math.Inf(1)
	for range runs {
		start := time.Now()
		work()
		least = min(least, time.Since(start).Seconds())
	}
	return least
}

// peer runs one baseline of peers.py.
func peer(b *testing.B, name string) float64 {
	return script(b, "numpy, scipy, gpytorch and pytorch", "peers.py", name)[name]
}

// script returns the figures that a file prints under $PYTHON. Variables that hold OpenBLAS to an older processor are unset.
func script(b *testing.B, needs string, args ...string) map[string]float64 {
	cmd := exec.CommandContext(b.Context(), cmp.Or(os.Getenv("PYTHON"), "python3"), args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "OPENBLAS_") })
	var complaint bytes.Buffer
	cmd.Stderr = &complaint
	out, err := cmd.Output()
	var figures map[string]float64
	if err != nil || json.Unmarshal(out, &figures) != nil {
		b.Fatalf("%s needs a $PYTHON with %s: %v\n%s", args[0], needs, err, &complaint)
	}
	return figures
}

// gpx runs a whole command, calling watch with its process id until it ends.
func gpx(b *testing.B, watch func(pid int), args ...string) {
	cmd := exec.CommandContext(b.Context(), filepath.Join(testbin.Dir(b), "gpx"), args...)
	var out bytes.Buffer
	cmd.Stdout, cmd.Stderr = &out, &out
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	done := make(chan error, 1)
	go func() { done <- cmd.Wait() }()
	for watch != nil && len(done) == 0 {
		watch(cmd.Process.Pid)
		time.Sleep(10 * time.Millisecond)
	}
	if err := <-done; err != nil {
		b.Fatalf("%v: %s", err, &out)
	}
}

var highWater = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// peakMB runs a command, and adds up the peak resident memory of the host and of each plugin.
// That counts shared pages twice and peaks that do not coincide, so it errs high. It needs Linux.
func peakMB(b *testing.B, args ...string) (total float64) {
	peaks := map[string]float64{}
	gpx(b, func(pid int) {
		pids := []string{strconv.Itoa(pid)}
		lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
		for _, list := range lists {
			children, _ := os.ReadFile(list)
			pids = append(pids, strings.Fields(string(children))...)
		}
		for _, pid := range pids {
			status, _ := os.ReadFile("/proc/" + pid + "/status")
			if m := highWater.FindSubmatch(status); m != nil {
				peaks[pid], _ = strconv.ParseFloat(string(m[1]), 64)
			}
		}
	}, args...)
	if len(peaks) < 2 {
		return math.NaN()
	}
	for _, kB := range peaks {
		total += kB * 1024 / 1e6
	}
	return total
}

// table collects figures beside their targets.
type table struct{ strings.Builder }

func (t *table) atMost(work string, figure, target float64, unit, detail string) {
	t.add(work, figure, "≤", target, figure <= target, unit, detail)
}

func (t *table) atLeast(work string, figure, target float64, unit, detail string) {
	t.add(work, figure, "≥", target, figure >= target, unit, detail)
}

func (t *table) add(work string, figure float64, sign string, target float64, met bool, unit, detail string) {
	if t.Len() == 0 {
		t.WriteString("| Work | Measured | Target | From |\n| --- | --- | --- | --- |\n")
	}
	verdict := ""
	if !met {
		verdict = ", **missed**"
	}
	fmt.Fprintf(t, "| %s | %.3g%s | %s %g%s%s | %s |\n", work, figure, unit, sign, target, unit, verdict, detail)
}
