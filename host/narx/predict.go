package narx

import (
	"context"
	"slices"

	"github.com/gpx/gpx/host/internal/summary"
	"github.com/gpx/gpx/sdk/gp"
	"github.com/gpx/gpx/sdk/linalg"
)

// predictRows is how many regressors are held at once.
const predictRows = 1 << 16

// Predict predicts one step ahead, in closed form, each row whose regressors have all been measured,
// leaving out the first init rows of each experiment.
func (r *Runner) Predict(ctx context.Context, record Record, init int, levels []float64) (*Forecast, error) {
	m := r.Model
	rows := m.predictable(record, init)
	if len(rows) == 0 {
		return nil, dataErrorf("too few rows: a prediction needs the %d rows before it measured, and no row has them", max(init, m.Layout.MaxLag()))
	}
	f, scaled := m.newForecast(rows, levels, nil), m.Scaled(record.Values)
	var x linalg.Matrix
	for o, p := range m.Posteriors() {
		var means, variances []float64
		for part := range slices.Chunk(rows, predictRows) {
			x.Resize(len(part), m.Layout.Dim())
			for i, row := range part {
				m.Layout.Fill(x.Row(i), scaled, row)
			}
			mean, variance, err := gp.Predict(ctx, r.Kernel, p, x, r.Engine.Job(nil).Workers)
			if err != nil {
				return nil, r.explain(ctx, err)
			}
			means, variances = append(means, mean...), append(variances, variance...)
		}
		f.Series = append(f.Series, summary.Gaussian(means, variances, f.request.Outputs[o], f.Levels))
	}
	return f, nil
}

// predictable lists the rows whose regressors span no gap.
func (m *Model) predictable(r Record, init int) []int {
	var rows []int
	z := make([]float64, m.Layout.Dim())
	for _, e := range r.Experiments {
		for t := e.From + max(init, m.Layout.MaxLag()); t < e.To; t++ {
			if m.Layout.Fill(z, r.Values, t); !hasGap(z) && m.canStart(r.Values, t) {
				rows = append(rows, t)
			}
		}
	}
	return rows
}
