package approximations_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gpx/gpx/plugins/approximations/exact"
	"github.com/gpx/gpx/plugins/approximations/fitc"
	"github.com/gpx/gpx/plugins/approximations/svgp"
	"github.com/gpx/gpx/plugins/approximations/vfe"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// checkGradient compares with central differences. For svgp, q stays where the start has it.
func checkGradient(t *testing.T, a sdk.Approximation, req sdk.FitRequest) {
	req.Hold, req.Options = true, sdk.Options{set("iterations", 0)}
	req.Start = []sdk.Posterior{fit(t, a, req).Posterior}
	at := &req.Start[0]
	at.Params[0] *= 1.1 // so that q is not optimal
	req.WantGradient = true
	g := fit(t, a, req).Gradient
	req.WantGradient = false
	check := func(what string, value *float64, got float64) {
		const h = 1e-5
		centre := *value
		*value = centre + h
		above := fit(t, a, req).Objective
		*value = centre - h
		want := (above - fit(t, a, req).Objective) / (2 * h)
		*value = centre
		slack := 1e-5 * (1 + math.Abs(want))
		within(t, what, got, want-slack, want+slack)
	}
	for i := range at.Params {
		check(fmt.Sprint("parameter ", i), &at.Params[i], g.Params[i])
	}
	check("noise", &at.Noise, g.Noise)
	if a.Describe().Name != "exact" {
		check("an inducing input", &at.Inducing.Data[3], g.Inducing.Data[3])
	}
}

func TestGradientsOverSeveralChunks(t *testing.T) {
	forEach(t, func(t *testing.T, a sdk.Approximation) {
		checkGradient(t, a, request(sample(1, 280, 2, 0.2, wave), 2))
	})
}

// Rows beyond the cache of A are whitened again in the second pass, and in tasks of several chunks.
func TestGradientOfManyRows(t *testing.T) {
	req := request(sample(2, 70000, 2, 0.3, wave), 2)
	req.Inducing, req.Hold, req.WantGradient, req.Workers = 61, true, true, 2
	at := fit(t, vfe.Approximation{}, req)
	const h = 1e-5
	req.Start, req.WantGradient = []sdk.Posterior{at.Posterior}, false
	at.Posterior.Params[2] += h
	want := (fit(t, vfe.Approximation{}, req).Objective - at.Objective) / h
	within(t, "ratio to the finite difference", at.Gradient.Params[2]/want, 0.999, 1.001)
}

func TestSparseEqualsExactWhenEveryRowInduces(t *testing.T) {
	req, x := request(sample(3, 50, 2, 0.2, wave), 2), sample(4, 10, 2, 0)
	req.Hold, req.Inducing, req.Jitter = true, 1000, 1e-9
	want := fit(t, exact.Approximation{}, req)
	wantMean, wantVariance := predict(t, req, want.Posterior, x)
	for _, a := range []sdk.Approximation{vfe.Approximation{}, fitc.Approximation{}, svgp.Approximation{}} {
		got := fit(t, a, req)
		mean, variance := predict(t, req, got.Posterior, x)
		diff := cmp.Diff([][]float64{{want.Objective}, wantMean, wantVariance},
			[][]float64{{got.Objective}, mean, variance}, cmpopts.EquateApprox(0, 1e-6))
		if diff != "" || got.Stop != sdk.StopHeld {
			t.Errorf("%s stopped with %q: %s", a.Describe().Name, got.Stop, diff)
		}
	}
}

func TestWorkersDoNotChangeTheBits(t *testing.T) {
	forEach(t, func(t *testing.T, a sdk.Approximation) {
		req := request(sample(5, 560, 2, 0.2, wave), 2)
		req.Options = sdk.Options{
			set("iterations", 2),
			set("subset", 100),
			set("refine", 1),
			set("batch", 530),
			set("train-inducing", 1),
		}
		req.WantGradient = true
		want := fit(t, a, req)
		for _, req.Workers = range []int{2, 7} {
			if !cmp.Equal(want, fit(t, a, req)) {
				t.Errorf("%d workers differ from 1", req.Workers)
			}
		}
	})
}

func TestJitterRisesUntilThePriorFactorises(t *testing.T) {
	req := request(sample(6, 50, 2, 0.2, wave), 2)
	req.Hold, req.Jitter, req.Start = true, 0, []sdk.Posterior{{Inducing: linalg.New(4, 2)}}
	p := fit(t, vfe.Approximation{}, req).Posterior
	within(t, "jitter", p.Jitter, 1e-15, 1e-9)
	within(t, "error", distanceTo(t, wave, req, p), 0, 2)
}

func TestSizes(t *testing.T) {
	forEach(t, func(t *testing.T, a sdk.Approximation) {
		req := sdk.SizeRequest{Job: sdk.Job{Workers: 2}, Rows: 80000, Inducing: 300, Dim: 10, Outputs: 1}
		size, err := a.(sdk.Sizer).Size(t.Context(), req)
		if err != nil {
			t.Fatal(err)
		}
		if a.Describe().Name == "exact" {
			within(t, "bytes", float64(size), 4*8*80000*80000, 1e12)
		} else {
			within(t, "bytes", float64(size), 8*80000*10, 8*80000*300)
		}
	})
}
