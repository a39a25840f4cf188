package diagnose

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

const (
	// An input is determined if a control law leaves less than this share of what the input's own past leaves.
	// Rounding in the log excuses more, up to the second share, if the law has integral action: a plant that
	// answers at once can pass for any other.
	lawResidual, roundedResidual = 1e-3, 0.2
	// Between steps of a setpoint, a law is exact if it leaves less than the first share, and tight up to the second.
	exactLaw, looseLaw = 1e-3, 0.25
	partly, mostly     = 0.45, 0.9 // correlations within the row
	lawOrder           = 2         // the lags of a PID law
)

// followsLaw reports whether a PID law gives an input nearly exactly. unexplained is the sum of squares that
// the inputs' past leaves.
func (l log) followsLaw(input int, u []float64, unexplained float64) bool {
	const order = lawOrder
	own, ownRounding := l.window(input, input+1, 1, order), l.rounding(input)
	// law fits the input by its own lags and some of the outputs', whose rounding has this variance.
	law := func(outputs linalg.Matrix, rounding float64) (weights []float64, exact bool) {
		weights, e := withIntercept(beside(own, outputs), u)
		first, rest := weights[:order], weights[order:len(weights)-1]
		excused := 2 * float64(len(u)) * (ownRounding*(1+vec.Dot(first, first)) + rounding*vec.Dot(rest, rest))
		if math.Abs(1-vec.Sum(first)) > 0.03 {
			excused = 0
		}
		return weights, vec.Dot(e, e) < min(lawResidual*unexplained+excused, roundedResidual*unexplained)
	}
	var roundings []float64
	for o := l.inputs; o < l.columns; o++ {
		roundings = append(roundings, l.rounding(o))
	}
	if _, exact := law(l.window(l.inputs, l.columns, 1, order+1), slices.Min(roundings)); exact {
		return true
	}
	// A law that reads the same row could also be a noiseless plant that answers at once, read backwards.
	// That is the likelier reading if the input is white, or if the plant's answer would go on growing.
	if unexplained > 0.9*vec.Dot(u, u) {
		return false
	}
	for o := l.inputs; o < l.columns; o++ {
		weights, exact := law(l.window(o, o+1, 0, order), roundings[o-l.inputs])
		instant, lasting, settling := weights[order], vec.Sum(weights[order:2*order+1]), 1-vec.Sum(weights[:order])
		if exact && 2*math.Abs(lasting) >= math.Abs(instant*settling) {
			return true
		}
	}
	return false
}

// lawRegressors returns what a PID law reads: the input's own lags, and the outputs from the same row back.
func (l log) lawRegressors(input int) linalg.Matrix {
	return beside(l.window(input, input+1, 1, lawOrder), l.window(l.inputs, l.columns, 0, lawOrder))
}

// lawless returns the share that a PID law leaves, of what the inputs' past leaves of one. It counts all rows but
// a few, which may be steps of a setpoint.
func (l log) lawless(input int) float64 {
	const rounds, share = 8, 0.85 // Least trimmed squares: each round fits the rows that the last one fitted best.
	u, pastInputs := l.window(input, input+1, 0, 0).Data, l.pastInputs(input)
	law := l.lawRegressors(input)
	var rows []int
	var kept []float64
	e, recent := make([]float64, len(u)), l.window(input, input+1, 0, lawOrder)
	for t := range e { // The first round takes the calmest rows, since a step would pull the law towards itself.
		e[t] = slices.Max(recent.Row(t)) - slices.Min(recent.Row(t))
	}
	for round := range rounds {
		if rows = smallest(e, share); round == 0 {
			rows = smallest(e, share/2)
		}
		kept = pickValues(u, rows)
		weights, _ := withIntercept(pick(law, rows), kept)
		copy(e, u)
		linalg.Gemv(linalg.NoTrans, -1, law, weights[:law.Cols], 1, e)
		floats.AddConst(-weights[law.Cols], e)
	}
	e, own := residual(pick(law, rows), kept), residual(pick(pastInputs, rows), kept)
	unexplained := vec.Dot(own, own)
	if unexplained < 1e-9*float64(len(u)) {
		return 1
	}
	return vec.Dot(e, e) / unexplained
}

// reactsBetweenSteps looks for feedback in all rows but a few, since large steps of the setpoint can drown it.
func reactsBetweenSteps(u []float64, pastInputs, surprises linalg.Matrix) bool {
	rows := ordinary(residual(beside(pastInputs, surprises), u))
	return len(rows) < len(u) && reacts(pickValues(u, rows), pick(pastInputs, rows), pick(surprises, rows))
}

// reactsAtOnce looks for a controller that answers within the row, by a law that rounding or slow logging has blurred.
// A plant with a direct term has the same correlation, so the slow moves of an input that wanders must decide. A plant
// follows them as it does the quick ones. Under control the output stays put, or follows with the opposite sign.
func (l log) reactsAtOnce(input int, u []float64) Kind {
	const staysPut, follows = 0.3, 0.35 // the slow gain over the quick one; the correlation of slow moves
	if !wanders(u) {
		return Open
	}
	slow := blockMeans(u)
	past := beside(l.window(input, input+1, 1, l.lags), l.window(l.inputs, l.columns, 1, lawOrder+1))
	rows := ordinary(residual(past, u)) // without steps of the setpoint
	surprises := func(values []float64) []float64 {
		return residual(pick(past, rows), pickValues(values, rows))
	}
	own := surprises(u)
	for o := l.inputs; o < l.columns; o++ {
		y := l.window(o, o+1, 0, 0).Data
		quick, level := surprises(y), blockMeans(y)
		instant, lasting := stat.Correlation(own, quick, nil), stat.Correlation(slow, level, nil)
		switch {
		case math.Abs(instant) > mostly && math.Abs(lasting) < follows &&
			stat.StdDev(level, nil)*floats.Norm(own, 2) < staysPut*stat.StdDev(slow, nil)*floats.Norm(quick, 2):
			if l.jumps(input, u) {
				return Controlled
			}
			if ActsAtOnce(l.segments, l.inputs, input) { // It answers only to changes.
				return Open
			}
			return Determined
		case math.Abs(instant) > partly && math.Abs(lasting) > follows && instant*lasting < 0:
			return Controlled
		}
	}
	return Open
}

// jumps reports whether an input ever breaks its law by far, away from its limits, as it does at a step of the
// setpoint.
func (l log) jumps(input int, u []float64) bool {
	recent, low, high := l.window(input, input+1, 0, lawOrder), slices.Min(u), slices.Max(u)
	var free []int
	for t := range recent.Rows {
		if low < slices.Min(recent.Row(t)) && slices.Max(recent.Row(t)) < high {
			free = append(free, t)
		}
	}
	law := l.lawRegressors(input)
	return len(free) > law.Cols && len(ordinary(residual(pick(law, free), pickValues(u, free)))) < len(free)
}

// wanders reports whether slow moves make a fair share of some values' variance.
func wanders(values []float64) bool {
	const share = 0.15
	return stat.Variance(blockMeans(values), nil) > share*stat.Variance(values, nil)
}

// blockMeans returns the means of some twenty blocks of the values, each of 25 or more.
func blockMeans(values []float64) (means []float64) {
	const blocks, shortest, longest = 20, 25, 200
	length := min(max(len(values)/blocks, shortest), longest)
	for from := 0; from+length <= len(values); from += length {
		means = append(means, stat.Mean(values[from:from+length], nil))
	}
	return means
}

// rounding returns the variance of the error with which a column was logged, if it lies on a grid of many levels.
func (l log) rounding(column int) float64 {
	const fewestLevels = 12
	levels := slices.Compact(slices.Sorted(slices.Values(l.window(column, column+1, 0, 0).Data)))
	if len(levels) < fewestLevels {
		return 0
	}
	step := slices.Min(floats.SubTo(make([]float64, len(levels)-1), levels[1:], levels[:len(levels)-1]))
	return step * step / 12
}
