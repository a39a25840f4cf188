// Package priormean evaluates the mean function of a model at scaled regressors, be it a formula or a plugin.
// It alone converts between scaled units and the data's.
package priormean

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// Evaluator is one worker's connection to a mean function. It is not safe for concurrent use.
// A nil one is that of an output without any: it adds nothing.
type Evaluator struct {
	sdk.PriorMean
	formula   expression
	plugin    *kernel.Evaluator // where there is no formula
	params    []float64
	variables linalg.Matrix // rows × variables, in the data's units
	values    []float64
}

// Check refuses a mean function that does not fit a layout.
func Check(m sdk.PriorMean, l sdk.Layout) (err error) {
	info, n := m.Term.Info, len(m.Term.Columns)
	outside := func(column int) bool { return column < 0 || column >= l.Dim() }
	placed := m.Output >= 0 && m.Output < l.Outputs && n > 0 && !slices.ContainsFunc(m.Term.Columns, outside)
	shaped := len(info.Variables) == n && len(m.Offsets) == n+1 && len(m.Scales) == n+1
	if !placed || !shaped || len(m.Params) != len(info.Parameters) {
		return errors.New("a mean function refers to an output, regressors or parameters that the model lacks")
	}
	if len(m.Formula) > 0 {
		_, err = compile(m.Formula, n, len(m.Params))
	}
	return err
}

// Open connects to the one among some mean functions that belongs to an output, and binds its parameters' values.
// It returns nil if there is none.
func Open(ctx context.Context, means []sdk.PriorMean, output int) (_ *Evaluator, err error) {
	i := slices.IndexFunc(means, func(m sdk.PriorMean) bool { return m.Output == output })
	if i < 0 {
		return nil, nil
	}
	e := &Evaluator{PriorMean: means[i]}
	term, dim := e.Term, len(e.Term.Columns)
	if len(e.Formula) > 0 {
		e.formula, err = compile(e.Formula, dim, len(e.Params))
	} else {
		term.Columns = make([]int, dim) // It is sent the variables alone.
		for j := range dim {
			term.Columns[j] = j
		}
		e.plugin, err = kernel.Open(ctx, sdk.KernelExpr{Dim: dim, Terms: []sdk.Term{term}, Products: [][]int{{0}}})
	}
	values := make([]float64, len(e.Params))
	for j, h := range e.Params {
		values[j] = h.Value
	}
	if err == nil {
		err = e.Bind(values)
	}
	if err != nil {
		e.Close()
		return nil, err
	}
	return e, nil
}

// Close releases the connection.
func (e *Evaluator) Close() {
	if e != nil && e.plugin != nil {
		e.plugin.Close()
	}
}

// Bind sets the parameters for the calls that follow.
func (e *Evaluator) Bind(params []float64) error {
	if e.params = append(e.params[:0], params...); e.plugin != nil {
		return e.plugin.Bind(params)
	}
	return nil
}

// Add adds to dst the scaled mean at each row of scaled regressors. It may be NaN or infinite.
func (e *Evaluator) Add(dst []float64, x linalg.Matrix) error {
	if e == nil || x.Rows == 0 {
		return nil
	}
	n := len(e.Term.Columns)
	e.variables.Resize(x.Rows, n)
	e.values = e.values[:0]
	for i := range x.Rows {
		row := e.variables.Row(i)
		for j, column := range e.Term.Columns {
			// Rounding in the scaling must not carry a measured 0 below it, where a root has no value.
			if row[j] = e.Offsets[j] + e.Scales[j]*x.At(i, column); math.Abs(row[j]) <= 1e-15*math.Abs(e.Offsets[j]) {
				row[j] = 0
			}
		}
		if e.formula != nil {
			e.values = append(e.values, e.formula(row, e.params))
		}
	}
	if e.plugin != nil {
		values, err := e.plugin.RawDiagonal(e.variables)
		if err != nil {
			return err
		}
		e.values = append(e.values, values...)
	}
	for i, v := range e.values {
		dst[i] += (v - e.Offsets[n]) / e.Scales[n]
	}
	return nil
}

// AddFinite is Add with an error that wraps [kernel.ErrNotFinite], and names the point, where there is no value.
func (e *Evaluator) AddFinite(dst []float64, x linalg.Matrix) error {
	if err := e.Add(dst, x); err != nil || e == nil || x.Rows == 0 || vec.Finite(e.values) {
		return err
	}
	var at []string
	row := slices.IndexFunc(e.values, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) })
	for j, v := range e.variables.Row(row) {
		at = append(at, fmt.Sprintf("%s = %.6g", e.Term.Info.Variables[j], v))
	}
	for j, v := range e.params {
		at = append(at, fmt.Sprintf("%s = %.6g", e.Term.Info.Parameters[j].Name, v))
	}
	return fmt.Errorf("the mean function %w at %s; give it a value there, as sqrt(max(x, 0)) has for any x",
		kernel.ErrNotFinite, strings.Join(at, ", "))
}

// AddSlopes adds to each row of dst the gradient by the scaled regressors, from central differences.
func (e *Evaluator) AddSlopes(dst, x linalg.Matrix) error {
	const step = 1e-6
	if e == nil {
		return nil
	}
	for _, column := range slices.Compact(slices.Sorted(slices.Values(e.Term.Columns))) {
		for _, move := range []float64{step, -step} {
			moved, values := x.Clone(), make([]float64, x.Rows)
			for i := range x.Rows {
				moved.Row(i)[column] += move
			}
			if err := e.Add(values, moved); err != nil {
				return err
			}
			for i, v := range values {
				dst.Row(i)[column] += v / (2 * move)
			}
		}
	}
	return nil
}

// Pool holds an evaluator for each worker, or for each output.
type Pool []*Evaluator

// OpenPool opens one output's mean function for each worker.
func OpenPool(ctx context.Context, means []sdk.PriorMean, output, workers int) (Pool, error) {
	return openEach(ctx, means, workers, func(int) int { return output })
}

// OpenOutputs opens the mean function of each output.
func OpenOutputs(ctx context.Context, means []sdk.PriorMean, outputs int) (Pool, error) {
	return openEach(ctx, means, outputs, func(i int) int { return i })
}

func openEach(ctx context.Context, means []sdk.PriorMean, n int, output func(i int) int) (_ Pool, err error) {
	pool := make(Pool, n)
	for i := range pool {
		if pool[i], err = Open(ctx, means, output(i)); err != nil {
			pool.Close()
			return nil, err
		}
	}
	return pool, nil
}

// Close closes every evaluator.
func (p Pool) Close() {
	for _, e := range p {
		e.Close()
	}
}
