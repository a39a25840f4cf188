package sdk

import (
	"slices"

	"github.com/gpx/gpx/sdk/linalg"
)

// Layout says how regressors are read from a segment: a gap-free matrix with a row for each time
// step, whose columns are the inputs and then the outputs.
type Layout struct {
	Inputs     int         `json:"inputs"`
	Outputs    int         `json:"outputs"`
	Regressors []Regressor `json:"regressors"`
}

// Regressor is one column at one lag. Only inputs may have lag 0.
type Regressor struct {
	Column int `json:"column"`
	Lag    int `json:"lag"`
}

// NewLayout reads each input at lags nk … nk+nb−1, and each output at lags 1 … na.
func NewLayout(inputs, outputs, na, nb, nk int) Layout {
	l := Layout{Inputs: inputs, Outputs: outputs}
	for column := range inputs + outputs {
		first, count := nk, nb
		if column >= inputs {
			first, count = 1, na
		}
		for lag := first; lag < first+count; lag++ {
			l.Regressors = append(l.Regressors, Regressor{Column: column, Lag: lag})
		}
	}
	return l
}

// Dim returns the number of regressors.
func (l Layout) Dim() int { return len(l.Regressors) }

// MaxLag returns the number of leading rows of a segment that have no regressor.
func (l Layout) MaxLag() int {
	lag := 0
	for _, r := range l.Regressors {
		lag = max(lag, r.Lag)
	}
	return lag
}

// FeedsBack reports whether any regressor is an output.
func (l Layout) FeedsBack() bool {
	return slices.ContainsFunc(l.Regressors, func(r Regressor) bool { return r.Column >= l.Inputs })
}

// Rows counts the regressor rows in the segments.
func (l Layout) Rows(segments []linalg.Matrix) int {
	rows, lag := 0, l.MaxLag()
	for _, s := range segments {
		rows += max(s.Rows-lag, 0)
	}
	return rows
}

// Fill sets z to the regressor of row t of a segment.
func (l Layout) Fill(z []float64, segment linalg.Matrix, t int) {
	for j, r := range l.Regressors {
		z[j] = segment.At(t-r.Lag, r.Column)
	}
}

// Build returns all regressors (rows × dim) and their targets (outputs × rows).
func (l Layout) Build(segments []linalg.Matrix) (x, y linalg.Matrix) {
	rows := l.Rows(segments)
	x, y = linalg.New(rows, l.Dim()), linalg.New(l.Outputs, rows)
	i := 0
	for _, s := range segments {
		for t := l.MaxLag(); t < s.Rows; t++ {
			l.Fill(x.Row(i), s, t)
			for o := range l.Outputs {
				y.Set(o, i, s.At(t, l.Inputs+o))
			}
			i++
		}
	}
	return x, y
}
