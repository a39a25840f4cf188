// Package narx fits and runs models of plants. Such a model is a few weighted members and a disturbance.
// A member is a GP-NARX model, whose next outputs are Gaussian processes of earlier inputs and outputs,
// or a linear system with hidden states and Gaussian-process curves.
//
// An [Engine] fits a [Model] to a [Record], choosing and calibrating as gpx fit does, and loads one as a
// [Runner], which predicts and simulates. Everything that crosses this package's boundary is in the
// data's units.
package narx

import (
	"fmt"

	"github.com/gpx/gpx/host/internal/sampling"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx/internal/heldout"
	"github.com/gpx/gpx/host/narx/internal/lags"
	"github.com/gpx/gpx/host/narx/internal/search"
	"github.com/gpx/gpx/host/table"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

type (
	// Record is measured or planned data.
	Record = model.Record
	// Sampling says how to draw trajectories.
	Sampling = model.Sampling
	// Bands says what to compute besides the mean and the 95% band.
	Bands = model.Bands
	// Trial is a candidate of a search, with its errors on held-out rows.
	Trial = model.Trial
)

// RecordOf returns one experiment. The columns of values are the inputs, then the outputs.
func RecordOf(inputs, outputs []string, values linalg.Matrix) Record {
	return model.RecordOf(inputs, outputs, values)
}

// Limits on a model.
const (
	MaxColumns          = lags.MaxColumns
	MaxInducing         = 16_000
	MaxBudget           = search.MaxBudget
	MaxCalibrationSteps = heldout.MaxSteps
)

// Model is a trained model of a plant.
type Model struct {
	Columns []Column `json:"columns"` // the inputs, then the outputs
	// Members share the trajectories of a run by their weights. The heaviest is first.
	Members     []Member     `json:"members"`
	Calibration *Calibration `json:"calibration,omitempty"`
	Rows        int          `json:"regressor_rows"`
	// Lead is the number of rows that a run starts from, unless it is told another.
	Lead int `json:"lead"`
	Log  Log `json:"log,omitzero"`
	// Known is as in [Structure].
	Known []string `json:"known,omitempty"`
	known knownPaths
	// Linear is a least-squares model on scaled lags, as a baseline.
	Linear *Baseline `json:"linear_baseline,omitempty"`
	// Next gives the times that follow the training data, if it had times.
	Next *table.Clock `json:"next_time,omitempty"`
	model.Provenance

	Tail         linalg.Matrix `json:"-"` // the last rows of the training data, from which a run can go on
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

// Info implements [model.Model].
func (m *Model) Info() model.Info {
	columns := m.plainColumns()
	info := model.Info{
		Kind: kind, Title: m.title(), Inputs: columns[:m.inputs()], Outputs: columns[m.inputs():],
		Lag: m.Lead, Clock: m.Next, Findings: m.findings(), Known: m.known, Provenance: m.Provenance,
	}
	for _, member := range m.Members {
		info.FeedsBack = info.FeedsBack || member.feedsBack()
		info.Components = append(info.Components, member.components()...)
	}
	return info
}

func (m *Model) title() string {
	switch {
	case len(m.Members) > 1:
		return "Blended"
	case m.Members[0].Wiring != nil:
		return "State-space"
	}
	return "GP-NARX"
}

func (m *Model) inputs() int  { return m.Members[0].Layout.Inputs }
func (m *Model) outputs() int { return m.Members[0].Layout.Outputs }

func (m *Model) plainColumns() []model.Column {
	columns := make([]model.Column, len(m.Columns))
	for j, c := range m.Columns {
		columns[j] = c.Column
	}
	return columns
}

func (m *Model) signals() []model.Signal { return model.Signals(m.plainColumns()) }

func (m *Model) outputColumn(output int) Column { return m.Columns[m.inputs()+output] }

// regressorName names a regressor as a job does: "flow@2" is flow two steps back.
func (m *Model) regressorName(r sdk.Regressor) string {
	return fmt.Sprintf("%s@%d", m.Columns[r.Column].Name, r.Lag)
}

// scaling says how to take an output's latent values to the data's units.
func (m *Model) scaling(output int, members []Running) sampling.Scaling {
	c := m.outputColumn(output)
	s := sampling.Scaling{Offset: c.Offset, Scale: c.Scale, Factor: 1, Span: (c.Max - c.Min) / c.Scale}
	for _, member := range members {
		s.Noise += member.Weight * member.noise(output)
	}
	return s
}
