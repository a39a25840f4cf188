// Package narx fits and runs models of plants: GP-NARX models, whose next outputs are Gaussian processes
// of earlier inputs and outputs.
//
// An [Engine] fits a [Model] to a [Record], choosing and calibrating as gpx fit does, and loads one as a
// [Runner], which predicts and simulates. Everything that crosses this package's boundary is in the
// data's units.
package narx

import (
	"fmt"

	"github.com/gpx/gpx/host/internal/arx"
	"github.com/gpx/gpx/host/internal/lags"
	"github.com/gpx/gpx/host/internal/sampling"
	"github.com/gpx/gpx/host/internal/validate"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/host/table"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// The types of package model that a plant's forecast needs.
type (
	Record   = model.Record
	Sampling = model.Sampling
	Bands    = model.Bands
)

// RecordOf returns one experiment. The columns of values are the inputs, then the outputs.
func RecordOf(inputs, outputs []string, values linalg.Matrix) Record {
	return model.RecordOf(inputs, outputs, values)
}

// Limits on a model.
const (
	MaxColumns  = lags.MaxColumns
	MaxInducing = 16_000
)

// Model is a trained GP-NARX model.
type Model struct {
	Columns       []Column              `json:"columns"` // the inputs, then the outputs
	Layout        sdk.Layout            `json:"layout"`
	Kernel        plugins.Kernel        `json:"kernel"`
	Approximation plugins.Component     `json:"approximation"`
	Outputs       []Output              `json:"outputs"`
	Calibration   *validate.Calibration `json:"calibration,omitempty"`
	Rows          int                   `json:"regressor_rows"`
	// Linear is a least-squares model on the same scaled regressors, as a baseline.
	Linear *arx.Model `json:"linear_baseline,omitempty"`
	// Next gives the times that follow the training data, if it had times.
	Next *table.Clock `json:"next_time,omitempty"`
	model.Provenance

	Tail         linalg.Matrix `json:"-"` // the last rows of the training data, as many as the largest lag
	Fingerprints []float64     `json:"-"` // of the training rows, by which scores on them are flagged

	// Choice is how [Engine.Fit] came to this model. It is not saved.
	Choice Choice `json:"-"`
}

// Column is a signal with its scaling: a scaled value is (value − Offset)/Scale.
type Column struct {
	model.Column
	Offset float64 `json:"offset"`
	Scale  float64 `json:"scale"`
}

// Output is what was learnt of one output, in scaled units.
type Output struct {
	Posterior  sdk.Posterior `json:"-"`
	Objective  float64       `json:"objective"`
	Iterations int           `json:"iterations"`
	Stop       sdk.Stop      `json:"stop"`
	// Probes holds the values of a [plugins.Probe] at the first inducing inputs.
	Probes [][]float64 `json:"probes"`
}

// Info implements [model.Model].
func (m *Model) Info() model.Info {
	columns := m.plainColumns()
	return model.Info{
		Kind: kind, Title: "GP-NARX", Inputs: columns[:m.Layout.Inputs], Outputs: columns[m.Layout.Inputs:],
		Lag: m.Layout.MaxLag(), FeedsBack: m.Layout.FeedsBack(), Clock: m.Next,
		Components: append(m.Kernel.Components(), m.Approximation), Provenance: m.Provenance,
	}
}

func (m *Model) plainColumns() []model.Column {
	columns := make([]model.Column, len(m.Columns))
	for j, c := range m.Columns {
		columns[j] = c.Column
	}
	return columns
}

func (m *Model) signals() []model.Signal { return model.Signals(m.plainColumns()) }

func (m *Model) outputColumn(output int) Column { return m.Columns[m.Layout.Inputs+output] }

// regressorName names a regressor as a job does: "flow@2" is flow two steps back.
func (m *Model) regressorName(j int) string {
	r := m.Layout.Regressors[j]
	return fmt.Sprintf("%s@%d", m.Columns[r.Column].Name, r.Lag)
}

// scaling says how to take an output's latent values to the data's units.
func (m *Model) scaling(output int) sampling.Scaling {
	c := m.outputColumn(output)
	return sampling.Scaling{Offset: c.Offset, Scale: c.Scale, Noise: m.Outputs[output].Posterior.Noise, Factor: 1, Span: (c.Max - c.Min) / c.Scale}
}

// Posteriors returns the posterior of each output.
func (m *Model) Posteriors() []sdk.Posterior {
	posteriors := make([]sdk.Posterior, len(m.Outputs))
	for o, out := range m.Outputs {
		posteriors[o] = out.Posterior
	}
	return posteriors
}
