package train_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernelkit"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/minimise"
	"github.com/gpx/gpx/sdk/train"
)

// normal is the likelihood of y ~ N(mean, noise), whose maximum is the sample's mean and variance.
func normal(_ context.Context, at sdk.Posterior, data train.Data, _ train.Want) (sdk.Fitted, error) {
	f := sdk.Fitted{Posterior: at, Gradient: sdk.Gradient{Params: []float64{0}}}
	for _, y := range data.Y {
		r := y - at.Params[0]
		f.Objective -= (math.Log(2*math.Pi*at.Noise) + r*r/at.Noise) / 2
		f.Gradient.Params[0] += r / at.Noise
		f.Gradient.Noise += (r*r/at.Noise - 1) / (2 * at.Noise)
	}
	return f, nil
}

// request has one input, one output, and a kernel whose one parameter stands for the mean.
func request() (req sdk.FitRequest, y []float64) {
	random, data := sdk.Key(1).Rand(), linalg.New(300, 2)
	for i := range data.Rows {
		y = append(y, 0.5*random.NormFloat64()-2)
		copy(data.Row(i), []float64{random.NormFloat64(), y[i]})
	}
	mean := sdk.Parameter{Name: "mean", Default: 1, Min: -10, Max: 10}
	expr := sdk.InProcess(1, kernelkit.Pairwise{Parameters: []sdk.Parameter{mean}})
	return sdk.FitRequest{
		Kernel: expr, Params: expr.Hypers(), Noise: sdk.Hyper{Value: 1, Min: 1e-6, Max: 100},
		Layout: sdk.NewLayout(1, 1, 0, 1, 0), Segments: []linalg.Matrix{data},
		Job: sdk.Job{Options: sdk.Options{{Name: "tolerance", Value: sdk.Value{Number: 1e-12}}}},
	}, y
}

func TestAPlanReachesTheClosedForm(t *testing.T) {
	_, y := request()
	mean := stat.Mean(y, nil)
	about := func(centre float64) float64 { return stat.MomentAbout(2, y, centre, nil) }
	for name, c := range map[string]struct {
		plan        train.Plan
		change      func(*sdk.FitRequest)
		mean, noise float64
	}{
		"free":           {train.Plan{}, func(*sdk.FitRequest) {}, mean, about(mean)},
		"refined":        {train.Plan{Subset: 20, Refine: 50}, func(*sdk.FitRequest) {}, mean, about(mean)},
		"a fixed mean":   {train.Plan{}, func(r *sdk.FitRequest) { r.Params[0].Fixed = true }, 1, about(1)},
		"a bounded mean": {train.Plan{}, func(r *sdk.FitRequest) { r.Params[0].Min = -1 }, -1, about(-1)},
		"bounded noise":  {train.Plan{}, func(r *sdk.FitRequest) { r.Noise.Min = 0.7 }, mean, 0.7},
		"held":           {train.Plan{}, func(r *sdk.FitRequest) { r.Hold = true }, 1, 1},
	} {
		req, _ := request()
		c.change(&req)
		response, err := c.plan.Fit(t.Context(), req, normal)
		if err != nil {
			t.Fatal(name, err)
		}
		got := response.Outputs[0]
		p, held := got.Posterior, got.Stop == sdk.StopHeld
		if math.Abs(p.Params[0]-c.mean) > 1e-5 || math.Abs(p.Noise/c.noise-1) > 1e-5 || held != req.Hold {
			t.Errorf("%s: %s at N(%v, %v), want N(%v, %v)", name, got.Stop, p.Params[0], p.Noise, c.mean, c.noise)
		}
	}
}

func TestAPlanEndsWhenItIsCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	req, _ := request()
	if _, err := (train.Plan{}).Fit(ctx, req, normal); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestCentresAreTheMeansOfDistantClusters(t *testing.T) {
	random, x, want := sdk.Key(2).Rand(), linalg.New(60, 1), make([]float64, 3)
	for i := range x.Data {
		x.Data[i] = 1000*float64(i%3) + random.NormFloat64()
		want[i%3] += x.Data[i] / 20
	}
	got, err := train.Centres(t.Context(), x, 3, 1, 2)
	if slices.Sort(got.Data); err != nil || !floats.EqualApprox(got.Data, want, 1e-12) {
		t.Errorf("got %v and %v, want %v", got.Data, err, want)
	}
	got, err = train.Centres(t.Context(), linalg.Wrap(5, 1, []float64{2, 0, 2, math.Copysign(0, -1), 1}), 4, 1, 2)
	if slices.Sort(got.Data); err != nil || !slices.Equal(got.Data, []float64{0, 1, 2}) {
		t.Errorf("three distinct rows gave %v and %v", got.Data, err)
	}
}

// Of the rows −2, 0, 0, 0 and 2, the outer ones have the weight 1 + 16/6.4 = 3.5, and the others 1.
func TestASubsetDrawsWholeRowsByTheirDistance(t *testing.T) {
	data := train.Data{
		X:       linalg.Wrap(5, 1, []float64{-2, 0, 0, 0, 2}),
		Y:       []float64{0, 1, 2, 3, 4},
		Weights: []float64{10, 11, 12, 13, 14},
	}
	const draws = 5000
	random, shares := sdk.Key(3).Rand(), make([]float64, 5)
	for range draws {
		subset := data.Subset(2, random)
		row := int(subset.Y[0])
		whole := subset.X.Data[0] == data.X.Data[row] && subset.Weights[0] == data.Weights[row]
		if len(subset.Y) != 2 || subset.Y[0] == subset.Y[1] || !whole {
			t.Fatalf("got %+v", subset)
		}
		shares[row] += 1.0 / draws
	}
	if want := []float64{0.35, 0.1, 0.1, 0.1, 0.35}; !floats.EqualApprox(shares, want, 0.025) {
		t.Errorf("the first draws have the shares %v, want %v", shares, want)
	}
}

// This optimiser tries a grid of means at the starting noise, so it ends where L-BFGS would not.
func TestAPlanUsesItsOwnOptimiser(t *testing.T) {
	grid := func(p train.Problem) (minimise.Result, error) {
		best := minimise.Result{Cost: math.Inf(1), Iterations: 7, Stop: sdk.StopStalled}
		for mean := p.Low[0]; mean <= p.High[0]; mean++ {
			x := []float64{mean, p.Start[1]}
			cost, _, err := p.Cost(x)
			if err != nil {
				return best, err
			}
			if cost < best.Cost {
				best.X, best.Cost = x, cost
			}
		}
		return best, nil
	}
	req, y := request()
	response, err := train.Plan{Optimiser: grid}.Fit(t.Context(), req, normal)
	if err != nil {
		t.Fatal(err)
	}
	got, want := response.Outputs[0], math.Round(stat.Mean(y, nil))
	if got.Posterior.Params[0] != want || got.Iterations != 7 || got.Stop != sdk.StopStalled {
		t.Errorf("%s after %d iterations at %v, want the mean %v", got.Stop, got.Iterations, got.Posterior.Params, want)
	}
}
