package simulators_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gpx/gpx/plugins/kernels/linear"
	"github.com/gpx/gpx/plugins/kernels/radial"
	"github.com/gpx/gpx/plugins/simulators/cimc"
	"github.com/gpx/gpx/plugins/simulators/naive"
	"github.com/gpx/gpx/plugins/simulators/pathwise"
	"github.com/gpx/gpx/plugins/simulators/tcmc"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/retain"
)

// samePart checks that part has the bits of whole from a row and a column on.
func samePart(t *testing.T, what string, part, whole result, row, column int) {
	t.Helper()
	for output, m := range part.values {
		if !mat.Equal(m.Dense(), whole.values[output].Slice(row, row+m.Rows, column, column+m.Cols).Dense()) {
			t.Errorf("%s changed output %d", what, output)
		}
	}
}

func TestBitsDependOnlyOnSeedTrajectoryAndRun(t *testing.T) {
	base := newRequest(sdk.NewLayout(1, 2, 2, 2, 1), 29, 50, 139)
	base.Noisy = true
	base.Runs = []sdk.Run{{Start: 2, Steps: 37}}
	for start := 10; start < 19; start++ {
		base.Runs = append(base.Runs, sdk.Run{Start: start, Steps: 3, Skip: 1})
	}
	forEach(t, all, func(t *testing.T, s sdk.Simulator) {
		whole := simulate(t, s, base)
		vary := func(change func(*sdk.SimulateRequest)) result {
			req := base
			change(&req)
			return simulate(t, s, req)
		}
		for _, workers := range []int{2, 7} {
			got := vary(func(r *sdk.SimulateRequest) { r.Workers = workers })
			samePart(t, "the worker count", got, whole, 0, 0)
			if diff := cmp.Diff(whole.Counters, got.Counters); diff != "" {
				t.Error(diff)
			}
		}
		shorter := vary(func(r *sdk.SimulateRequest) { r.Runs = []sdk.Run{{Start: 2, Steps: 20, Skip: 4}} })
		samePart(t, "the horizon", shorter, whole, 0, 4)
		samePart(t, "leaving out a run", vary(func(r *sdk.SimulateRequest) { r.Runs = r.Runs[1:] }), whole, 0, 37)
		if s.Describe().Has(sdk.Moments) {
			return
		}
		split := vary(func(r *sdk.SimulateRequest) { r.First, r.Count, r.Workers = 13, 6, 2 })
		samePart(t, "a split", split, whole, 13, 0)
		samePart(t, "running alone", vary(func(r *sdk.SimulateRequest) { r.First, r.Count = 138, 1 }), whole, 138, 0)
		reseeded := vary(func(r *sdk.SimulateRequest) { r.Seed, r.Count = 4, 1 })
		if reseeded.values[0].At(0, 0) == whole.values[0].At(0, 0) {
			t.Error("the seed changed nothing")
		}
	})
}

func TestMemoryChangesNothingUntilOneTrajectoryCannotFit(t *testing.T) {
	const steps = 100
	req := newRequest(sdk.NewLayout(1, 2, 1, 1, 1), 6, steps, 11)
	req.Runs = []sdk.Run{{Start: 5, Steps: 40, Skip: 3}, {Start: 1, Steps: steps, Skip: 70}, {Start: 9, Steps: 8}}
	s := tcmc.FCMC()
	want := simulate(t, s, req)
	counter := want.Counters[0]
	if counter.Name != "retained" || floats.Min(counter.Values) != steps || floats.Max(counter.Values) != steps {
		t.Errorf("the counter is %v", counter)
	}
	size := sdk.SizeRequest{Steps: steps, Inducing: 6, Dim: req.Layout.Dim(), Outputs: 2}
	least, err := s.(sdk.Sizer).Size(t.Context(), size)
	if err != nil {
		t.Fatal(err)
	}
	for _, req.Workers = range []int{1, 3} {
		for _, req.Memory = range []int64{least, 3 * least, 7 * least} {
			got := simulate(t, s, req)
			samePart(t, "the memory", got, want, 0, 0)
			if diff := cmp.Diff(want.Counters, got.Counters); diff != "" {
				t.Error(diff)
			}
		}
		req.Memory = least - 1
		_, err := s.Simulate(t.Context(), req, func(sdk.Block) error { return nil })
		if err == nil || !strings.Contains(err.Error(), "needs at least") ||
			!strings.Contains(err.Error(), "pathwise") {
			t.Errorf("too little memory gave %v", err)
		}
	}
}

// Sets this large no longer step together, and the group takes turns.
func TestLargeSetsGiveTheSameBits(t *testing.T) {
	req := newRequest(sdk.NewLayout(1, 1, 1, 1, 1), 6, 160, 100)
	whole := simulate(t, tcmc.FCMC(), req)
	req.First, req.Count = 97, 3
	samePart(t, "taking turns", simulate(t, tcmc.FCMC(), req), whole, 97, 0)
}

func TestThresholdSpansPIMCToFCMC(t *testing.T) {
	req := newRequest(sdk.NewLayout(1, 1, 1, 1, 1), 6, 40, 5)
	for threshold, same := range map[float64]sdk.Simulator{0: tcmc.FCMC(), 100: tcmc.PIMC()} {
		req.Options = sdk.Options{{Name: "threshold", Value: sdk.Value{Number: threshold}}}
		samePart(t, same.Describe().Name, simulate(t, tcmc.TCMC(), req), simulate(t, same, req), 0, 0)
	}
}

func TestReplacingForgetsOnlyThatPoint(t *testing.T) {
	req := newRequest(sdk.NewLayout(1, 1, 0, 1, 0), 3, 6, 50)
	for i, x := range []float64{5, -9, 13, 13, -9, 5} {
		req.Segments[0].Set(i, 0, x)
	}
	replacing := func(i int) sdk.Simulator {
		return retain.Simulator(sdk.Info{}, func(sdk.SimulateRequest) retain.Rule {
			return func(c retain.Candidate) retain.Decision {
				return []retain.Decision{retain.Keep(), retain.Keep(), retain.Replace(i), retain.Skip()}[min(c.Step, 3)]
			}
		})
	}
	steps := simulate(t, replacing(0), req).values[0].Transposed()
	apart := func(i, j int) float64 { return floats.Distance(steps.Row(i), steps.Row(j), math.Inf(1)) }
	if apart(2, 3) > 0.01 || apart(1, 4) > 0.01 || apart(0, 5) < 0.5 {
		t.Errorf("second visits differ by %g and %g at retained points, and %g at the forgotten one",
			apart(2, 3), apart(1, 4), apart(0, 5))
	}
	_, err := replacing(2).Simulate(t.Context(), req, nil)
	if err == nil || !strings.Contains(err.Error(), "point 2 of 2") {
		t.Errorf("replacing a point that is not there gave %v", err)
	}
}

// A smooth kernel, repeated inducing inputs, a tiny jitter and a system at rest leave variances that
// are all rounding error.
func TestDegeneratePosteriorsStayAccurate(t *testing.T) {
	req := newRequest(sdk.NewLayout(1, 1, 0, 1, 0), 30, 300, 4)
	req.Kernel = sdk.InProcess(1, linear.Linear, radial.RBF)
	p := &req.Posteriors[0]
	p.Jitter, p.Noise, p.Root = 1e-13, 1e-12, linalg.New(30, 30)
	p.Root.AddDiagonal(1e-7)
	copy(p.Inducing.Data[15:], p.Inducing.Data)
	for i := range 300 {
		req.Segments[0].Set(i, 0, p.Inducing.At(i/20, 0)*(1+1e-8*float64(i%3)))
	}
	moments := simulate(t, naive.CIN(), req).values[0]
	if !vec.Finite(moments.Data) || floats.Min(moments.Row(1)) < 0 {
		t.Fatalf("the moments are %v", moments.Data)
	}
	forEach(t, samplers, func(t *testing.T, s sdk.Simulator) {
		got := simulate(t, s, req).values[0]
		for i := range got.Rows {
			if d := floats.Distance(got.Row(i), moments.Row(0), math.Inf(1)); !(d < 1e-4) {
				t.Errorf("trajectory %d strays by %g from a function that is known", i, d)
			}
		}
	})
}

func TestUnstableModelsEndInInfinity(t *testing.T) {
	req := newRequest(sdk.NewLayout(0, 1, 1, 0, 0), 1, 900, 3)
	req.Kernel = sdk.InProcess(1, linear.Linear)
	// y_t ≈ 3·y_(t−1), which overflows a float64 within 650 steps.
	req.Posteriors[0] = sdk.Posterior{
		Params:   []float64{1},
		Jitter:   1e-9,
		Inducing: linalg.Identity(1),
		Mean:     []float64{3},
		Root:     linalg.FromRows([][]float64{{1e-3}}),
	}
	req.Segments[0].Set(0, 0, 1)
	forEach(t, all, func(t *testing.T, s sdk.Simulator) {
		for first, bounds := range map[int][]float64{4: {100}, 25: nil} {
			req.Bounds = bounds
			got := simulate(t, s, req).values[0]
			for i := range got.Rows {
				if row := got.Row(i); !vec.Finite(row[:first]) || !math.IsInf(slices.Min(row[first:]), 1) {
					t.Errorf("bounds %v: row %d begins %v, and should be +Inf from step %d",
						bounds, i, row[:first+1], first)
				}
			}
		}
	})
}

func TestStepsAllocateNothing(t *testing.T) {
	simulators := []sdk.Simulator{tcmc.PIMC(), cimc.Simulator{}, pathwise.Simulator{}}
	forEach(t, simulators, func(t *testing.T, s sdk.Simulator) {
		allocations := func(steps int) float64 {
			req := newRequest(sdk.NewLayout(1, 1, 2, 2, 1), 20, steps, 9)
			req.Noisy = true
			return testing.AllocsPerRun(1, func() {
				if _, err := s.Simulate(t.Context(), req, func(sdk.Block) error { return nil }); err != nil {
					t.Fatal(err)
				}
			})
		}
		if short, long := allocations(10), allocations(2010); long > short+200 {
			t.Errorf("%v allocations for 10 steps, and %v for 2,010", short, long)
		}
	})
}

func TestAJacobianHasTheSameBitsForAnyWorkers(t *testing.T) {
	s, req := pathwise.Simulator{}, newRequest(sdk.NewLayout(2, 2, 2, 1, 1), 20, 6, 150)
	req.WantJacobian = true
	alone, errAlone := s.Simulate(t.Context(), req, nil)
	req.Workers = 7
	shared, err := s.Simulate(t.Context(), req, nil)
	same := alone.Jacobian.Rows == 12 && slices.Equal(alone.Jacobian.Data, shared.Jacobian.Data)
	if err != nil || errAlone != nil || !same {
		t.Errorf("they differ (%v, %v)", errAlone, err)
	}
}
