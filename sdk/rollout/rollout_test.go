package rollout_test

import (
	"context"
	"errors"
	"math"
	"strings"
	"sync"
	"testing"

	"github.com/gpx/gpx/plugins/kernels/radial"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/rollout"
	"github.com/gpx/gpx/sdk/wire"
)

// stepper is a sampler without state.
type stepper func(rollout.Step) error

func (s stepper) Step(step rollout.Step) error { return s(step) }

// known makes a method from a function of the output, the trajectory and the point.
func known(f func(output, trajectory int, z []float64) float64) rollout.Method {
	return func(m *rollout.Model) rollout.NewSampler {
		return func(g rollout.Group) (rollout.Sampler, error) {
			return stepper(func(s rollout.Step) error {
				for row := range s.Values {
					s.Values[row] = f(m.Output, g.First+s.Lane+row, s.Points.Row(row))
				}
				return nil
			}), nil
		}
	}
}

func wave(output, trajectory int, z []float64) float64 {
	sum := float64(output) + 0.01*float64(trajectory)
	for j, v := range z {
		sum += v / float64(j+2)
	}
	return math.Sin(sum)
}

func request(layout sdk.Layout, runs ...sdk.Run) sdk.SimulateRequest {
	req := sdk.SimulateRequest{
		Job: sdk.Job{Seed: 5, Workers: 3}, Kernel: sdk.InProcess(layout.Dim(), radial.RBF),
		Layout: layout, Runs: runs, First: 2, Count: 5,
	}
	random := sdk.Key(1).Rand()
	for range 2 {
		segment := linalg.New(700, layout.Inputs+layout.Outputs)
		for i := range segment.Data {
			segment.Data[i] = random.NormFloat64()
		}
		req.Segments = append(req.Segments, segment)
	}
	for output := range layout.Outputs {
		req.Posteriors = append(req.Posteriors, sdk.Posterior{
			Params: req.Kernel.Terms[0].Defaults().Values, Jitter: 1e-6, Noise: 0.1 * float64(output+1),
			Inducing: linalg.New(1, layout.Dim()), Mean: []float64{0}, Root: linalg.Identity(1),
		})
	}
	return req
}

type cell struct{ output, trajectory, position int }

func sample(t *testing.T, req sdk.SimulateRequest, method rollout.Method) map[cell]float64 {
	t.Helper()
	var (
		mu       sync.Mutex
		progress sdk.Progress
	)
	got := map[cell]float64{}
	ctx := wire.WithReporter(t.Context(), func(p sdk.Progress) { progress = p })
	_, err := rollout.Sample(ctx, req, method, func(b sdk.Block) error {
		mu.Lock()
		defer mu.Unlock()
		for i := range b.Values.Rows {
			for j, v := range b.Values.Row(i) {
				at := cell{b.Output, b.Trajectory + i, b.Position + j}
				if _, twice := got[at]; twice {
					t.Errorf("%+v came twice", at)
				}
				got[at] = v
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	if progress.Done == 0 || progress.Done != progress.Total {
		t.Errorf("the last progress was %+v", progress)
	}
	return got
}

// plainLoop simulates one trajectory at a time, by overwriting a copy of the segment.
func plainLoop(req sdk.SimulateRequest, f func(output, trajectory int, z []float64) float64) map[cell]float64 {
	want, z := map[cell]float64{}, make([]float64, req.Layout.Dim())
	for trajectory := req.First; trajectory < req.First+req.Count; trajectory++ {
		position := 0
		for _, run := range req.Runs {
			segment, dead := req.Segments[run.Segment].Clone(), false
			for step := range run.Steps {
				req.Layout.Fill(z, segment, run.Start+step)
				for output, bound := range req.Bounds {
					dead = dead || !(math.Abs(f(output, trajectory, z)) <= bound)
				}
				for output, p := range req.Posteriors {
					v := f(output, trajectory, z)
					if dead {
						v = math.Inf(1)
					}
					if step >= run.Skip {
						want[cell{output, trajectory, position + step - run.Skip}] = v
					}
					if req.Noisy {
						v += math.Sqrt(p.Noise) * sdk.ObservationNoise(req.StepKey(run, step), trajectory, output)
					}
					segment.Set(run.Start+step, req.Layout.Inputs+output, v)
				}
			}
			position += run.Steps - run.Skip
		}
	}
	return want
}

func compare(t *testing.T, got, want map[cell]float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%d values, want %d", len(got), len(want))
	}
	for at, v := range want {
		if got[at] != v && !(math.Abs(got[at]-v) < 1e-12) {
			t.Fatalf("%+v is %v, want %v", at, got[at], v)
		}
	}
}

func TestFeedbackMatchesAPlainLoop(t *testing.T) {
	layouts := map[string]sdk.Layout{
		"two by two": sdk.NewLayout(2, 2, 3, 2, 1),
		"no input":   sdk.NewLayout(0, 1, 4, 0, 0),
		"static":     sdk.NewLayout(2, 1, 0, 1, 0),
		"lag sets": {Inputs: 1, Outputs: 2, Regressors: []sdk.Regressor{
			{Column: 2, Lag: 8}, {Column: 0, Lag: 0}, {Column: 1, Lag: 2}, {Column: 0, Lag: 5}, {Column: 2, Lag: 1},
		}},
	}
	long := []sdk.Run{
		{Start: 8, Steps: 600, Skip: 47},
		{Segment: 1, Start: 9, Steps: 3, Skip: 3},
		{Segment: 1, Start: 20, Steps: 250},
	}
	var short []sdk.Run
	for start := 8; start < 300; start++ {
		short = append(short, sdk.Run{Start: start, Steps: 4, Skip: 3})
	}
	for name, layout := range layouts {
		t.Run(name, func(t *testing.T) {
			for _, runs := range [][]sdk.Run{long, short} {
				for _, noisy := range []bool{false, true} {
					req := request(layout, runs...)
					req.Noisy = noisy
					compare(t, sample(t, req, known(wave)), plainLoop(req, wave))
				}
			}
		})
	}
}

func TestDivergenceEndsOneRunOfOneTrajectory(t *testing.T) {
	req := request(sdk.NewLayout(0, 2, 1, 0, 0), sdk.Run{Start: 1, Steps: 300}, sdk.Run{Start: 400, Steps: 5})
	req.Bounds = []float64{1e3, 50}
	f := func(output, trajectory int, z []float64) float64 {
		switch {
		case trajectory == 3 && output == 1:
			return -1.5 * z[1]
		case trajectory == 5 && output == 0 && z[1] > 0.9:
			return math.NaN()
		}
		return wave(output, trajectory, z)
	}
	got := sample(t, req, known(f))
	compare(t, got, plainLoop(req, f))
	diverged := math.IsInf(got[cell{0, 3, 299}], 1) && math.IsInf(got[cell{1, 5, 299}], 1)
	if !diverged || math.IsInf(got[cell{0, 3, 300}], 0) {
		t.Error("trajectories 3 and 5 should diverge, and 3 should start afresh in the second run")
	}
}

func TestFailureAndCancellationStopAllWorkers(t *testing.T) {
	req := request(sdk.NewLayout(1, 1, 1, 1, 1), sdk.Run{Start: 1, Steps: 699})
	full := errors.New("disk full")
	fail := func(sdk.Block) error { return full }
	if _, err := rollout.Sample(t.Context(), req, known(wave), fail); !errors.Is(err, full) {
		t.Errorf("a failed emit gave %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := rollout.Sample(ctx, req, known(wave), func(b sdk.Block) error {
		if cancel(); b.Position > 0 {
			t.Error("a worker went on for a whole block")
		}
		return nil
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("cancelling gave %v", err)
	}
}

func TestRunsOutsideTheDataAreRefused(t *testing.T) {
	for want, run := range map[string]sdk.Run{
		"names segment 2": {Segment: 2, Start: 3, Steps: 1},
		"need 3 rows":     {Start: 2, Steps: 1},
		"skips 2 of 1":    {Start: 3, Steps: 1, Skip: 2},
		"ends at row 701": {Start: 3, Steps: 698},
	} {
		_, err := rollout.Sample(t.Context(), request(sdk.NewLayout(1, 1, 3, 1, 1), run), known(wave), nil)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gave %v, want %q", run, err, want)
		}
	}
}
