package train

import (
	"context"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/gp"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/parallel"
)

const (
	pointsPerCentre = 20 // rows drawn for k-means
	lloydSteps      = 5
)

// Centres returns at most count distinct points that cover the rows of x: the distinct rows themselves
// if they are that few, and otherwise k-means centres of a random sample of them.
func Centres(ctx context.Context, x linalg.Matrix, count int, key sdk.Key, workers int) (linalg.Matrix, error) {
	rng := key.Rand()
	points := distinct(x, rng.Perm(x.Rows), pointsPerCentre*min(count, x.Rows))
	if points.Rows <= count {
		return points, nil
	}
	centres := seedCentres(points, count, rng)
	for range lloydSteps {
		owners, err := nearest(ctx, points, centres, workers)
		if err != nil {
			return linalg.Matrix{}, err
		}
		recentre(centres, points, owners)
	}
	return distinct(centres, rng.Perm(centres.Rows), count), nil
}

// distinct copies the first rows in this order that differ from one another, up to limit.
func distinct(x linalg.Matrix, order []int, limit int) linalg.Matrix {
	seen := map[string]bool{}
	var kept []float64
	var key []byte
	for _, i := range order {
		key = key[:0]
		for _, v := range x.Row(i) {
			key = binary.LittleEndian.AppendUint64(key, math.Float64bits(v+0)) // −0 + 0 = 0
		}
		if !seen[string(key)] {
			seen[string(key)], kept = true, append(kept, x.Row(i)...)
		}
		if len(seen) == limit {
			break
		}
	}
	return linalg.Wrap(len(seen), x.Cols, kept)
}

// seedCentres is k-means++: it draws each centre with a chance proportional to the squared distance
// from those before it.
func seedCentres(points linalg.Matrix, count int, rng *rand.Rand) linalg.Matrix {
	var set linalg.PointSet
	set.Set(points, ones(points.Cols))
	centres, distances := linalg.New(count, points.Cols), linalg.New(1, points.Rows)
	gaps := slices.Repeat([]float64{math.Inf(1)}, points.Rows)
	cumulative := make([]float64, points.Rows)
	next := 0
	for c := range count {
		copy(centres.Row(c), points.Row(next))
		set.SquaredDistances(distances, centres.RowRange(c, c+1))
		total := 0.0
		for i, d := range distances.Data {
			if d < gaps[i] {
				gaps[i] = d
			}
			total += gaps[i]
			cumulative[i] = total
		}
		next, _ = slices.BinarySearch(cumulative, total*(1-rng.Float64()))
	}
	return centres
}

// nearest returns the index of the centre closest to each point.
func nearest(ctx context.Context, points, centres linalg.Matrix, workers int) ([]int, error) {
	owners := make([]int, points.Rows)
	sets, distances := make([]linalg.PointSet, max(workers, 1)), make([]linalg.Matrix, max(workers, 1))
	for w := range sets {
		sets[w].Set(centres, ones(points.Cols))
	}
	err := parallel.Each(ctx, workers, Chunks(points.Rows), func(w, chunk int) error {
		from, to := ChunkRows(chunk, points.Rows)
		distances[w].Resize(to-from, centres.Rows)
		sets[w].SquaredDistances(distances[w], points.RowRange(from, to))
		for i := from; i < to; i++ {
			owners[i] = floats.MinIdx(distances[w].Row(i - from))
		}
		return nil
	})
	return owners, err
}

// recentre moves each centre that owns points to their mean.
func recentre(centres, points linalg.Matrix, owners []int) {
	sums, counts := linalg.New(centres.Rows, centres.Cols), make([]int, centres.Rows)
	for i, c := range owners {
		vec.Axpy(1, points.Row(i), sums.Row(c))
		counts[c]++
	}
	for c, count := range counts {
		if count > 0 {
			vec.Scale(centres.Row(c), 1/float64(count), sums.Row(c))
		}
	}
}

func ones(n int) []float64 { return slices.Repeat([]float64{1}, n) }

// Chunks returns how many chunks of [gp.Chunk] rows hold this many rows.
func Chunks(rows int) int { return (rows + gp.Chunk - 1) / gp.Chunk }

// ChunkRows returns the rows of a chunk, end excluded.
func ChunkRows(chunk, rows int) (from, to int) {
	return chunk * gp.Chunk, min((chunk+1)*gp.Chunk, rows)
}
