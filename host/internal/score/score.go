// Package score judges predictions against measurements: error and band scores, residual tests,
// confidence intervals, and the distance between two predictive distributions. NaN marks a gap.
package score

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Prediction holds one value per row. Without SD there is no log score. Lower and Upper are the 95%
// band; without them the band is the Gaussian one of SD.
type Prediction struct {
	Mean, SD, Lower, Upper []float64
}

// Baseline is the Gaussian of the training measurements, which MSLL is relative to.
type Baseline struct {
	Mean, Variance float64
}

// Scores says how well one output was predicted.
type Scores struct {
	// RMSE is the root of the mean squared error, in the data's units.
	RMSE Value `json:"rmse"`
	// SMSE is the mean squared error over the variance of the scored measurements.
	SMSE Value `json:"smse"`
	// MSLL is the mean negative log density less that of the Baseline. Below 0 is better than it.
	MSLL Value `json:"msll"`
	// FitPercent is 100·(1 − ‖y − ŷ‖/‖y − ȳ‖), as MATLAB's compare prints it.
	FitPercent Value `json:"fit_percent"`
	// Coverage95 is the share of the measurements inside the 95% band, edges included.
	Coverage95 Value `json:"coverage95"`
	// HalfWidth95 is half the mean width of that band.
	HalfWidth95 Value `json:"half_width95"`
	// ScoredRows counts the rows that have both a measurement and a mean.
	ScoredRows int `json:"scored_rows"`
}

// Compute scores the rows where neither the measurement nor the mean is NaN. Each slice of p that is
// given has the length of measured.
func Compute(measured []float64, p Prediction, train Baseline) Scores {
	var squares, loss, inside, width float64
	scored := make([]float64, 0, len(measured))
	for i, y := range measured {
		if math.IsNaN(y) || math.IsNaN(p.Mean[i]) {
			continue
		}
		scored = append(scored, y)
		e, sd := y-p.Mean[i], p.sd(i)
		squares += e * e
		loss += logLoss(e, sd*sd) - logLoss(y-train.Mean, train.Variance)
		lower, upper := p.band(i)
		width += upper - lower
		if lower <= y && y <= upper {
			inside++
		}
	}
	if math.IsNaN(width) {
		inside = math.NaN()
	}
	n := float64(len(scored))
	smse := squares / n / variance(scored)
	return Scores{
		RMSE:        valueOf(math.Sqrt(squares / n)),
		SMSE:        valueOf(smse),
		MSLL:        valueOf(loss / n),
		FitPercent:  valueOf(100 * (1 - math.Sqrt(smse))),
		Coverage95:  valueOf(inside / n),
		HalfWidth95: valueOf(width / n / 2),
		ScoredRows:  len(scored),
	}
}

// BaselineOf returns the mean and the variance (over n, not n − 1) of the values that are not NaN.
func BaselineOf(training []float64) Baseline {
	values := present(training)
	return Baseline{Mean: stat.Mean(values, nil), Variance: variance(values)}
}

// Calibration returns, for each level between 0 and 1, the share of the measurements inside the
// central Gaussian band of that level. A calibrated prediction returns the levels. With no row to
// score, the shares are NaN.
func Calibration(measured []float64, p Prediction, levels []float64) []float64 {
	shares := make([]float64, len(levels))
	for k, level := range levels {
		z := normalHalfWidth(level)
		var inside, n float64
		for i, y := range measured {
			margin := z*p.sd(i) - math.Abs(y-p.Mean[i])
			if !math.IsNaN(margin) {
				n++
			}
			if margin >= 0 {
				inside++
			}
		}
		shares[k] = inside / n
	}
	return shares
}

func (p Prediction) sd(i int) float64 {
	if len(p.SD) == 0 {
		return math.NaN()
	}
	return p.SD[i]
}

var z95 = normalHalfWidth(0.95)

func (p Prediction) band(i int) (lower, upper float64) {
	if len(p.Lower) == 0 {
		return p.Mean[i] - z95*p.sd(i), p.Mean[i] + z95*p.sd(i)
	}
	return p.Lower[i], p.Upper[i]
}

// normalHalfWidth is the z for which a standard normal lies in ±z with the given probability.
func normalHalfWidth(level float64) float64 {
	return distuv.UnitNormal.Quantile((1 + level) / 2)
}

// logLoss is −log N(e; 0, variance) without its constant.
func logLoss(e, variance float64) float64 {
	return (math.Log(variance) + e*e/variance) / 2
}

// variance is exactly 0 for equal values, where rounding in their mean could leave a speck to divide by.
func variance(values []float64) float64 {
	if len(values) == 0 || floats.Min(values) == floats.Max(values) {
		return 0
	}
	return stat.PopVariance(values, nil)
}

func present(values []float64) []float64 {
	kept := make([]float64, 0, len(values))
	for _, v := range values {
		if !math.IsNaN(v) {
			kept = append(kept, v)
		}
	}
	return kept
}

// Append returns p followed by q. Like append, it may write past the ends of p's slices.
func (p Prediction) Append(q Prediction) Prediction {
	return Prediction{
		append(p.Mean, q.Mean...),
		append(p.SD, q.SD...),
		append(p.Lower, q.Lower...),
		append(p.Upper, q.Upper...),
	}
}

// From returns the prediction without its first rows.
func (p Prediction) From(row int) Prediction {
	rest := func(values []float64) []float64 { return values[min(row, len(values)):] }
	return Prediction{rest(p.Mean), rest(p.SD), rest(p.Lower), rest(p.Upper)}
}
