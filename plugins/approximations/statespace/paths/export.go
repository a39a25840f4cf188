package paths

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/plant"
)

// export joins the posteriors of all outputs in one wiring.
type export struct {
	sdk.WiredFit
	req     sdk.FitRequest
	outputs []posterior
	routes  []*route
	canvas  canvas
}

func newExport(req sdk.FitRequest, outputs []posterior) *export {
	e := &export{req: req, outputs: outputs}
	e.Stop = sdk.StopConverged
	states, curves := 0, 0
	for o := range outputs {
		for i, p := range outputs[o].mode.paths {
			if !p.acts() {
				continue
			}
			r := outputs[o].route(o, i)
			r.state, r.curve = states, curves
			if states += r.states(); r.curved {
				curves++
			}
			e.routes, e.Regressors = append(e.routes, r), append(e.Regressors, r.regressors()...)
		}
		if outputs[o].first.drifts {
			bare := path{shape: integrator, values: []float64{0}}
			e.routes = append(e.routes, &route{path: bare, output: o, size: outputs[o].size, state: states})
			states++
		}
	}
	slices.SortFunc(e.Regressors, func(a, b sdk.Regressor) int { return cmp.Or(a.Column-b.Column, a.Lag-b.Lag) })
	e.Regressors = slices.Compact(e.Regressors)
	e.canvas = canvas{linalg.New(states+len(outputs), states+len(e.Regressors)+1+curves), states, e.Regressors}
	e.Wiring.P, e.Wiring.Gain = linalg.New(curves, e.canvas.one()+1), linalg.New(states, len(outputs))
	return e
}

// fit returns the result. pieces are the rows whose states it keeps as visited.
func (e *export) fit(ctx context.Context, pieces []linalg.Matrix) (sdk.WiredFit, error) {
	k, err := kernel.Open(ctx, e.req.Kernel)
	if err != nil {
		return sdk.WiredFit{}, err
	}
	defer k.Close()
	var spread [][]float64
	for o := range e.outputs {
		e.describe(o)
		own, err := e.doubt(ctx, k, o)
		if err != nil {
			return sdk.WiredFit{}, err
		}
		spread = append(spread, own...)
	}
	for _, r := range e.routes {
		if r.draw(e.canvas); r.curved {
			e.Wiring.P.Set(r.curve, e.canvas.place(r.regressors()[0]), 1)
		}
	}
	c := e.canvas
	e.Wiring.M, e.Wiring.B = c.Slice(0, c.Rows, 0, c.one()+1).Clone(), c.Slice(0, c.Rows, c.one()+1, c.Cols).Clone()
	e.Wiring.Spread = linalg.FromRows(spread)
	e.Wiring.Visited, err = e.visited(ctx, pieces)
	return e.WiredFit, err
}

// integrator returns an output's first route that has one, or nil.
func (e *export) integrator(output int) *route {
	for _, r := range e.routes {
		if r.output == output && shapes[r.shape].integrates {
			return r
		}
	}
	return nil
}

// describe adds what an output has besides its routes.
func (e *export) describe(output int) {
	p := &e.outputs[output]
	e.canvas.Set(e.canvas.states+output, e.canvas.one(), p.mean+p.size*p.mode.coefficients[offset])
	d := p.disturbance(p.mode)
	d.White = e.req.Noise.Nearest(d.White)
	var drift float64
	if r := e.integrator(output); r == nil { // A later run starts from where a slope has taken it.
		mean, sd := p.slope()
		d.Level += (mean*mean + sd*sd) / 4
	} else if r.imbalance = p.mode.coefficients[slope] / float64(p.rows()); !r.driven() {
		drift = p.size * r.imbalance
	}
	e.Disturbances, e.Drifts = append(e.Disturbances, sdk.Disturbance(d)), append(e.Drifts, drift)
	e.Widened = append(e.Widened, sdk.Disturbance(p.widened(d)))
	// Only the sum of the white part and a quick autoregression is known, and the error of a prediction holds both.
	e.Wiring.Noise = append(e.Wiring.Noise, e.req.Noise.Nearest(d.OneStep()))
	e.Objective += p.logEvidence() * float64(plant.Measured(e.req, output))
	if e.Iterations += p.first.iterations; !p.first.converged {
		e.Stop = sdk.StopIterations
	}
	e.Resume = start{p.first.model, p.rivals}.encode(e.Resume)
}

// doubt adds the curves of an output's routes, and returns their rows of the spread.
func (e *export) doubt(ctx context.Context, k *kernel.Evaluator, output int) (spread [][]float64, err error) {
	p := &e.outputs[output]
	var moves, slopes [][]float64 // by direction: its size in each draw, and what it does to M
	for _, r := range e.routes {
		if r.output != output || !r.driven() {
			continue
		}
		gains, left := p.gains(r, sdk.Key(e.req.Seed).With(output).With(r.index))
		if r.curved {
			curve, err := r.posteriorOf(k, e.req, left)
			if err == nil && !e.req.Hold {
				err = r.follows(ctx, e.req.Kernel, curve)
			}
			if err != nil {
				return nil, err
			}
			e.Curves = append(e.Curves, curve)
		}
		directions := r.directions()
		changes := p.changes(r, directions, gains).Transposed()
		for i, d := range directions {
			moves, slopes = append(moves, changes.Row(i)), append(slopes, e.slope(r, d.nudged))
		}
	}
	if r := e.integrator(output); r != nil {
		nudged, changes := *r, make([]float64, len(p.draws))
		nudged.imbalance += nudge
		for j, d := range p.draws {
			changes[j] = d.coefficients[slope]/float64(p.rows()) - r.imbalance
		}
		moves, slopes = append(moves, changes), append(slopes, e.slope(r, &nudged))
	}
	rows := linalg.FromRows(slopes)
	linalg.Trmm(linalg.Left, linalg.Trans, rootOf(linalg.FromRows(moves).Transposed()), rows)
	for i := range rows.Rows {
		spread = append(spread, rows.Row(i))
	}
	return spread, nil
}

// slope returns the derivative of M, row after row, in the direction of a nudged route.
func (e *export) slope(r, nudged *route) []float64 {
	before, after := e.canvas.blank(), e.canvas.blank()
	r.draw(before)
	nudged.draw(after)
	vec.Axpy(-1, before.Data, after.Data)
	vec.Scale(after.Data, 1/nudge, after.Data)
	return after.Slice(0, after.Rows, 0, after.one()+1).Clone().Data
}

// visited returns states from all over the pieces. An integrator's is put where the output was measured.
func (e *export) visited(ctx context.Context, pieces []linalg.Matrix) (linalg.Matrix, error) {
	const kept = 200
	system, err := plant.Open(ctx, e.req.Kernel, e.Wiring, e.Curves)
	if err != nil {
		return linalg.Matrix{}, err
	}
	layout := sdk.Layout{Inputs: e.req.Layout.Inputs, Outputs: e.req.Layout.Outputs, Regressors: e.Regressors}
	states, stride := [][]float64{make([]float64, system.States())}, 1+e.outputs[0].rows()/kept
	var course plant.Course
	for _, piece := range pieces {
		rows := plant.RowsOf(layout, piece, min(layout.MaxLag(), piece.Rows), piece.Rows)
		if !system.Run(&course, states[0], rows) {
			continue
		}
		for t := 0; t < rows.Len(); t += stride {
			x := slices.Clone(course.States.Row(t))
			for o, y := range rows.Y.Row(t) {
				if r := e.integrator(o); r != nil && !math.IsNaN(y) {
					x[r.state+r.states()-1] += (y - course.Outputs.At(t, o)) / r.size
				}
			}
			states = append(states, x)
		}
	}
	return linalg.FromRows(states), nil
}

// logEvidence returns that of one value on average. It gives the cost its constants back, and charges for the spikes.
func (p *posterior) logEvidence() float64 {
	var measured float64
	for _, y := range p.y {
		if !math.IsNaN(y) {
			measured++
		}
	}
	each := p.first.evidence/measured - math.Log(2*math.Pi*math.E*p.size*p.size/measured)/2
	spikes := float64(p.spikes) / (measured + float64(p.spikes))
	return each - spikes*(plant.SpikeCost-math.Log(2*math.Pi*math.E)/2)
}
