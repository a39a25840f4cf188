package narx

import (
	"cmp"
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk/gp"
	"github.com/gpx/gpx/sdk/linalg"
)

// predictRows is how many regressors are held at once.
const predictRows = 1 << 16

// predict gives, in closed form, each row whose regressors have all been measured.
func (r *Runner) predict(ctx context.Context, req model.Request) (*model.Forecast, error) {
	m := r.Model
	scope, err := m.scope(req)
	if err != nil {
		return nil, err
	}
	record, init := scope.Record, m.init(req.Start)
	if scope.Rows = m.predictable(record, init); len(scope.Rows) == 0 {
		return nil, record.Errorf("too few rows: a prediction needs the %d rows before it measured, and no row has them", max(init, m.Layout.MaxLag()))
	}
	scope.TrainedRows = m.trainedRows(scope)
	f, scaled := &model.Forecast{Scope: scope}, m.Scaled(record.Values)
	var x linalg.Matrix
	for o, p := range m.Posteriors() {
		var means, variances []float64
		for part := range slices.Chunk(f.Rows, predictRows) {
			x.Resize(len(part), m.Layout.Dim())
			for i, row := range part {
				m.Layout.Fill(x.Row(i), scaled, row)
			}
			mean, variance, err := gp.Predict(ctx, r.Kernel, p, x, r.workers())
			if err != nil {
				return nil, r.explain(ctx, err)
			}
			means, variances = append(means, mean...), append(variances, variance...)
		}
		f.Outputs = append(f.Outputs, m.scaling(o).Gaussian(means, variances, req.Levels))
	}
	return f, nil
}

// predictable lists the rows whose regressors span no gap, without the first init rows of each experiment.
func (m *Model) predictable(r Record, init int) []int {
	var rows []int
	z := make([]float64, m.Layout.Dim())
	for _, e := range r.Experiments {
		for t := e.From + max(init, m.Layout.MaxLag()); t < e.To; t++ {
			if m.Layout.Fill(z, r.Values, t); !floats.HasNaN(z) && m.canStart(r.Values, t) {
				rows = append(rows, t)
			}
		}
	}
	return rows
}

// Joint returns the joint posterior, in scaled units, of each output of a model that feeds none back,
// at the positions of a request's free runs.
func (r *Runner) Joint(ctx context.Context, req model.Request) (means [][]float64, covariances []linalg.Matrix, err error) {
	p, err := r.plan(ctx, req)
	if err != nil {
		return nil, nil, err
	}
	layout := r.Model.Layout
	x, position := linalg.New(len(p.scope.Rows), layout.Dim()), 0
	for _, run := range p.Runs {
		for step := range run.Steps {
			layout.Fill(x.Row(position), p.Segments[run.Segment], run.Start+step)
			position++
		}
	}
	for _, posterior := range r.Model.Posteriors() {
		mean, _, errMean := gp.Predict(ctx, r.Kernel, posterior, x, r.workers())
		covariance, errCovariance := gp.Covariance(ctx, r.Kernel, posterior, x, r.workers())
		if err := cmp.Or(errMean, errCovariance); err != nil {
			return nil, nil, r.explain(ctx, err)
		}
		means, covariances = append(means, mean), append(covariances, covariance)
	}
	return means, covariances, nil
}
