package additive

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/plugins/qpgp/stationary"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// role says where a block's prior variance comes from.
type role int

const (
	vague  role = iota // far above the data's variance
	slope              // a parameter of the covariance
	learnt             // the evidence, which can shrink the block to nothing
	taught             // the siblings, which give its mean too
)

// block is regressors whose coefficients share a prior variance.
type block struct {
	component string
	role      role
	columns   [][]float64
}

// The first two blocks, each of one column.
const (
	constantBlock = iota
	slopeBlock
	trendBlocks
)

// blocks returns the regressors at the given points of the data, in the order that [trial.weighed] relies on.
func (s *Structure) blocks(d Data, points []int) []block {
	times := s.times(d, points)
	blocks := []block{
		constantBlock: {level, vague, [][]float64{slices.Repeat([]float64{1}, len(points))}},
		slopeBlock:    {level, slope, [][]float64{times}},
	}
	for _, t := range s.Terms {
		blocks = append(blocks, block{t.component(d), learnt, s.columns(t, d, points)})
	}
	if len(s.Shared.Seasons) > 0 {
		blocks = append(blocks, block{shared, taught, s.Shared.columns(d, points)})
	}
	for _, period := range s.LongPeriods {
		blocks = append(blocks, block{cycleName(period), learnt, harmonics(times, period, longHarmonics)})
	}
	if s.MonthDays {
		blocks = append(blocks, block{monthDays, learnt, dayColumns(d, points)})
	}
	groups := map[string]int{}
	for j, r := range d.Regressors {
		if s.Spreads[j] == 0 && r.Group == "" {
			continue
		}
		values := s.standardised(d, j, points)
		// A group has an effect in common, from which each of its regressors departs.
		if at, known := groups[r.Group]; known {
			vec.Add(blocks[at].columns[0], blocks[at].columns[0], values)
			blocks[at+1].columns = append(blocks[at+1].columns, values)
			continue
		} else if r.Group != "" {
			groups[r.Group] = len(blocks)
			blocks = append(blocks, block{r.Group, learnt, [][]float64{slices.Clone(values)}})
		}
		blocks = append(blocks, block{effectName(r), learnt, [][]float64{values}})
	}
	for _, period := range s.Lines { // The last two columns let the amplitude and the phase change steadily.
		columns := sinusoids(times, period, 1)
		for _, steady := range columns[:2] {
			changing := make([]float64, len(times))
			vec.Mul(changing, times, steady)
			vec.Scale(changing, 1/float64(s.Rows), changing)
			columns = append(columns, changing)
		}
		blocks = append(blocks, block{lines, learnt, columns})
	}
	return blocks
}

func column(points []int, at func(point int) float64) []float64 {
	values := make([]float64, len(points))
	for i, point := range points {
		values[i] = at(point)
	}
	return values
}

// times counts from the middle of the training rows.
func (s *Structure) times(d Data, points []int) []float64 {
	return column(points, func(point int) float64 { return float64(d.Start+point) - float64(s.Rows-1)/2 })
}

// standardised returns regressor j, with 0 in its gaps.
func (s *Structure) standardised(d Data, j int, points []int) []float64 {
	return column(points, func(point int) float64 {
		if v := d.Regressors[j].Values[point]; !math.IsNaN(v) {
			return (v - s.Centres[j]) / s.Spreads[j]
		}
		return 0
	})
}

// measured lists the regressors that vary, and are no marks of a group.
func (s *Structure) measured(d Data) (all []int) {
	for j, r := range d.Regressors {
		if r.Group == "" && s.Spreads[j] > 0 {
			all = append(all, j)
		}
	}
	return all
}

func effectName(r sdk.SeriesRegressor) string { return cmp.Or(r.Group, "effect_"+r.Name) }

// harmonics returns so many of a period, with amplitudes that fall as those of a rough pattern do.
func harmonics(times []float64, period, count float64) (columns [][]float64) {
	for k := 1.0; k <= count; k++ {
		columns = append(columns, sinusoids(times, period/k, math.Pow(k, -harmonicFall))...)
	}
	return columns
}

func indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// sinusoids returns a cosine and a sine.
func sinusoids(times []float64, period, amplitude float64) [][]float64 {
	cosine, sine := make([]float64, len(times)), make([]float64, len(times))
	for i, t := range times {
		cosine[i] = 2 * math.Pi * t / period
		sine[i] = cosine[i] - math.Pi/2
	}
	for _, wave := range [][]float64{cosine, sine} {
		vec.Cos(wave, wave)
		vec.Scale(wave, amplitude, wave)
	}
	return [][]float64{cosine, sine}
}

// dayColumns marks each day of the month up to the 30th, and the last day of any month.
func dayColumns(d Data, points []int) [][]float64 {
	columns := make([][]float64, lastDay+1)
	for day := range columns {
		columns[day] = make([]float64, len(points))
	}
	for i, point := range points {
		columns[dayOfMonth(d.date(point))][i] = 1
	}
	return columns
}

// standardise sets the centre and spread of each regressor. Those of a group keep their common unit.
func (s *Structure) standardise(d Data) {
	for _, r := range d.Regressors {
		centre, spread := 0.0, 1.0
		if r.Group == "" {
			values := observed(r.Values[:len(d.Values)])
			if spread = 0; len(values) > 0 && slices.Min(values) < slices.Max(values) {
				centre, spread = stat.PopMeanStdDev(values, nil)
			}
		}
		s.Centres, s.Spreads = append(s.Centres, centre), append(s.Spreads, spread)
	}
}

// flatten returns the columns of the blocks, each with its block's prior variance.
func flatten(blocks []block, priors []float64) (columns [][]float64, variances []float64) {
	for i, b := range blocks {
		columns = append(columns, b.columns...)
		variances = append(variances, slices.Repeat(priors[i:i+1], len(b.columns))...)
	}
	return columns, variances
}

// regression returns the member's, over the blocks from a slot on.
func (m *Member) regression(covariance []float64, blocks []block, first int) stationary.Regression {
	r := stationary.Regression{Covariance: covariance}
	for i, b := range blocks {
		if b.role == taught { // The power's expansion in the share has a part 1 − Power of the logarithm's second term.
			r.Means = append(make([]float64, len(r.Columns)), m.Strength, m.Strength*(1-m.Power))
		}
		for _, column := range b.columns {
			r.Columns, r.Priors = append(r.Columns, column[first:]), append(r.Priors, m.Priors[i])
		}
	}
	return r
}
