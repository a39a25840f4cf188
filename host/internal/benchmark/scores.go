// Package benchmark runs methods over data sets and seeds, and ranks them. It owns the suite file, the scores of each
// kind of data set with its baselines, the folder of finished cells, and the table. Package command runs the cells.
package benchmark

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/host/plugins"
)

// Figure names something that is measured, as JSON and CSV do.
type Figure string

// The figures. Every data set has the first and the last.
const (
	Error    Figure = "error"          // in the data set's measure, such as RMSE
	Interval Figure = "interval_score" // of the 95% band, in the unit of the error
	Coverage Figure = "coverage95"
	Width    Figure = "width_ratio" // the band's half-width over the RMSE
	SMSE     Figure = "smse"
	MSLL     Figure = "msll"
	Found    Figure = "found" // the share of the periods that are within the tolerance
	CPU      Figure = "cpu_seconds"
)

// Figures lists them all.
var Figures = []Figure{Error, Interval, Coverage, Width, SMSE, MSLL, Found, CPU}

// Scores holds the figures that apply.
type Scores map[Figure]score.Value

// Get returns a figure, which is undefined if it does not apply.
func (s Scores) Get(f Figure) float64 {
	if v, ok := s[f]; ok && v.Defined() {
		return float64(v)
	}
	return math.NaN()
}

// The names of the built-in baselines.
const (
	trainingMean  = "mean"
	linearModel   = "linear"
	seasonalNaive = "seasonal naive"
	lastValue     = "last value"
	autoregressed = "autoregression"
	interpolated  = "interpolation"
	periodogram   = "periodogram"
)

var builtIn = []string{trainingMean, linearModel, seasonalNaive, lastValue, autoregressed, interpolated, periodogram}

// Baseline is a simple rival, or figures that a suite quotes.
type Baseline struct {
	Name   string
	Scores Scores
}

// Cell is the result of one method on one data set with one seed.
type Cell struct {
	Scores     Scores
	Baselines  []Baseline
	Provenance []plugins.Use
	Readers    job.Readers
	Cautions   []string
	Failure    string // why it has nothing else
}

// scoresOf takes those of a Gaussian or a sampled prediction.
func scoresOf(s score.Scores, interval score.Value) Scores {
	return Scores{
		Error: s.RMSE, Interval: interval, Coverage: s.Coverage95, Width: s.HalfWidth95 / s.RMSE,
		SMSE: s.SMSE, MSLL: s.MSLL,
	}
}

// pooled joins the scores of several outputs or signals. Sizes have a geometric mean, so that no unit outweighs
// another. A figure counts where it applies.
func pooled(all []Scores) Scores {
	joined := Scores{}
	for _, f := range Figures {
		var values []float64
		for _, s := range all {
			if _, applies := s[f]; applies {
				values = append(values, s.Get(f))
			}
		}
		switch {
		case len(values) == 0:
		case f == Coverage || f == MSLL:
			joined[f] = score.Value(stat.Mean(values, nil))
		default:
			joined[f] = score.Value(meanSize(values))
		}
	}
	return joined
}

// meanSize is the geometric mean, which leaves a single value unrounded.
func meanSize(values []float64) float64 {
	if len(values) == 1 {
		return values[0]
	}
	return stat.GeometricMean(values, nil)
}
