// Package period owns the search for the period and the block origin of a detrended series.
package period

import (
	"context"
	"math"
	"sync/atomic"

	"github.com/gpx/gpx/plugins/qpgp/estimate"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/parallel"
)

const (
	// Max is the longest period. The predictor holds p²/2 numbers.
	Max = 10_080
	// MinBlocks is the fewest periods of data from which a model is estimated.
	MinBlocks = 3
	// AnyOrigin asks for the origin to be searched.
	AnyOrigin = -1

	// A search reads at most this many points, or this many of its longest period if that is more.
	windowPoints, windowBlocks = 1 << 18, 64
	// originPoints, divided by the length of the series, is how many origins get an exact fit.
	originPoints = 1 << 15
)

// Candidate is a period at its best origin.
type Candidate struct {
	Period, Origin int
	BIC            float64
}

// Result holds what a search compared.
type Result struct {
	Candidates []Candidate
	// NoiseBIC is that of the better of white noise and a first-order autoregression.
	NoiseBIC float64
}

// Best returns the candidate with the lowest BIC, and whether it beats noise.
func (r Result) Best() (best Candidate, periodic bool) {
	best.BIC = math.Inf(1)
	for _, c := range r.Candidates {
		if c.BIC < best.BIC {
			best = c
		}
	}
	return best, best.BIC < r.NoiseBIC
}

// Search scores each period, given in rising order, by BIC on the exact likelihood with the
// general kernel. Reduced likelihoods would condition on different points for each period.
// Blocks start at origin + i·p, unless origin is AnyOrigin.
func Search(ctx context.Context, y []float64, periods []int, origin, workers int) (Result, error) {
	longest := 1
	if len(periods) > 0 {
		longest = periods[len(periods)-1]
	}
	start, end := fullest(y, max(windowPoints, windowBlocks*longest))
	y = y[start:end]
	noise, err := noiseBIC(ctx, y)
	if err != nil {
		return Result{}, err
	}
	result := Result{Candidates: make([]Candidate, len(periods)), NoiseBIC: noise}
	var done atomic.Int64
	err = parallel.Each(ctx, workers, len(periods), func(_, i int) error {
		p, origins := periods[i], []int{origin - start}
		if origin == AnyOrigin {
			origins = likelyOrigins(y, p, max(2, originPoints/len(y)))
		}
		best := Candidate{BIC: math.Inf(1)}
		for _, o := range origins {
			bic, err := BIC(ctx, y, p, o, 0)
			if err != nil {
				return err
			}
			if bic < best.BIC {
				best = Candidate{p, estimate.Phase(start+o, p, 0), bic}
			}
		}
		result.Candidates[i] = best
		sdk.Report(ctx, sdk.Progress{Stage: "period search", Done: done.Add(1), Total: int64(len(periods))})
		return nil
	})
	return result, err
}

// BIC fits the general kernel, which with ω has ⌊p/2⌋ + 2 parameters, and returns the Bayesian
// information criterion. Extra counts the parameters already spent on y.
func BIC(ctx context.Context, y []float64, p, origin, extra int) (float64, error) {
	blocks, err := estimate.Cut(y, p, origin)
	if err != nil {
		return 0, err
	}
	m, err := estimate.Estimator{Tolerance: estimate.Coarse}.Fit(ctx, blocks)
	n, _ := power(y)
	return float64(p/2+2+extra)*math.Log(n) - 2*m.LogLik, err
}

func noiseBIC(ctx context.Context, y []float64) (float64, error) {
	n, variance := power(y)
	autoregression, err := BIC(ctx, y, 1, 0, 0)
	return min(autoregression, n*(math.Log(2*math.Pi*variance)+1)+math.Log(n)), err
}

// power returns the number of observed points and their mean square.
func power(y []float64) (n, meanSquare float64) {
	for _, v := range y {
		if !math.IsNaN(v) {
			n, meanSquare = n+1, meanSquare+v*v
		}
	}
	return n, meanSquare / n
}

// fullest returns the latest window of at most size points in which the series changes most
// often, so that neither an outage nor a stuck sensor is searched in place of the signal.
func fullest(y []float64, size int) (start, end int) {
	if len(y) <= size {
		return 0, len(y)
	}
	changes := func(t int) int {
		if t > 0 && math.Abs(y[t]-y[t-1]) > 0 {
			return 1
		}
		return 0
	}
	count, most := 0, 0
	for t := range y {
		count += changes(t) - changes(t-size)
		if t+1 >= size && count >= most {
			most, end = count, t+1
		}
	}
	return end - size, end
}
