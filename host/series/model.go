// Package series fits and runs models of one series, such as the quasi-periodic Gaussian process.
//
// An [Engine] fits a [Model] to a record of one output, as gpx qpgp fit does, and loads one as a [Runner].
// The model itself is a plugin: this package stores its state without understanding it.
package series

import (
	"github.com/gpx/gpx/host/internal/validate/score"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/host/table"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// Model is a fitted series model with its training series.
type Model struct {
	Component plugins.Component `json:"component"`
	Kernel    *Kernel           `json:"kernel,omitempty"`
	Column    string            `json:"column"`
	Unit      string            `json:"unit,omitempty"`
	// FirstRow and NextRow are the data rows of the first training value and of the one after the last.
	FirstRow int          `json:"first_row"`
	NextRow  int          `json:"next_row"`
	Clock    *table.Clock `json:"clock,omitempty"` // from the first training value
	// RMSE is that of one-step predictions of the training series, after its first cycle.
	RMSE        score.Value   `json:"rmse"`
	Replicates  int           `json:"replicates,omitempty"`
	Uncertainty []Uncertainty `json:"uncertainty,omitempty"`
	model.Provenance

	Fit    sdk.SeriesFit `json:"-"`
	Series []float64     `json:"-"`
}

// Kernel is a kernel over time, with the values by which a changed plugin is noticed.
type Kernel struct {
	plugins.Kernel
	Params []float64   `json:"parameters,omitempty"`
	Probes [][]float64 `json:"probes,omitempty"`
}

func (k *Kernel) probe() plugins.Probe {
	return plugins.Probe{Params: k.Params, Points: linalg.Wrap(2, 1, []float64{0, 0.37}), Values: k.Probes}
}

// Info implements [model.Model].
func (m *Model) Info() model.Info {
	info := model.Info{
		Kind: kind, Title: m.Component.Name, Outputs: []model.Column{model.ColumnOf(m.signal(), m.Series)}, FeedsBack: true,
		Period: m.Fit.Period, Clock: m.Clock, Components: []plugins.Component{m.Component}, Provenance: m.Provenance,
	}
	if m.Kernel != nil {
		info.Components = append(m.Kernel.Components(), m.Component)
	}
	return info
}

func (m *Model) signal() model.Signal { return model.Signal{Name: m.Column, Unit: m.Unit} }

// Training returns the training series. Its rows are numbered back from the last.
func (m *Model) Training() model.Record {
	r := model.Blank([]model.Signal{m.signal()}, 0, 0, m.NextRow-len(m.Series), m.Clock)
	r.Values, r.Experiments = linalg.Wrap(len(m.Series), 1, m.Series), []model.Span{{To: len(m.Series)}}
	return r
}

// valuesOf returns the one series in a record.
func valuesOf(r model.Record) ([]float64, error) {
	switch {
	case len(r.Signals) != 1:
		return nil, r.Errorf("a series model takes one column, and there are %d", len(r.Signals))
	case len(r.Experiments) != 1 || r.Experiments[0].Len() != r.Values.Rows:
		return nil, r.Errorf("it holds %d experiments, and a series model takes one; pick it with --rows", len(r.Experiments))
	}
	return packed(r.Values), r.CheckSizes(func(int) float64 { return model.MaxValue })
}
