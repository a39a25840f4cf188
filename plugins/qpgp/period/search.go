// Package period owns the search for the period and the block origin of a detrended series.
//
// Each candidate is scored by BIC at its best origin with the general kernel, or as a fixed cycle in autoregressive
// noise. Unless they are given, candidates lie round the highest autocorrelation peak of the series or of its changes.
// The number tried counts against beating white noise and AR(1).
package period

import (
	"context"
	"math"
	"sync/atomic"

	"github.com/gpx/gpx/plugins/qpgp/estimate"
	"github.com/gpx/gpx/plugins/qpgp/trend"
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

	// originPoints, divided by the cost of a fit, is how many origins get an exact one. That cost is
	// the length of the series, and some p² for the unseen parts of its first and last block.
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
	// NoiseBIC is that of the better of white noise and a first-order autoregression, less
	// 2·log of the number of periods and origins: they share the prior weight that noise has alone.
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
// A period also gets the score of a fixed cycle in noise, if that is lower: one ω cannot say that
// some harmonics repeat and others do not, and such a series would get a neighbouring period or none.
// Blocks start at origin + i·p, unless origin is AnyOrigin.
func Search(ctx context.Context, y []float64, periods []int, origin, workers int) (Result, error) {
	longest := 1
	if len(periods) > 0 {
		longest = periods[len(periods)-1]
	}
	y, start := window(y, longest)
	noise, err := noiseBIC(ctx, y)
	if err != nil {
		return Result{}, err
	}
	choices := float64(len(periods))
	if origin == AnyOrigin {
		choices *= float64(longest)
	}
	result := Result{Candidates: make([]Candidate, len(periods)), NoiseBIC: noise - 2*math.Log(max(choices, 1))}
	var done atomic.Int64
	err = parallel.Each(ctx, workers, len(periods), func(_, i int) error {
		p, origins := periods[i], []int{origin - start}
		if origin == AnyOrigin {
			origins = likelyOrigins(y, p, max(2, originPoints/(len(y)+p*p/8)))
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
		fixed, err := fixedCycleBIC(ctx, y, p)
		best.BIC = min(best.BIC, fixed)
		result.Candidates[i] = best
		sdk.Report(ctx, sdk.Progress{Stage: "period search", Done: done.Add(1), Total: int64(len(periods))})
		return err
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

func fixedCycleBIC(ctx context.Context, y []float64, p int) (float64, error) {
	cycle, harmonics, penalty := trend.FitCycle(y, p)
	if harmonics == 0 {
		return math.Inf(1), nil
	}
	rest := cycle.Remove(y)
	_, whole := power(y)
	if _, left := power(rest); left < 1e-20*whole {
		return math.Inf(1), nil // Only rounding is left, and the blocks, with ω near 1, explain as much.
	}
	bic, err := noiseBIC(ctx, rest)
	return bic + penalty, err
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
