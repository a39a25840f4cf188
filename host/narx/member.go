package narx

import (
	"errors"
	"fmt"
	"math"

	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/plant"
)

// Member is one trained structure, in the scaled units of its model.
type Member struct {
	Weight        float64           `json:"weight"`
	Layout        sdk.Layout        `json:"layout"`
	Kernel        plugins.Kernel    `json:"kernel"`
	Approximation plugins.Component `json:"approximation"`
	// Processes holds a Gaussian process for each output or, with a wiring, for each of its curves.
	Processes []Process `json:"processes"`
	// Means are the mean functions of some outputs, whose processes are then of what those leave.
	Means []Mean `json:"means,omitempty"`
	// Wiring is nil unless the member has hidden states. Training then says how it was trained.
	Wiring   *sdk.Wiring `json:"-"`
	Training Training    `json:"training,omitzero"`
	// ExactIntegrators is true if training has weighed slow lags against integrators, so that only a pole at 1 is one.
	ExactIntegrators bool `json:"exact_integrators,omitempty"`
	// Disturbances, by output, are those that it was trained with, if any. They filter the rows before its runs.
	Disturbances []plant.Disturbance `json:"disturbances,omitempty"`

	// These are as in [sdk.WiredFit], and serve only a fit or a refit.
	widened        []sdk.Disturbance
	drifts, resume []float64
	recipe         *recipe // nil in a file from before there were refits
}

// Process is a trained Gaussian process.
type Process struct {
	Posterior sdk.Posterior `json:"-"`
	Training
	// Probes holds the values of a [plugins.Probe] at the first inducing inputs.
	Probes [][]float64 `json:"probes"`
}

// Training is what an approximation says of its work.
type Training struct {
	Objective  float64  `json:"objective,omitempty"`
	Iterations int      `json:"iterations,omitempty"`
	Stop       sdk.Stop `json:"stop,omitempty"`
}

// Posteriors returns that of each process.
func (m *Member) Posteriors() []sdk.Posterior {
	posteriors := make([]sdk.Posterior, len(m.Processes))
	for i, p := range m.Processes {
		posteriors[i] = p.Posterior
	}
	return posteriors
}

func (m *Member) components() []plugins.Component {
	all := append(m.Kernel.Components(), m.Approximation)
	for _, mean := range m.Means {
		if mean.Plugin != nil {
			all = append(all, *mean.Plugin)
		}
	}
	return all
}

// dim returns the number of variables that the kernel reads.
func (m *Member) dim() int {
	if m.Wiring != nil {
		return 1
	}
	return m.Layout.Dim()
}

func (m *Member) feedsBack() bool { return m.Wiring != nil || m.Layout.FeedsBack() }

func (m *Member) noise(output int) float64 {
	if m.Wiring != nil {
		return m.Wiring.Noise[output]
	}
	return m.Processes[output].Posterior.Noise
}

// filters returns the member's own disturbances in place of the model's, if both have some.
func (m *Member) filters(disturbances []plant.Disturbance) []plant.Disturbance {
	if disturbances != nil && m.Disturbances != nil {
		return m.Disturbances
	}
	return disturbances
}

// fewestRows returns how many rows a run needs before its first.
func (m *Member) fewestRows() int {
	if m.Wiring != nil {
		return m.Layout.MaxLag() + 1
	}
	return m.Layout.MaxLag()
}

// usualRows returns how many rows start a run well, if outputs come so many rows apart. A state shows in them only
// through noise.
func (m *Member) usualRows(spacing int) int {
	const least, perState = 20, 4
	if m.Wiring != nil {
		values := perState * m.Wiring.States()
		return m.Layout.MaxLag() + max(least, values, min(spacing*values, startRows))
	}
	return m.Layout.MaxLag()
}

// check checks what was learnt, whether it comes from a file or from an approximation.
func (m *Member) check(outputs []Column) error {
	if m.Wiring != nil {
		if err := m.Wiring.Check(m.Layout, len(m.Processes)); err != nil {
			return err
		}
	} else if len(m.Processes) != m.Layout.Outputs {
		return fmt.Errorf("the wrong shape: %d posteriors for %d outputs", len(m.Processes), m.Layout.Outputs)
	}
	if m.Disturbances != nil && len(m.Disturbances) != len(outputs) {
		return fmt.Errorf("the wrong shape: %d disturbances for %d outputs", len(m.Disturbances), len(outputs))
	}
	for _, d := range m.Disturbances {
		if err := d.Check(); err != nil {
			return err
		}
	}
	params := len(m.Kernel.Expr(m.dim()).Hypers())
	for i, p := range m.Processes {
		name := fmt.Sprintf("curve %d", i+1)
		if m.Wiring == nil {
			name = fmt.Sprintf("%q", outputs[i].Name)
		}
		if err := checkPosterior(p.Posterior, params, m.dim(), m.Wiring == nil); err != nil {
			return fmt.Errorf("the posterior of %s %w", name, err)
		}
		if objective := p.Objective + m.Training.Objective; math.IsNaN(objective) || math.IsInf(objective, 0) {
			return fmt.Errorf("the objective of %s is %g", name, objective)
		}
	}
	return m.checkMeans()
}

func checkPosterior(p sdk.Posterior, params, dim int, hasNoise bool) error {
	n := len(p.Mean)
	shaped := len(p.Params) == params && hasShape(p.Inducing, n, dim) && hasShape(p.Root, n, n)
	if n == 0 || n > MaxInducing || !shaped {
		return fmt.Errorf(
			"has the wrong shape: %d of %d parameters, a mean of %d, %d × %d inducing inputs and a %d × %d root",
			len(p.Params), params, n, p.Inducing.Rows, p.Inducing.Cols, p.Root.Rows, p.Root.Cols,
		)
	}
	for _, values := range [][]float64{p.Params, p.Mean, p.Inducing.Data, p.Root.Data, {p.Noise, p.Jitter}} {
		if !vec.Finite(values) {
			return errors.New("holds NaN or infinity")
		}
	}
	if hasNoise && p.Noise <= 0 || p.Jitter < 0 {
		return fmt.Errorf("has noise variance %g and jitter %g", p.Noise, p.Jitter)
	}
	return nil
}

func hasShape(m linalg.Matrix, rows, cols int) bool {
	return m.Rows == rows && m.Cols == cols && m.Stride >= cols && len(m.Data) >= (rows-1)*m.Stride+cols
}
