package bench

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/internal/testbin"
)

// This file sets gpx beside its release 0.1.0.

var (
	releaseDir = flag.String("release", "", "folder with the programs of gpx 0.1.0")
	plantNames = flag.String("plants", "", "plants to fit, with commas between them (default: all)")
)

// released returns gpx 0.1.0. It gets a cache of its own, which it fills before it is timed.
func released(b *testing.B) program {
	if *releaseDir == "" {
		b.Skip("-release is not set; use make bench")
	}
	p := program{"env", "XDG_CACHE_HOME=" + b.TempDir(), filepath.Join(*releaseDir, "gpx")}
	p.run(b, "plugin", "list")
	current(b).run(b, "plugin", "list")
	return p
}

func (s *study) defaultSimulator(b *testing.B) {
	args := s.simulate("", 200, testSteps)
	s.ratio(
		"`gpx simulate`, default simulator, 200 trajectories: speed against 0.1.0",
		bestOfEach(5, s.released.work(b, args...), s.gpx.work(b, args...)),
	)
}

func (s *study) serve(b *testing.B) {
	const from = "%.3g ms and %.3g ms"
	before, now, reseeded := s.latency(b, s.released, false), s.latency(b, s.gpx, false), s.latency(b, s.gpx, true)
	s.add("`gpx serve`, 20 steps, 200 trajectories: speed against 0.1.0", before/now, "×", from, before, now)
	s.add("the same with a new seed in each request", before/reseeded, "×", from, before, reseeded)
}

// latency returns the median milliseconds from a request to its reply. No two have the same past or plan.
func (s *study) latency(b *testing.B, p program, reseed bool) float64 {
	type request struct {
		Past    map[string][]float64 `json:"past"`
		Plan    map[string][]float64 `json:"plan"`
		Samples int                  `json:"samples"`
		Seed    int                  `json:"seed,omitempty"`
	}
	wave := func(from, n int) (volts []float64) {
		for t := range n {
			volts = append(volts, 0.02*math.Sin(float64(from+t)))
		}
		return volts
	}
	cmd := p.command(b, "serve", s.model)
	in, out := must(cmd.StdinPipe()), bufio.NewReader(must(cmd.StdoutPipe()))
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	times := make([]float64, scaled(100)+2)
	for i := range times {
		r := request{
			Past:    map[string][]float64{"u": wave(i, lags), "y": wave(i, lags)},
			Plan:    map[string][]float64{"u": wave(i+lags, 20)},
			Samples: 200,
		}
		if reseed {
			r.Seed = i
		}
		line, start := append(must(json.Marshal(r)), '\n'), time.Now()
		_, errWrite := in.Write(line)
		reply, errRead := out.ReadBytes('\n')
		times[i] = 1e3 * time.Since(start).Seconds()
		if err := errors.Join(errWrite, errRead); err != nil || !bytes.Contains(reply, []byte(`"mean":[`)) {
			b.Fatalf("%v: %s", err, reply)
		}
	}
	if err := errors.Join(in.Close(), cmd.Wait()); err != nil {
		b.Fatal(err)
	}
	slices.Sort(times)
	return times[len(times)/2]
}

// plant is a line of plants/index.tsv.
type plant struct{ name, inputs, outputs, init string }

// plants returns the named ones, or all for no name.
func plants(b *testing.B, names string) (found []plant) {
	index := csv.NewReader(bytes.NewReader(must(os.ReadFile(testbin.Data(b, "plants/index.tsv")))))
	index.Comma, index.LazyQuotes = '\t', true
	wanted := strings.FieldsFunc(names, func(r rune) bool { return r == ',' })
	for _, line := range must(index.ReadAll())[1:] {
		if len(wanted) == 0 || slices.Contains(wanted, line[0]) {
			found = append(found, plant{line[0], line[1], line[2], line[3]})
		}
	}
	if len(found) < len(wanted) {
		b.Fatalf("plants/index.tsv lacks one of %q", wanted)
	}
	return found
}

// fit returns the command for an automatic fit. Below a scale of 1, it compares only a few candidates.
func (p plant) fit(b *testing.B, model string) []string {
	args := []string{
		"fit",
		testbin.Data(b, "plants/"+p.name+"_train.csv"),
		"--inputs",
		p.inputs,
		"--outputs",
		p.outputs,
		"--init",
		p.init,
		"-o",
		model,
	}
	if *scale < 1 {
		args = append(args, "--budget", "2")
	}
	return args
}

// cost returns the CPU seconds of an automatic fit, and its free-run RMSE on the test rows: the
// geometric mean over the outputs, or NaN if the run fails.
func (p plant) cost(b *testing.B, gpx program) (seconds, rmse float64) {
	model := filepath.Join(b.TempDir(), "model.gpx")
	seconds = gpx.run(b, p.fit(b, model)...).cpu
	var result struct {
		Outputs map[string]struct{ RMSE float64 }
	}
	text, err := gpx.command(
		b, "simulate", model, testbin.Data(b, "plants/"+p.name+"_test.csv"), "--init", p.init, "--json",
	).Output()
	if err != nil {
		return seconds, math.NaN()
	}
	if err := json.Unmarshal(text, &result); err != nil {
		b.Fatal(err)
	}
	var each []float64
	for _, output := range result.Outputs {
		each = append(each, output.RMSE)
	}
	return seconds, stat.GeometricMean(each, nil)
}

// BenchmarkPlants prints the CPU time of automatic fits against that of 0.1.0, with their errors.
func BenchmarkPlants(b *testing.B) {
	var t table
	defer t.print()
	var before, now float64
	var errorRatios []float64
	release, all := released(b), plants(b, *plantNames)
	const from = "%.3g s and %.3g s; test RMSE %.2f× that of 0.1.0"
	for _, p := range all {
		oldSeconds, oldError := p.cost(b, release)
		seconds, rmse := p.cost(b, current(b))
		t.add(p.name, oldSeconds/seconds, "×", from, oldSeconds, seconds, rmse/oldError)
		if before, now = before+oldSeconds, now+seconds; !math.IsNaN(oldError) {
			errorRatios = append(errorRatios, rmse/oldError)
		}
	}
	t.add(
		fmt.Sprintf("automatic fits of %d plants, CPU time: speed against 0.1.0", len(all)),
		before/now,
		"×",
		from,
		before,
		now,
		stat.GeometricMean(errorRatios, nil),
	)
}
