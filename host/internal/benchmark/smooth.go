package benchmark

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/interp"

	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/series"
)

// ScoreSmoothed scores smoothed signals against their true values, which were read as signals of their own, beside
// the mean of the values given and straight lines between them. A true value that the fit was given is not scored.
// A band is that of a measurement, and so is scored only in the gaps.
func ScoreSmoothed(rhythms []model.Rhythm, truths []series.Series) (Cell, error) {
	var own, constant, lines []Scores
	for i, one := range rhythms {
		if one.Failure != "" {
			return Cell{}, inSeries(one.ID, errors.New(one.Failure))
		}
		if truths[i].Err != nil {
			return Cell{}, inSeries(one.ID, truths[i].Err)
		}
		r, truth := one.Smoothed, truths[i].Past.Column(0)
		if len(truth) != r.Values.Rows {
			err := r.Errorf("the truth has %d rows, and the signal %d", len(truth), r.Values.Rows)
			return Cell{}, inSeries(one.ID, err)
		}
		given := r.Column(model.SmoothValue)
		unseen, inGaps := hidden(truth, given)
		if math.IsNaN(score.BaselineOf(unseen).Mean) {
			continue
		}
		training := score.BaselineOf(given)
		judge := func(p score.Prediction) Scores {
			s := Scores{Error: score.Compute(unseen, p, training).RMSE}
			if band := score.ComputeScaled(inGaps, p, 1); band.MSIS.Defined() {
				s[Interval], s[Coverage] = band.MSIS, band.Coverage95
			}
			return s
		}
		own = append(own, judge(score.Prediction{
			Mean: r.Column(model.SmoothMean), Lower: r.Column(model.SmoothLower), Upper: r.Column(model.SmoothUpper),
		}))
		constant = append(constant, judge(flat(training, len(given))))
		lines = append(lines, judge(score.Prediction{Mean: joined(timesOf(r), given)}))
	}
	if len(own) == 0 {
		return Cell{}, errors.New("no true value is hidden from the fit; empty the signal in the rows to score")
	}
	baselines := []Baseline{{trainingMean, pooled(constant)}, {interpolated, pooled(lines)}}
	return Cell{Scores: pooled(own), Baselines: baselines}, nil
}

// hidden returns the true values that differ from those given, and of these the ones in gaps. The rest are NaN.
func hidden(truth, given []float64) (unseen, inGaps []float64) {
	unseen, inGaps = model.Gaps(len(truth), 1).Data, model.Gaps(len(truth), 1).Data
	for i, v := range truth {
		if v != given[i] {
			unseen[i] = v
		}
		if math.IsNaN(given[i]) {
			inGaps[i] = v
		}
	}
	return unseen, inGaps
}

// joined returns the straight lines between the values, at every time.
func joined(times, values []float64) []float64 {
	var x, y []float64
	for i, v := range values {
		if !math.IsNaN(v) && (len(x) == 0 || times[i] > x[len(x)-1]) {
			x, y = append(x, times[i]), append(y, v)
		}
	}
	var line interp.PiecewiseLinear
	if len(x) < 2 || line.Fit(x, y) != nil {
		return flat(score.BaselineOf(values), len(values)).Mean
	}
	filled := make([]float64, len(times))
	for i, t := range times {
		filled[i] = line.Predict(t)
	}
	return filled
}

// timesOf returns the time of each row since the first, in the unit of the periods.
func timesOf(r model.Record) []float64 {
	times := make([]float64, r.Values.Rows)
	for i := range times {
		if times[i] = float64(i); r.Time != nil {
			times[i] = (r.Time.Value(i) - r.Time.Value(0)) / r.Time.Clock().Unit().Size
		}
	}
	return times
}
