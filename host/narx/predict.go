package narx

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/gp"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/plant"
)

// predictRows is how many regressors are held at once.
const predictRows = 1 << 16

// predict gives, in closed form, each row whose regressors have all been measured.
func (r *Runner) predict(ctx context.Context, req model.Request) (*model.Forecast, error) {
	m := r.Model
	scope, err := m.scope(&req)
	if err != nil {
		return nil, err
	}
	record, init := scope.Record, max(m.init(req.Start), m.fewestRows())
	members := r.membersFor(init)
	scope.Rows = predictable(members, record, init)
	if len(scope.Rows) == 0 {
		return nil, record.Errorf(
			"too few rows: a prediction needs the %d rows before it measured, and no row has them",
			init,
		)
	}
	f, scaled := &model.Forecast{Scope: scope}, m.Scaled(record.Values)
	steps := make([]oneStep, len(members))
	for i, member := range members {
		if member.Wiring != nil {
			steps[i] = member.filter(record, scaled, f.Rows, member.filters(m.disturbances()))
		} else if steps[i], err = member.regress(ctx, scaled, f.Rows, r.workers()); err != nil {
			return nil, r.explain(ctx, member, err)
		}
	}
	for o := range m.outputs() {
		scaling, mean, variance := m.scaling(o, nil), make([]float64, len(f.Rows)), make([]float64, len(f.Rows))
		if c := m.Calibration; c != nil && !req.Raw && !m.Info().FeedsBack { // Its free run is its prediction.
			scaling.Factor, f.Factors = c.Factors[o], c.Factors
		}
		for i, s := range steps {
			scaling.Noise += members[i].Weight * s.noise[o]
			floats.AddScaled(mean, members[i].Weight, s.means.Row(o))
		}
		for i, s := range steps {
			for t, own := range s.means.Row(o) {
				variance[t] += members[i].Weight * (s.variances.At(o, t) + (own-mean[t])*(own-mean[t]))
			}
		}
		f.Outputs = append(f.Outputs, scaling.Gaussian(mean, variance, req.Levels))
	}
	return f, nil
}

// oneStep is a member's prediction of some rows.
type oneStep struct {
	means, variances linalg.Matrix // outputs × rows, of the latent value
	noise            []float64
}

func (m Running) newOneStep(rows int) oneStep {
	s := oneStep{means: linalg.New(m.Layout.Outputs, rows), variances: linalg.New(m.Layout.Outputs, rows)}
	for o := range m.Layout.Outputs {
		s.noise = append(s.noise, m.noise(o))
	}
	return s
}

// regress predicts from measured lags.
func (m Running) regress(ctx context.Context, scaled linalg.Matrix, rows []int, workers int) (oneStep, error) {
	s := m.newOneStep(len(rows))
	var x linalg.Matrix
	for from := 0; from < len(rows); from += predictRows {
		x.Resize(min(predictRows, len(rows)-from), m.Layout.Dim())
		for i := range x.Rows {
			m.Layout.Fill(x.Row(i), scaled, rows[from+i])
		}
		for o, p := range m.Posteriors() {
			mean, variance, err := gp.Predict(ctx, m.Expr, p, x, workers)
			if err == nil {
				err = m.addMean(ctx, mean, o, x)
			}
			if err != nil {
				return s, err
			}
			copy(s.means.Row(o)[from:], mean)
			copy(s.variances.Row(o)[from:], variance)
		}
	}
	return s, nil
}

// filter predicts from a hidden state and the disturbance, both of which follow the measurements.
func (m Running) filter(r Record, scaled linalg.Matrix, rows []int, disturbances []plant.Disturbance) oneStep {
	s, next := m.newOneStep(len(rows)), 0
	for _, e := range r.Experiments {
		for next < len(rows) && rows[next] >= e.From && rows[next] < e.To {
			first, end := next, next+1
			for end < len(rows) && end-first < trackedRows && rows[end] == rows[end-1]+1 && rows[end] < e.To {
				end++
			}
			t := m.follow(scaled.RowRange(e.From, e.To), rows[first]-e.From, rows[end-1]+1-e.From, disturbances)
			for ; next < end; next++ {
				step := rows[next] - e.From - t.from
				for o, y := range t.Outputs.Row(step) {
					s.means.Set(o, next, y)
				}
				for o, beliefs := range t.beliefs {
					s.noise[o] = disturbances[o].White
					s.means.Row(o)[next] += beliefs[step].Mean.Error()
					s.variances.Set(o, next, disturbances[o].Variance(&beliefs[step])-s.noise[o])
				}
			}
		}
	}
	return s
}

// predictable lists the rows whose regressors span no gap, without the first init rows of each experiment.
func predictable(members []Running, r Record, init int) (rows []int) {
	for _, e := range r.Experiments {
		values := r.Rows(e)
		for t := init; t < e.Len(); t++ {
			isGap := func(z sdk.Regressor) bool { return math.IsNaN(values.At(t-z.Lag, z.Column)) }
			lacks := func(m Running) bool { return slices.ContainsFunc(m.Layout.Regressors, isGap) }
			if !slices.ContainsFunc(members, lacks) && canStart(members, values, t) {
				rows = append(rows, e.From+t)
			}
		}
	}
	return rows
}

// Joint returns the joint posterior, in scaled units, of each output of a model that feeds none back,
// at the positions of a request's free runs.
func (r *Runner) Joint(
	ctx context.Context, req model.Request,
) (means [][]float64, covariances []linalg.Matrix, err error) {
	p, err := r.plan(ctx, req)
	if err != nil {
		return nil, nil, err
	}
	m := r.Members[0]
	layout := m.Layout
	x, position := linalg.New(len(p.scope.Rows), layout.Dim()), 0
	for _, run := range p.Runs {
		for step := range run.Steps {
			layout.Fill(x.Row(position), p.Segments[run.Segment], run.Start+step)
			position++
		}
	}
	for o, posterior := range m.Posteriors() {
		mean, _, errMean := gp.Predict(ctx, m.Expr, posterior, x, r.workers())
		if errMean == nil {
			errMean = m.addMean(ctx, mean, o, x)
		}
		covariance, errCovariance := gp.Covariance(ctx, m.Expr, posterior, x, r.workers())
		if err := cmp.Or(errMean, errCovariance); err != nil {
			return nil, nil, r.explain(ctx, m, err)
		}
		means, covariances = append(means, mean), append(covariances, covariance)
	}
	return means, covariances, nil
}
