package benchmark

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"path/filepath"

	"gonum.org/v1/gonum/cmplxs"

	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/series"
	"github.com/gpx/gpx/host/table"
	"github.com/gpx/gpx/sdk"
)

const (
	defaultTolerance = 0.01
	// The periodogram has so many frequencies across a peak, and is left out where it would sum more terms.
	oversampling, mostTerms = 8, 1e9
)

// TruePeriods returns the period of each signal: the one that the suite gives, or those of its catalogue.
func (s Scoring) TruePeriods(ctx context.Context, id string, all []series.Series) ([]float64, error) {
	if s.Catalogue == "" {
		return []float64{*s.TruePeriod}, nil
	}
	req := table.Request{Options: table.Options{Time: []string{table.NoTime}}, Columns: []string{"period"}}
	listed, err := table.ReadGroups(ctx, s.Catalogue, id, req)
	if err != nil {
		return nil, err
	}
	known := map[string]float64{}
	for _, g := range listed.Groups {
		if g.Err == nil && g.Table.Len() == 1 {
			known[table.SameID(g.ID)] = g.Table.Columns[0].Values[0]
		}
	}
	periods := make([]float64, len(all))
	for i, one := range all {
		if periods[i] = known[table.SameID(one.ID)]; !(periods[i] > 0) {
			return nil, fmt.Errorf("%s needs one row for %q, with a period above 0", filepath.Base(s.Catalogue), one.ID)
		}
	}
	return periods, nil
}

// ScorePeriods scores the logarithms of periods, beside those of the highest peak of a periodogram. An answer of
// no period stands for the whole range that was searched, and finds nothing.
func (s Scoring) ScorePeriods(rhythms []model.Rhythm, all []series.Series, truths []float64) (Cell, error) {
	var own, peaks []sdk.Period
	found, foundByPeak := 0.0, 0.0
	for i, one := range rhythms {
		if one.Failure != "" {
			return Cell{}, inSeries(one.ID, errors.New(one.Failure))
		}
		p, r := one.Periods, all[i].Past
		found += s.finds(p.Best.Period, truths[i])
		if p.Best.Period == 0 {
			p.Best = sdk.Period{Period: math.Sqrt(p.Shortest * p.Longest), Lower: p.Shortest, Upper: p.Longest}
		}
		peak := highestPeak(timesOf(r), r.Column(r.Inputs), p.Shortest, p.Longest)
		own, peaks = append(own, p.Best), append(peaks, sdk.Period{Period: peak})
		foundByPeak += s.finds(peak, truths[i])
	}
	count := float64(len(truths))
	cell := Cell{Scores: scaled(inLogs(own, truths))}
	cell.Scores[Found] = score.Value(found / count)
	if miss := inLogs(peaks, truths).MASE; miss.Defined() {
		cell.Baselines = []Baseline{{periodogram, Scores{Error: miss, Found: score.Value(foundByPeak / count)}}}
	}
	return cell, nil
}

// finds returns 1 if a period is within the tolerance of the true one, and else 0.
func (s Scoring) finds(period, truth float64) float64 {
	if period > 0 && math.Abs(period/truth-1) <= *cmp.Or(s.Tolerance, new(defaultTolerance)) {
		return 1
	}
	return 0
}

func inLogs(periods []sdk.Period, truths []float64) score.Scaled {
	var logs []float64
	var p score.Prediction
	for i, one := range periods {
		logs, p.Mean = append(logs, math.Log(truths[i])), append(p.Mean, math.Log(one.Period))
		p.Lower, p.Upper = append(p.Lower, math.Log(one.Lower)), append(p.Upper, math.Log(one.Upper))
	}
	return score.ComputeScaled(logs, p, 1)
}

// highestPeak returns the period 1/f at which |Σ (y − ȳ)·exp(2πi·f·t)| is greatest, or NaN.
func highestPeak(times, values []float64, shortest, longest float64) float64 {
	step := 1 / (oversampling * times[len(times)-1])
	count := (1/shortest - 1/longest) / step
	if !(count >= 1 && count*float64(len(times)) <= mostTerms) {
		return math.NaN()
	}
	mean := score.BaselineOf(values).Mean
	var terms, turns []complex128 // at the present frequency, and what takes them to the next
	for i, v := range values {
		if !math.IsNaN(v) {
			terms = append(terms, cmplx.Rect(v-mean, 2*math.Pi*times[i]/longest))
			turns = append(turns, cmplx.Rect(1, 2*math.Pi*times[i]*step))
		}
	}
	best, height := 0, 0.0
	for k := range int(count) + 1 {
		if size := cmplx.Abs(cmplxs.Sum(terms)); size > height {
			best, height = k, size
		}
		cmplxs.Mul(terms, turns)
	}
	return 1 / (1/longest + float64(best)*step)
}
