package heldout

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

const (
	mostMembers = 4
	// A lighter member is left out, and so are all others beside one that is this heavy.
	leastWeight, wholeWeight = 0.1, 0.85
	blocksWanted             = 24
	resamples, weightSteps   = 40, 20
)

// Weigh returns the weights with which some models' means best add up on the held-out rows. Each model's
// error counts as raised by its margin. Most weights are 0, and the others are hundredths that sum to 1.
//
// On a short record the best model on these rows is largely chance. So the weights are found again for many
// random weightings of blocks of the rows, and averaged.
func Weigh(tallies []Tally, margins []float64, key sdk.Key) []float64 {
	blocks, weights, random := blocksOf(tallies), make([]float64, len(tallies)), key.Rand()
	for range resamples {
		for i := range blocks {
			blocks[i].weight = blocks[i].rows * random.ExpFloat64()
		}
		floats.AddScaled(weights, 1.0/resamples, greedy(blocks, margins))
	}
	order := make([]int, len(weights))
	floats.Argsort(slices.Clone(weights), order)
	slices.Reverse(order)
	heaviest := weights[order[0]]
	for rank, i := range order[1:] {
		if rank+1 >= mostMembers || weights[i] < leastWeight || heaviest >= wholeWeight {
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

// block is some consecutive held-out rows.
type block struct {
	products     []linalg.Matrix // by output, the mean products of the models' errors
	rows, weight float64
}

func blocksOf(tallies []Tally) (blocks []block) {
	parts := 1 + (blocksWanted-1)/len(tallies[0])
	for k, fold := range tallies[0] {
		for part := range parts {
			from, to := part*fold.Errors.Cols/parts, (part+1)*fold.Errors.Cols/parts
			b := block{}
			for output := range fold.Errors.Rows {
				errors, rows := linalg.New(to-from, len(tallies)), 0
				for t := from; t < to; t++ {
					for i, tally := range tallies {
						errors.Set(rows, i, tally[k].Errors.At(output, t))
					}
					if vec.Finite(errors.Row(rows)) {
						rows++
					}
				}
				products := linalg.New(len(tallies), len(tallies))
				linalg.Gemm(linalg.Trans, linalg.NoTrans, 1/float64(max(rows, 1)), errors.RowRange(0, rows), errors.RowRange(0, rows), 0, products)
				b.products, b.rows = append(b.products, products), b.rows+float64(rows)
			}
			blocks = append(blocks, b)
		}
	}
	return blocks
}

// greedy starts from the best model, and moves weight to one model at a time for as long as that helps.
func greedy(blocks []block, margins []float64) []float64 {
	best, least := make([]float64, len(margins)), math.Inf(1)
	for step := range weightSteps {
		from, share := slices.Clone(best), 1/math.Min(float64(step+1), 6)
		for i := range margins {
			weights := floats.ScaleTo(make([]float64, len(from)), 1-share, from)
			weights[i] += share
			if loss := lossOf(blocks, weights) + math.Log1p(floats.Dot(weights, margins)); loss < least {
				best, least = weights, loss
			}
		}
	}
	return best
}

// lossOf returns the mean logarithm of the outputs' errors, each the weighted sum of the blocks' RMSE.
func lossOf(blocks []block, weights []float64) (loss float64) {
	outputs := len(blocks[0].products)
	for output := range outputs {
		sum := math.SmallestNonzeroFloat64
		for _, b := range blocks {
			var square float64
			for i, w := range weights {
				if w > 0 {
					square += w * floats.Dot(b.products[output].Row(i), weights)
				}
			}
			sum += b.weight * math.Sqrt(max(square, 0))
		}
		loss += math.Log(sum) / float64(outputs)
	}
	return loss
}
