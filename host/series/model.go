// Package series fits and runs models of one series, such as the quasi-periodic Gaussian process.
//
// An [Engine] fits a [Model] to a record of one output, as gpx qpgp fit does, and loads one as a [Runner].
// The record's inputs are the regressors. [Read] and [Engine.Forecast] do what gpx forecast does.
// The model itself is a plugin: this package stores its state without understanding it.
package series

import (
	"cmp"
	"math"
	"slices"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/plugins"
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
	FirstRow int `json:"first_row"`
	NextRow  int `json:"next_row"`
	Timeline
	Regressors []model.Column `json:"regressors,omitempty"`
	// RMSE is that of one-step predictions of the training series, after its first cycle.
	RMSE        model.Score   `json:"rmse"`
	Replicates  int           `json:"replicates,omitempty"`
	Uncertainty []Uncertainty `json:"uncertainty,omitempty"`
	// Probe is a short forecast, by which a plugin that has come to compute something else is noticed.
	Probe []float64 `json:"probe,omitempty"`
	model.Provenance

	Fit    sdk.SeriesFit `json:"-"`
	Series []float64     `json:"-"`
	Inputs linalg.Matrix `json:"-"` // the regressors in training: rows × regressors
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
		Kind:       kind,
		Title:      m.Component.Name,
		Inputs:     m.Regressors,
		Outputs:    m.columns()[len(m.Regressors):],
		FeedsBack:  true,
		Period:     m.Fit.Period,
		Clock:      m.Clock,
		Components: []plugins.Component{m.Component},
		Provenance: m.Provenance,
	}
	info.Rows, info.Cycle = model.Measurements, float64(m.Fit.Period)
	if m.uneven() {
		info.Rows, info.Cycle = model.Moments, m.Fit.State.Scalar(sdk.PeriodsName)
	}
	if m.Kernel != nil {
		info.Components = append(m.Kernel.Components(), m.Component)
	}
	return info
}

// variant returns the component that a model of this name chose, if it chooses, and else that name.
func (m *Model) variant(name string) string { return cmp.Or(m.Fit.State.Word(sdk.VariantName), name) }

func (m *Model) signal() model.Signal { return model.Signal{Name: m.Column, Unit: m.Unit} }

// columns returns the regressors, and then the series.
func (m *Model) columns() []model.Column {
	return append(slices.Clip(m.Regressors), model.ColumnOf(m.signal(), m.Series))
}

func (m *Model) regressorNames() []string { return model.Names(model.Signals(m.Regressors)) }

// values returns a copy of the training rows, with the regressors and then the series.
func (m *Model) values() linalg.Matrix {
	inputs := len(m.Regressors)
	values := linalg.New(len(m.Series), inputs+1)
	for i, y := range m.Series {
		if values.Set(i, inputs, y); inputs > 0 {
			copy(values.Row(i), m.Inputs.Row(i))
		}
	}
	return values
}

// filled is [Model.values] with the mean of a regressor in its gaps, so that any row can be forecast.
func (m *Model) filled() linalg.Matrix {
	values := m.values()
	for i := range values.Rows {
		for j, c := range m.Regressors {
			if math.IsNaN(values.At(i, j)) {
				values.Set(i, j, c.Mean)
			}
		}
	}
	return values
}

// Training returns the training rows. They are numbered back from the last.
func (m *Model) Training() model.Record {
	r := m.blank(0, len(m.Series), m.NextRow-len(m.Series))
	r.Values = m.values()
	return r
}

// checkRecord refuses one that is not a single series, after any regressors.
func checkRecord(r model.Record) error {
	switch {
	case r.Outputs() != 1:
		return r.Errorf("a series model takes one column, and there are %d", r.Outputs())
	case len(r.Experiments) != 1 || r.Experiments[0].Len() != r.Values.Rows:
		return r.Errorf("it holds %d experiments, and a series model takes one; pick it with --rows",
			len(r.Experiments))
	case r.Values.Rows == 0:
		return r.Errorf("it has no rows")
	}
	return r.CheckSizes(func(int) float64 { return model.MaxValue })
}
