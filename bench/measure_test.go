// Package bench holds the benchmarks that run gpx as a whole, beside an earlier release and the baselines in
// peers.py. README.md gives the method.
package bench

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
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

var (
	scale      = flag.Float64("scale", 1, "below 1, shrinks the work and repeats none, to try the benchmarks out")
	releaseDir = flag.String("release", "", "folder with the programs of commit f4d9182")
)

// scaled returns a size times -scale.
func scaled(size int) int { return int(math.Ceil(float64(size) * *scale)) }

func repeats(runs int) int {
	if *scale < 1 {
		return 1
	}
	return runs
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// best returns the seconds of the fastest of some runs, as the baselines do.
func best(runs int, work func()) float64 { return bestOfEach(runs, work)[0] }

// bestOfEach is best for works that take turns, so that a slow spell of the machine meets them all.
func bestOfEach(runs int, works ...func()) []float64 {
	least := slices.Repeat([]float64{math.Inf(1)}, len(works))
	for range repeats(runs) {
		for i, work := range works {
			start := time.Now()
			work()
			least[i] = min(least[i], time.Since(start).Seconds())
		}
	}
	return least
}

// peer runs one baseline of peers.py, with glibc told to keep freed memory. As installed, a peer maps each large
// array anew, and where page faults are slow that can be most of its time.
func peer(b *testing.B, name string) float64 {
	b.Setenv("GLIBC_TUNABLES", "glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=17179869184")
	defer b.Setenv("GLIBC_TUNABLES", "")
	return script(b, "numpy, scipy, gpytorch and pytorch", "peers.py", "--scale", fmt.Sprint(*scale), name)[name]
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

// released returns the gpx of commit f4d9182. It gets a cache of its own, which it fills before it is timed.
func released(b *testing.B) program {
	if *releaseDir == "" {
		b.Skip("-release is not set; use make bench")
	}
	p := program{"env", "XDG_CACHE_HOME=" + b.TempDir(), filepath.Join(*releaseDir, "gpx")}
	p.run(b, "plugin", "list")
	current(b).run(b, "plugin", "list")
	return p
}

// line returns a command's arguments: some words, and then those that may hold a space.
func line(words string, whole ...string) []string { return append(strings.Fields(words), whole...) }

// program is a gpx, with whatever starts it.
type program []string

func current(b *testing.B) program { return program{filepath.Join(testbin.Dir(b), "gpx")} }

func (p program) command(b *testing.B, args ...string) *exec.Cmd {
	return exec.CommandContext(b.Context(), p[0], slices.Concat(p[1:], args)...)
}

// outcome is what a command printed, and its seconds. Those of the CPU include the plugins'.
type outcome struct {
	stdout    []byte
	wall, cpu float64
}

func (p program) run(b *testing.B, args ...string) outcome {
	cmd, start := p.command(b, args...), time.Now()
	var complaint bytes.Buffer
	cmd.Stderr = &complaint
	stdout, err := cmd.Output()
	if err != nil {
		b.Fatalf("%v: %v: %s%s", cmd, err, stdout, &complaint)
	}
	cpu := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	return outcome{stdout, time.Since(start).Seconds(), cpu.Seconds()}
}

// work returns a command to be timed.
func (p program) work(b *testing.B, args ...string) func() { return func() { p.run(b, args...) } }

var highWater = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// peakMB runs a command, and adds up the peak resident memory of the host and of each plugin.
// That counts shared pages twice and peaks that do not coincide, so it errs high. It needs Linux.
func peakMB(b *testing.B, args ...string) (total float64) {
	peaks := map[string]float64{}
	cmd := current(b).command(b, args...)
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	done := make(chan error, 1)
	go func() { done <- cmd.Wait() }()
	for pid := cmd.Process.Pid; len(done) == 0; time.Sleep(10 * time.Millisecond) {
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
	}
	if err := <-done; err != nil {
		b.Fatalf("%v: %v", cmd, err)
	}
	if len(peaks) < 2 {
		return math.NaN()
	}
	for _, kB := range peaks {
		total += kB * 1024 / 1e6
	}
	return total
}

// table collects figures as Markdown. It also prints each row as it comes, in case the run is cut short.
type table struct{ rows []string }

func (t *table) add(work string, figure float64, unit, from string, values ...any) {
	t.rows = append(t.rows, fmt.Sprintf("| %s | %.3g%s | %s |\n", work, figure, unit, fmt.Sprintf(from, values...)))
	fmt.Print(t.rows[len(t.rows)-1])
}

// ratio adds how many times the first of two times, in seconds, holds the second.
func (t *table) ratio(work string, seconds ...float64) {
	scale, unit := 1.0, "s"
	if max(seconds[0], seconds[1]) < 0.1 {
		scale, unit = 1e3, "ms"
	}
	t.add(work, seconds[0]/seconds[1], "×", "%.3g and %.3g %s", scale*seconds[0], scale*seconds[1], unit)
}

func (t *table) print() {
	fmt.Printf("\n| Work | Measured | From |\n| --- | --- | --- |\n%s\n", strings.Join(t.rows, ""))
}
