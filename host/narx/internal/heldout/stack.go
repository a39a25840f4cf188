package heldout

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/host/narx/internal/priors"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/plant"
)

// Misses are the errors of a model's forecasts of the held-out rows: (outputs × leads) × rows, with NaN for none.
type Misses struct{ linalg.Matrix }

// Misses returns the errors at leads of 1, 4, 16… steps, up to the longest or the length of a run. Each output's
// free-run errors get a disturbance, whose filter foretells what it can. So no model is blamed for a load that wanders.
func (t Tally) Misses(longest int) Misses {
	const ratio = 4
	var all [][]float64
	for output := range t[0].Errors.Rows {
		runs := t.runs(output)
		d, steps := plant.FitDisturbance(runs), 0
		for _, run := range runs {
			steps = max(steps, len(run))
		}
		for lead := 1; lead <= longest && lead < ratio*steps; lead *= ratio {
			misses := slices.Concat(runs...)
			rest := misses
			for _, run := range runs {
				d.Misses(rest[:len(run)], run, lead)
				rest = rest[len(run):]
			}
			all = append(all, misses)
		}
	}
	return Misses{linalg.FromRows(all)}
}

// Predictions returns the errors of a tally of predictions, which have one lead.
func (t Tally) Predictions() Misses {
	var all [][]float64
	for output := range t[0].Errors.Rows {
		all = append(all, slices.Concat(t.runs(output)...))
	}
	return Misses{linalg.FromRows(all)}
}

// Score returns the mean negative log density of the forecasts, less a constant. Each is normal, with the spread of
// its output and lead.
func (m Misses) Score() float64 { return newSample([]Misses{m}).score([]float64{1}) }

// Stack returns the weights with which some models' forecasts together score best. Most are 0, and the others are
// hundredths that sum to 1.
//
// On a short record the best model on these rows is largely chance. So the weights are found again for many
// random weightings of blocks of the rows, and averaged.
func Stack(models []Misses, key sdk.Key) []float64 {
	all, weights, random := newSample(models), make([]float64, len(models)), key.Rand()
	for range priors.Resamples {
		resample := slices.Clone(all)
		for b := range resample {
			resample[b].weight *= random.ExpFloat64()
		}
		floats.AddScaled(weights, 1.0/priors.Resamples, resample.best(len(models)))
	}
	return rounded(weights)
}

// rounded keeps the heaviest few of some weights, in hundredths.
func rounded(weights []float64) []float64 {
	order := make([]int, len(weights))
	floats.Argsort(slices.Clone(weights), order)
	slices.Reverse(order)
	for rank, i := range order[1:] {
		if rank+1 >= priors.MostMembers || weights[i] < priors.LeastWeight {
			weights[i] = 0
		}
	}
	total, left := floats.Sum(weights), 100.0
	for _, i := range order[1:] {
		hundredths := math.Floor(100 * weights[i] / total)
		weights[i], left = hundredths/100, left-hundredths
	}
	weights[order[0]] = left / 100
	return weights
}

// sample is the held-out rows, in blocks.
type sample []block

type block struct {
	products []linalg.Matrix // by output and lead, the mean products of the models' errors
	weight   float64
}

func newSample(models []Misses) (s sample) {
	columns := models[0].Cols
	for part := range priors.Blocks {
		from, to := part*columns/priors.Blocks, (part+1)*columns/priors.Blocks
		b := block{}
		for series := range models[0].Rows {
			errors, rows := linalg.New(to-from, len(models)), 0
			for t := from; t < to; t++ {
				for i, m := range models {
					errors.Set(rows, i, m.At(series, t))
				}
				if vec.Finite(errors.Row(rows)) {
					rows++
				}
			}
			errors = errors.RowRange(0, rows)
			products := linalg.New(len(models), len(models))
			linalg.Gemm(linalg.Trans, linalg.NoTrans, 1/float64(max(rows, 1)), errors, errors, 0, products)
			b.products, b.weight = append(b.products, products), b.weight+float64(rows)
		}
		s = append(s, b)
	}
	return s
}

// best starts from the best of so many models, and moves weight to one at a time for as long as that helps.
func (s sample) best(models int) []float64 {
	const steps, finest = 20, 6
	best, least := make([]float64, models), math.Inf(1)
	for step := range steps {
		from, share := best, 1/float64(min(step+1, finest))
		for i := range models {
			weights := floats.ScaleTo(make([]float64, models), 1-share, from)
			weights[i] += share
			if score := s.score(weights); score < least {
				best, least = weights, score
			}
		}
		if step >= finest && slices.Equal(best, from) {
			break
		}
	}
	return best
}

// score returns the mean logarithm of the spreads. Each averages the blocks' roots, so that one block that must
// extrapolate does not decide alone.
func (s sample) score(weights []float64) (score float64) {
	for series := range s[0].products {
		sum, total := math.SmallestNonzeroFloat64, math.SmallestNonzeroFloat64
		for _, b := range s {
			var square float64
			for i, w := range weights {
				if w > 0 {
					square += w * floats.Dot(b.products[series].Row(i), weights)
				}
			}
			sum, total = sum+b.weight*math.Sqrt(max(square, 0)), total+b.weight
		}
		score += (math.Log(sum) - math.Log(total)) / float64(len(s[0].products))
	}
	return score
}
