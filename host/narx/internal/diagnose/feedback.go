package diagnose

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// Under feedback the input reacts to the output's noise. A free run is then best fitted by the inverse of the
// controller, and only the errors of prediction lead to the plant.

// Kind says how an input depends on the outputs.
type Kind int

// The kinds of input.
const (
	Open       Kind = iota // no dependence was found
	Controlled             // it reacts to the outputs, and has moves of its own too
	Switched               // it goes on and off as an output passes some levels, or between manual and automatic
	Determined             // it is a function of the outputs, so the log cannot tell plant from controller
)

const (
	mostLags, fewestLags = 10, 3
	mostRegressors       = 120 // unless the fewest lags give more
	rowsPerUnknown       = 8
	// A reaction counts if chance would give it less often than this, and it explains at least this share of
	// what the input's own past leaves.
	chance, leastShare = 1e-4, 0.03
)

// Test returns the kind of each input. A segment is a gap-free matrix of standardised values, with the
// inputs first and then the outputs. Too few rows give Open.
func Test(segments []linalg.Matrix, inputs int) []Kind {
	const mixed = 0.85 // of the rows, at most, are in automatic
	kinds := make([]Kind, inputs)
	whole, enough := newLog(segments, inputs)
	if !enough {
		return kinds
	}
	surprises := whole.surprises()
	for i := range kinds {
		if kinds[i] = whole.kind(i, surprises); kinds[i] == Determined {
			continue
		}
		// A loop may have been in manual for part of the time. Those rows tell plant from controller.
		part, enough := newLog(automatic(segments, i), inputs)
		if enough && float64(part.rows()) < mixed*float64(whole.rows()) && part.kind(i, part.surprises()) != Open {
			kinds[i] = Switched
		}
	}
	return kinds
}

func newLog(segments []linalg.Matrix, inputs int) (l log, enough bool) {
	if len(segments) == 0 {
		return l, false
	}
	l = log{segments: segments, inputs: inputs, columns: segments[0].Cols}
	l.lags = min(max(mostRegressors/l.columns, fewestLags), mostLags)
	for l.lags >= fewestLags && l.rows() < rowsPerUnknown*l.columns*l.lags {
		l.lags--
	}
	return l, l.lags >= fewestLags
}

// automatic returns the stretches in which an input never stays the same for long.
func automatic(segments []linalg.Matrix, input int) (stretches []linalg.Matrix) {
	const held, shortest = 5, 50
	for _, s := range segments {
		from := 0
		for first, t := 0, 1; t <= s.Rows; t++ { // first is where the latest value began
			if t < s.Rows && s.At(t, input) == s.At(first, input) {
				continue
			}
			if t-first >= held || t == s.Rows {
				if first-from >= shortest {
					stretches = append(stretches, s.RowRange(from, first))
				}
				from = t
			}
			first = t
		}
	}
	return stretches
}

// pastInputs returns the lags of all inputs or, if those are too many, of one.
func (l log) pastInputs(input int) linalg.Matrix {
	if l.inputs*l.lags > mostRegressors {
		return l.window(input, input+1, 1, l.lags)
	}
	return l.window(0, l.inputs, 1, l.lags)
}

func (l log) kind(input int, surprises linalg.Matrix) Kind {
	u, pastInputs := l.window(input, input+1, 0, 0).Data, l.pastInputs(input)
	// A sum of sinusoids follows from its own past, and then so does everything that it drives.
	own := residual(pastInputs, u)
	if vec.Dot(own, own) < 1e-9*float64(len(u)) {
		return Open
	}
	moves, atOnce := repeats(u) < 0.5, Open
	if moves {
		atOnce = l.reactsAtOnce(input, u)
	}
	switch {
	case moves && l.followsLaw(input, u, vec.Dot(own, own)) || atOnce == Determined:
		return Determined
	case !moves && l.switchesAtLevels(input):
		return Switched
	case reacts(u, pastInputs, surprises) && !l.onlyEchoes(input, vec.Dot(own, own)/float64(len(u)), surprises),
		moves && (l.lawless(input) < exactLaw || reactsBetweenSteps(u, pastInputs, surprises)):
		return Controlled
	}
	return atOnce
}

// log is the rows that have 2·lags before them in their segment.
type log struct {
	segments              []linalg.Matrix
	inputs, columns, lags int
}

func (l log) rows() (rows int) {
	for _, s := range l.segments {
		rows += max(s.Rows-2*l.lags, 0)
	}
	return rows
}

// window returns, for each row, some columns at the lags from first to last.
func (l log) window(from, to, first, last int) linalg.Matrix {
	var layout sdk.Layout
	for lag := first; lag <= last; lag++ {
		for column := from; column < to; column++ {
			layout.Regressors = append(layout.Regressors, sdk.Regressor{Column: column, Lag: lag})
		}
	}
	x, i := linalg.New(l.rows(), layout.Dim()), 0
	for _, s := range l.segments {
		for t := 2 * l.lags; t < s.Rows; t, i = t+1, i+1 {
			layout.Fill(x.Row(i), s, t)
		}
	}
	return x
}

// surprises returns, for each row, the latest errors with which a linear model predicted the outputs. The
// outputs themselves would also stand for inputs of long ago, which foretell a periodic input.
func (l log) surprises() linalg.Matrix {
	const latest = 3
	outputs := l.columns - l.inputs
	all := linalg.New(latest*outputs, l.rows())
	for back := 1; back <= latest; back++ {
		known := beside(l.window(0, l.inputs, back, back), l.window(0, l.columns, back+1, back+l.lags))
		for o := range outputs {
			copy(all.Row((back-1)*outputs+o), residual(known, l.window(l.inputs+o, l.inputs+o+1, back, back).Data))
		}
	}
	return all.Transposed()
}

// onlyEchoes reports whether an input's distant past takes away most of the mean square that its latest lags leave,
// and all of its reaction. A signal with a sharp band edge is so: the outputs foretell it only as echoes of that past.
func (l log) onlyEchoes(input int, unexplained float64, surprises linalg.Matrix) bool {
	const further, most = 5, 0.5
	long := l
	if long.lags *= further; long.rows() < rowsPerUnknown*2*long.lags {
		return false
	}
	u, past := long.window(input, input+1, 0, 0).Data, long.window(input, input+1, 1, 2*long.lags)
	if e := residual(past, u); vec.Dot(e, e) > (1-most)*unexplained*float64(len(e)) {
		return false
	}
	var rows []int // those of the long log, among this one's
	first := 0
	for _, s := range l.segments {
		for t := 2 * long.lags; t < s.Rows; t++ {
			rows = append(rows, first+t-2*l.lags)
		}
		first += max(s.Rows-2*l.lags, 0)
	}
	return !reacts(u, past, pick(surprises, rows))
}

// reacts tests whether extra regressors predict u beyond the known ones. The score test allows each row a
// variance of its own, since an input that moves in steps has very unequal ones.
func reacts(u []float64, known, extra linalg.Matrix) bool {
	e, columns := residual(known, u), extra.Transposed()
	for j := range columns.Rows {
		copy(columns.Row(j), residual(known, columns.Row(j)))
	}
	left := residual(columns.Transposed(), e)
	if vec.Dot(left, left) > (1-leastShare)*vec.Dot(e, e) {
		return false
	}
	for j := range columns.Rows {
		vec.Mul(columns.Row(j), columns.Row(j), e)
	}
	ones := slices.Repeat([]float64{1}, len(u))
	_, left = solve(columns.Transposed(), ones)
	return distuv.ChiSquared{K: float64(extra.Cols)}.Survival(float64(len(u))-vec.Dot(left, left)) < chance
}

// ordinary lists the rows whose error is within five robust standard deviations.
func ordinary(errors []float64) []int { return within(errors, 0.5, 5*1.4826) }

// smallest lists the share of the rows that has the smallest errors.
func smallest(errors []float64, share float64) []int { return within(errors, share, 1) }

// within lists the rows whose error is at most a multiple of a quantile of the errors' sizes.
func within(errors []float64, quantile, multiple float64) (rows []int) {
	sizes := make([]float64, len(errors))
	for i, e := range errors {
		sizes[i] = math.Abs(e)
	}
	slices.Sort(sizes)
	for i, e := range errors {
		if math.Abs(e) <= multiple*sizes[int(quantile*float64(len(sizes)))] {
			rows = append(rows, i)
		}
	}
	return rows
}

// repeats returns the share of the values that equal the one before.
func repeats(values []float64) (share float64) {
	for t := 1; t < len(values); t++ {
		if values[t] == values[t-1] {
			share += 1 / float64(len(values))
		}
	}
	return share
}
