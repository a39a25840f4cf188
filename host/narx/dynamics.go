package narx

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx/internal/lags"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/gp"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/plant"
	"github.com/gpx/gpx/sdk/priormean"
)

// Dynamics implements [model.Dynamic]. A member's share of the draws is its weight.
func (r *Runner) Dynamics(ctx context.Context, draws int) (*model.Dynamics, error) {
	var kernels kernel.Pool
	var priors priormean.Pool
	d := &model.Dynamics{Rows: r.Model.Rows, Close: func() { kernels.Close(); priors.Close() }}
	for i, m := range r.Members {
		s := model.System{Weight: m.Weight, Copies: 1 + int(math.Round(m.Weight*float64(draws)))}
		s.ExactIntegrators = m.ExactIntegrators
		isOutput := func(r sdk.Regressor) bool { return r.Column >= m.Layout.Inputs }
		s.Reads = slices.DeleteFunc(slices.Clone(m.Layout.Regressors), isOutput)
		first, random := len(kernels), sdk.Key(r.engine.Seed).With(i).Rand()
		var err error
		for _, p := range m.Posteriors() {
			var k *kernel.Evaluator
			if k, err = kernel.OpenBound(ctx, m.Expr, p.Params); err != nil {
				break
			}
			kernels = append(kernels, k)
		}
		var own priormean.Pool
		if err == nil {
			own, err = priormean.OpenOutputs(ctx, m.Priors, m.Layout.Outputs)
			priors = append(priors, own...)
		}
		var step scaledStep
		if err == nil && m.Wiring == nil {
			step, s.Typical, err = lagSteps(m, kernels[first:], own, s.Copies, random, r.workers())
		} else if err == nil {
			var curves []model.Curve
			step, curves, err = wiredSteps(m, kernels[first:], s.Copies, random)
			if s.Typical, _ = plant.Moments(m.Wiring.Visited); d.Curves == nil {
				d.Curves = curves
			}
		}
		if err != nil {
			d.Close()
			return nil, r.explain(ctx, m, err)
		}
		s.Step = r.inDataUnits(ctx, m, s, step)
		d.Members = append(d.Members, s)
	}
	return d, nil
}

// scaledStep is the Step of a [model.System], in scaled units.
type scaledStep func(next, v linalg.Matrix) error

func (r *Runner) inDataUnits(
	ctx context.Context, m Running, s model.System, step scaledStep,
) func(next, v linalg.Matrix) error {
	var scaled linalg.Matrix
	states := len(s.Typical)
	return func(next, v linalg.Matrix) error {
		scaled.Resize(v.Rows, v.Cols)
		scaled.CopyFrom(v)
		for i := range v.Rows {
			for j, read := range s.Reads {
				c := r.Model.Columns[read.Column]
				scaled.Set(i, states+j, (v.At(i, states+j)-c.Offset)/c.Scale)
			}
		}
		if err := step(next, scaled); err != nil {
			return r.explain(ctx, m, err)
		}
		for i := range v.Rows {
			for o, y := range next.Row(i)[states:] {
				c := r.Model.outputColumn(o)
				next.Set(i, states+o, c.Offset+c.Scale*y)
			}
		}
		return nil
	}
}

// inducingValues returns whitened inducing values, copies × inducing: their mean, and then draws.
func inducingValues(p sdk.Posterior, copies int, random *rand.Rand) linalg.Matrix {
	values, normal := linalg.New(copies, len(p.Mean)), make([]float64, len(p.Mean))
	for i := range copies {
		copy(values.Row(i), p.Mean)
		linalg.Gemv(linalg.NoTrans, 1, p.Root, normal, 1, values.Row(i))
		for j := range normal {
			normal[j] = random.NormFloat64()
		}
	}
	return values
}

// lagSteps makes a lag model a system whose state holds each output's earlier values, the latest first.
// A copy is the function m(z) + k(z, Z)·L⁻ᵀv for its own inducing values v.
func lagSteps(
	m Running,
	kernels kernel.Pool,
	priors priormean.Pool,
	copies int,
	random *rand.Rand,
	workers int,
) (_ scaledStep, typical []float64, _ error) {
	l, posteriors := m.Layout, m.Posteriors()
	weights, first := make([]linalg.Matrix, l.Outputs), make([]int, l.Outputs+1) // where each output's values start
	draws := make([]meanDraws, l.Outputs)
	for o, p := range posteriors {
		whitener, err := gp.NewWhitener(kernels[o], p, workers)
		if err != nil {
			return nil, nil, err
		}
		weights[o] = linalg.New(copies, len(p.Mean))
		values := inducingValues(p, copies, random)
		draws[o] = m.drawMeans(priors[o], values, random)
		linalg.Gemm(linalg.NoTrans, linalg.NoTrans, 1, values, whitener.Inverse, 0, weights[o])
		first[o+1] = first[o] + sdk.Layout{Regressors: lags.OfColumn(l, l.Inputs+o)}.MaxLag()
	}
	states, inputs := first[l.Outputs], 0
	places := make([]int, l.Dim()) // of each regressor in v
	for j, r := range l.Regressors {
		if r.Column >= l.Inputs {
			places[j] = first[r.Column-l.Inputs] + r.Lag - 1
		} else {
			places[j], inputs = states+inputs, inputs+1
		}
	}
	var points linalg.Matrix
	means := make([]float64, copies)
	return func(next, v linalg.Matrix) error {
		points.Resize(v.Rows, len(places))
		for i := range v.Rows {
			for j, place := range places {
				points.Set(i, j, v.At(i, place))
			}
		}
		for o, p := range posteriors {
			block, err := kernels[o].Block(points, p.Inducing)
			if err != nil {
				return err
			}
			if err := draws[o].at(means, points); err != nil {
				return err
			}
			for i := range v.Rows {
				y, earlier := means[i]+floats.Dot(block.Row(i), weights[o].Row(i)), next.Row(i)[first[o]:first[o+1]]
				if next.Set(i, states+o, y); len(earlier) > 0 {
					earlier[0] = y
					copy(earlier[1:], v.Row(i)[first[o]:])
				}
			}
		}
		return nil
	}, typicalLags(m, first), nil
}

// typicalLags holds each output at the mean of its values among the inducing inputs.
func typicalLags(m Running, first []int) []float64 {
	z, typical := m.Processes[0].Posterior.Inducing.Transposed(), make([]float64, first[m.Layout.Outputs])
	for j, r := range m.Layout.Regressors {
		for o, k := r.Column-m.Layout.Inputs, 0; o >= 0 && k < first[o+1]-first[o]; k++ {
			typical[first[o]+k] = stat.Mean(z.Row(j), nil)
		}
	}
	return typical
}

// wiredSteps draws a wiring's matrix and its curves for each copy, and describes the curves.
func wiredSteps(
	m Running, kernels kernel.Pool, copies int, random *rand.Rand,
) (_ scaledStep, curves []model.Curve, _ error) {
	const margin, points = 1.5, 1024
	systems := slices.Repeat([]plant.System{*m.System}, copies)
	for i := 1; i < copies; i++ {
		systems[i].M, systems[i].Means = m.Wiring.M.Clone(), nil
		for k := range m.Wiring.Spread.Rows {
			floats.AddScaled(systems[i].M.Data, random.NormFloat64(), m.Wiring.Spread.Row(k))
		}
	}
	for k, p := range m.Posteriors() {
		grid := plant.GridAround(p.Inducing, margin, points)
		basis, err := grid.Basis(kernels[k], p)
		if err != nil {
			return nil, nil, err
		}
		tables := linalg.New(copies, points)
		linalg.Gemm(linalg.NoTrans, linalg.Trans, 1, inducingValues(p, copies, random), basis, 0, tables)
		for i := 1; i < copies; i++ {
			systems[i].Means = append(systems[i].Means, plant.Curve{Grid: grid, Values: tables.Row(i)})
		}
		curves = append(curves, describeCurve(systems, k, p.Inducing))
	}
	full := make([]float64, m.Wiring.M.Cols)
	full[len(full)-1] = 1
	return func(next, v linalg.Matrix) error {
		for i := range v.Rows {
			copy(full, v.Row(i))
			systems[i].Step(next.Row(i), full)
		}
		return nil
	}, curves, nil
}

// describeCurve gives one curve over the range of its inducing inputs, with the band of its draws.
func describeCurve(systems []plant.System, k int, inducing linalg.Matrix) model.Curve {
	const points = 101
	knots := inducing.Transposed().Row(0)
	c := model.Curve{Title: fmt.Sprint("Curve ", k+1), XLabel: "argument", YLabel: "value", Band: "95% band"}
	c.X = floats.Span(make([]float64, points), floats.Min(knots), floats.Max(knots))
	values := make([]float64, len(systems))
	for _, z := range c.X {
		for i := range systems {
			values[i], _ = systems[i].Means[k].At(z)
		}
		c.Y = append(c.Y, values[0])
		slices.Sort(values)
		c.Lower = append(c.Lower, stat.Quantile(0.025, stat.Empirical, values, nil))
		c.Upper = append(c.Upper, stat.Quantile(0.975, stat.Empirical, values, nil))
	}
	return c
}
