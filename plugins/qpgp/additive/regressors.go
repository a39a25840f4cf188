package additive

import (
	"cmp"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/sdk/linalg/vec"
)

// longHarmonics is how many harmonics a cycle has that outlasts the memory.
const longHarmonics = 20

// role says where a block's prior variance comes from.
type role int

const (
	vague  role = iota // far above the data's variance
	slope              // a parameter of the covariance
	learnt             // the evidence, which can shrink the block to nothing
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

// blocks returns the regressors at the given points of the data. The lines come last.
func (s *Structure) blocks(d Data, points []int) []block {
	column := func(at func(point int) float64) []float64 {
		values := make([]float64, len(points))
		for i, point := range points {
			values[i] = at(point)
		}
		return values
	}
	times := column(func(point int) float64 { return float64(d.Start+point) - float64(s.Rows-1)/2 })
	blocks := []block{
		constantBlock: {level, vague, [][]float64{slices.Repeat([]float64{1}, len(points))}},
		slopeBlock:    {level, slope, [][]float64{times}},
	}
	for _, at := range s.Breaks { // Each is 0 from its break on, so that the constant is the present level.
		blocks = append(blocks, block{level, vague, [][]float64{column(func(point int) float64 { return indicator(d.Start+point < at) })}})
	}
	for _, period := range s.LongPeriods {
		b := block{cycleName(period), learnt, nil}
		for k := 1.0; k <= longHarmonics; k++ {
			b.columns = append(b.columns, sinusoids(times, period/k, math.Pow(k, -1.5))...)
		}
		blocks = append(blocks, b)
	}
	if s.MonthDays {
		blocks = append(blocks, block{monthDays, learnt, dayColumns(d, points)})
	}
	groups := map[string]int{}
	for j, r := range d.Regressors {
		if s.Spreads[j] == 0 && r.Group == "" {
			continue
		}
		values := column(func(point int) float64 {
			if math.IsNaN(r.Values[point]) {
				return 0
			}
			return (r.Values[point] - s.Centres[j]) / s.Spreads[j]
		})
		// A group has an effect in common, from which each of its regressors departs.
		if at, known := groups[r.Group]; known {
			vec.Add(blocks[at].columns[0], blocks[at].columns[0], values)
			blocks[at+1].columns = append(blocks[at+1].columns, values)
			continue
		} else if r.Group != "" {
			groups[r.Group] = len(blocks)
			blocks = append(blocks, block{r.Group, learnt, [][]float64{slices.Clone(values)}})
		}
		blocks = append(blocks, block{cmp.Or(r.Group, "effect_"+r.Name), learnt, [][]float64{values}})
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
	const last = 30
	columns := make([][]float64, last+1)
	for day := range columns {
		columns[day] = make([]float64, len(points))
	}
	for i, point := range points {
		date := time.Unix(int64(d.Times[point]+d.Offsets[point]), 0).UTC()
		if date.AddDate(0, 0, 1).Day() == 1 {
			columns[last][i] = 1
		} else {
			columns[date.Day()-1][i] = 1
		}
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
