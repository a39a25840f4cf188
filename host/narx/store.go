package narx

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/gpx/gpx/host/internal/lags"
	"github.com/gpx/gpx/host/internal/store"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/table"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// Family is the kind of model that this package fits.
var Family = model.Family{Kind: kind, Decode: decode}

const kind = "narx"

// stored is the manifest: the model, and the parts of each posterior that are not arrays.
type stored struct {
	Model
	Posteriors []storedPosterior `json:"posteriors"`
}

// readingOf returns how the training file was read. A manifest of release 0.1.0 has two of those
// settings at its top, and of the time column only the name of the clock.
func readingOf(r *store.Reader, next *table.Clock) (model.Reading, error) {
	top, err := store.Decode[struct {
		Reading *model.Reading `json:"reading"`
		Missing []string       `json:"missing"`
		Unnamed int            `json:"unnamed_columns"`
	}](r)
	if top.Reading != nil {
		return *top.Reading, err
	}
	reading := model.Reading{Missing: top.Missing, Unnamed: top.Unnamed}
	if next != nil {
		reading.Time, reading.Zone = []string{next.Name}, next.Zone
	}
	return reading, err
}

type storedPosterior struct {
	Params []float64 `json:"parameters"`
	Jitter float64   `json:"jitter"`
	Noise  float64   `json:"noise_variance"`
}

// Save writes the model file, whole or not at all.
func (m *Model) Save(path string) error { return model.Save(path, m) }

// Encode implements [model.Model].
func (m *Model) Encode(w io.Writer) error {
	manifest := stored{Model: *m}
	arrays := []store.Entry{store.Matrix("tail", m.Tail), store.Vector("fingerprints", m.Fingerprints)}
	for o, p := range m.Posteriors() {
		manifest.Posteriors = append(manifest.Posteriors, storedPosterior{p.Params, p.Jitter, p.Noise})
		arrays = append(arrays, store.Matrix(arrayName("inducing", o), p.Inducing),
			store.Vector(arrayName("q_mean", o), p.Mean), store.Matrix(arrayName("q_root", o), p.Root))
	}
	return store.Encode(w, kind, manifest, arrays...)
}

func arrayName(name string, output int) string { return fmt.Sprintf("%s_%d", name, output) }

// Open reads and checks a file that holds a model of a plant.
func Open(path string) (*Model, error) {
	m, err := model.Open(path, Family)
	plant, _ := m.(*Model)
	return plant, err
}

func decode(r *store.Reader) (model.Model, error) {
	manifest, err := store.Decode[stored](r)
	if err != nil {
		return nil, err
	}
	m := &manifest.Model
	if len(manifest.Posteriors) != len(m.Outputs) {
		return nil, r.Damaged(errors.New("its outputs and posteriors differ in number"))
	}
	if m.Reading, err = readingOf(r, m.Next); err != nil {
		return nil, err
	}
	if m.Tail, err = r.Matrix("tail"); err != nil {
		return nil, err
	}
	if m.Fingerprints, err = r.Vector("fingerprints"); err != nil {
		return nil, err
	}
	for o, s := range manifest.Posteriors {
		p := &m.Outputs[o].Posterior
		p.Params, p.Jitter, p.Noise = s.Params, s.Jitter, s.Noise
		if p.Inducing, err = r.Matrix(arrayName("inducing", o)); err != nil {
			return nil, err
		}
		if p.Mean, err = r.Vector(arrayName("q_mean", o)); err != nil {
			return nil, err
		}
		if p.Root, err = r.Matrix(arrayName("q_root", o)); err != nil {
			return nil, err
		}
	}
	for _, check := range []func() error{m.checkColumns, m.checkKernel, m.checkOutputs, m.checkExtras} {
		if err := check(); err != nil {
			return nil, r.Damaged(err)
		}
	}
	return m, nil
}

func (m *Model) checkColumns() error {
	if err := lags.Check(m.Layout); err != nil {
		return err
	}
	if len(m.Columns) != m.Layout.Inputs+m.Layout.Outputs || m.Tail.Rows != m.Layout.MaxLag() || m.Tail.Cols != len(m.Columns) {
		return errors.New("its columns do not match its lags")
	}
	if slices.ContainsFunc(m.Columns, func(c Column) bool { return c.Scale <= 0 || c.Variance < 0 || c.Min > c.Max }) {
		return errors.New("a column has an impossible scale or range")
	}
	return nil
}

func (m *Model) checkKernel() error { return m.Kernel.Validate(m.Layout.Dim()) }

// checkOutputs checks the posteriors, whether they come from a file or from an approximation.
func (m *Model) checkOutputs() error {
	if len(m.Outputs) != m.Layout.Outputs {
		return fmt.Errorf("the wrong shape: %d posteriors for %d outputs", len(m.Outputs), m.Layout.Outputs)
	}
	params := len(m.Kernel.Expr(m.Layout.Dim()).Hypers())
	for o, out := range m.Outputs {
		if err := checkPosterior(out.Posterior, params, m.Layout.Dim()); err != nil {
			return fmt.Errorf("the posterior of %q %w", m.outputColumn(o).Name, err)
		}
		if math.IsNaN(out.Objective) || math.IsInf(out.Objective, 0) {
			return fmt.Errorf("the objective of %q is %g", m.outputColumn(o).Name, out.Objective)
		}
	}
	return nil
}

func checkPosterior(p sdk.Posterior, params, dim int) error {
	n := len(p.Mean)
	if n == 0 || n > MaxInducing || len(p.Params) != params || !hasShape(p.Inducing, n, dim) || !hasShape(p.Root, n, n) {
		return fmt.Errorf("has the wrong shape: %d of %d parameters, a mean of %d, %d × %d inducing inputs and a %d × %d root",
			len(p.Params), params, n, p.Inducing.Rows, p.Inducing.Cols, p.Root.Rows, p.Root.Cols)
	}
	for _, values := range [][]float64{p.Params, p.Mean, p.Inducing.Data, p.Root.Data, {p.Noise, p.Jitter}} {
		if !vec.Finite(values) {
			return errors.New("holds NaN or infinity")
		}
	}
	if p.Noise <= 0 || p.Jitter < 0 {
		return fmt.Errorf("has noise variance %g and jitter %g", p.Noise, p.Jitter)
	}
	return nil
}

func hasShape(m linalg.Matrix, rows, cols int) bool {
	return m.Rows == rows && m.Cols == cols && m.Stride >= cols && len(m.Data) >= (rows-1)*m.Stride+cols
}

func (m *Model) checkExtras() error {
	if slices.ContainsFunc(m.Outputs, func(o Output) bool { return len(o.Probes) != len(m.Kernel.Terms) }) {
		return errors.New("its probes do not match its kernel")
	}
	if c := m.Calibration; c != nil && (len(c.Factors) != len(m.Outputs) || slices.Min(c.Factors) <= 0 || c.Feedback != model.Latent && c.Feedback != model.Noisy) {
		return errors.New("its calibration is impossible")
	}
	if m.Next != nil {
		if err := m.Next.Validate(); err != nil {
			return err
		}
	}
	if l := m.Linear; l != nil {
		if l.Layout.Inputs != m.Layout.Inputs || l.Layout.Outputs != m.Layout.Outputs {
			return errors.New("its linear baseline has other columns")
		}
		return l.Validate()
	}
	return nil
}
