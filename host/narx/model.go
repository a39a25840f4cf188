// Package narx fits, stores and runs GP-NARX models on data in memory, through plugins.
//
// An [Engine] fits a [Model] to a [Record], and loads one as a [Runner], which predicts and simulates.
// Everything that crosses this package's boundary is in the data's units.
package narx

import (
	"fmt"

	"github.com/gpx/gpx/host/internal/arx"
	"github.com/gpx/gpx/host/internal/timeaxis"
	"github.com/gpx/gpx/host/internal/validate/score"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// Limits on a model.
const (
	MaxColumns    = 256
	MaxLag        = 10_000
	MaxRegressors = 1000
	MaxInducing   = 16_000
)

// Model is a trained GP-NARX model. It names its components, and holds no connection to them.
type Model struct {
	Columns       []Column     `json:"columns"` // the inputs, then the outputs
	Layout        sdk.Layout   `json:"layout"`
	Kernel        Kernel       `json:"kernel"`
	Approximation Component    `json:"approximation"`
	Outputs       []Output     `json:"outputs"`
	Calibration   *Calibration `json:"calibration,omitempty"`
	Rows          int          `json:"regressor_rows"`
	// Linear is a least-squares model on the same scaled regressors, as a baseline.
	Linear *arx.Model `json:"linear_baseline,omitempty"`
	// Next gives the times that follow the training data, if it had times.
	Next *timeaxis.Clock `json:"next_time,omitempty"`
	// Missing lists the values that marked gaps in the training data, and so mark them in later data.
	Missing []string `json:"missing,omitempty"`
	// Unnamed is the width of the training file, if its columns had no names and are known by place.
	Unnamed int `json:"unnamed_columns,omitempty"`
	// Config is the job that fits this model again.
	Config string `json:"config,omitempty"`

	Tail         linalg.Matrix `json:"-"` // the last rows of the training data, as many as the largest lag
	Fingerprints []float64     `json:"-"` // of the training rows; see Trained
}

// Column is a signal, with its scaling and what training saw of it.
type Column struct {
	Signal
	// A scaled value is (value − Offset)/Scale.
	Offset   float64 `json:"offset"`
	Scale    float64 `json:"scale"`
	Mean     float64 `json:"mean"`
	Variance float64 `json:"variance"`
	Min      float64 `json:"min"`
	Max      float64 `json:"max"`
}

// Component records which plugin component was used, and how.
type Component struct {
	Name    string      `json:"name"`
	Plugin  string      `json:"plugin"`
	Version string      `json:"version"`
	Options sdk.Options `json:"options,omitempty"`
}

// Kernel is a stored kernel expression.
type Kernel struct {
	Text     string  `json:"text"`
	Terms    []Term  `json:"terms"`
	Products [][]int `json:"products"`
}

// Term is one kernel in the expression.
type Term struct {
	Component
	Regressors []int           `json:"regressors"`
	Parameters []sdk.Parameter `json:"parameters"`
}

// Output is what was learnt of one output, in scaled units.
type Output struct {
	Posterior  sdk.Posterior `json:"-"`
	Objective  float64       `json:"objective"`
	Iterations int           `json:"iterations"`
	Stop       sdk.Stop      `json:"stop"`
	// Probes holds some covariances of each term, by which a changed kernel plugin is noticed.
	Probes [][]float64 `json:"probes"`
}

// Feedback says what a simulation feeds back.
type Feedback string

// The kinds of feedback.
const (
	Auto   Feedback = "auto"   // what the model's calibration chose, else Latent
	Latent Feedback = "latent" // the function's value: suits measurement noise
	Noisy  Feedback = "noisy"  // that value plus noise: suits process noise
)

// Calibration is what held-out free runs showed. It holds only for the simulator and feedback named.
type Calibration struct {
	Simulator string    `json:"simulator"`
	Feedback  Feedback  `json:"propagate"`
	Factors   []float64 `json:"band_factors"` // by output
}

// OutputColumn returns the column of an output.
func (m *Model) OutputColumn(output int) Column { return m.Columns[m.Layout.Inputs+output] }

// Baseline returns the training distribution of an output, to which log scores are relative.
func (m *Model) Baseline(output int) score.Baseline {
	c := m.OutputColumn(output)
	return score.Baseline{Mean: c.Mean, Variance: c.Variance}
}

// NoiseVariance returns an output's noise variance in the data's units.
func (m *Model) NoiseVariance(output int) float64 {
	scale := m.OutputColumn(output).Scale
	return m.Outputs[output].Posterior.Noise * scale * scale
}

// RegressorName names a regressor as configs do: "flow@2" is flow two steps back.
func (m *Model) RegressorName(j int) string {
	r := m.Layout.Regressors[j]
	return fmt.Sprintf("%s@%d", m.Columns[r.Column].Name, r.Lag)
}

// Scaled returns a copy of rows × columns values in the model's scaled units.
func (m *Model) Scaled(values linalg.Matrix) linalg.Matrix {
	scaled := values.Clone()
	for i := range scaled.Rows {
		row := scaled.Row(i)
		for j, c := range m.Columns {
			row[j] = (row[j] - c.Offset) / c.Scale
		}
	}
	return scaled
}

// Expr returns the kernel expression as far as the model knows it: without addresses.
func (m *Model) Expr() sdk.KernelExpr {
	e := sdk.KernelExpr{Dim: m.Layout.Dim(), Products: m.Kernel.Products}
	for _, t := range m.Kernel.Terms {
		info := sdk.Info{Name: t.Name, Kind: sdk.KindKernel, Version: t.Version, Parameters: t.Parameters}
		e.Terms = append(e.Terms, sdk.Term{Info: info, Options: t.Options, Columns: t.Regressors})
	}
	return e
}

// Posteriors returns the posterior of each output.
func (m *Model) Posteriors() []sdk.Posterior {
	posteriors := make([]sdk.Posterior, len(m.Outputs))
	for o, out := range m.Outputs {
		posteriors[o] = out.Posterior
	}
	return posteriors
}

// Signals returns the names of the inputs, then of the outputs.
func (m *Model) Signals() []Signal {
	signals := make([]Signal, len(m.Columns))
	for j, c := range m.Columns {
		signals[j] = c.Signal
	}
	return signals
}

// FindOutput returns the output with a name, in any letter case.
func (m *Model) FindOutput(name string) (int, error) {
	return findSignal(m.Signals()[m.Layout.Inputs:], name)
}
