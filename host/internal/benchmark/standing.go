package benchmark

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/host/internal/score"
)

// level is that of every confidence interval.
const level = 0.95

// Ratios are geometric means of a method's scores over the reference's, with Student's interval for the mean of
// the logarithms. Data sets differ far more than methods do, so only such paired intervals tell methods apart.
type Ratios struct {
	ErrorRatio    score.Interval `json:"error_ratio"`
	IntervalRatio score.Interval `json:"interval_score_ratio"`
}

// Standing is how a method or a baseline did over a group.
type Standing struct {
	Method string `json:"method"`
	Role   Role   `json:"role"`
	Sets   int    `json:"data_sets"`
	Failed int    `json:"failed"` // cells
	// MeanRank is among those that have a row in every data set, and undefined for the others.
	MeanRank score.Value `json:"mean_rank"`
	Ratios
	Coverage score.Value `json:"coverage95"`  // the mean of the medians
	CPU      score.Value `json:"cpu_seconds"` // the sum of the medians
}

// compare fills in the ranks, the ratios and the standings.
func (g *Group) compare(reference string) {
	var names, everywhere []string
	for _, role := range []Role{OfMethod, OfBaseline, OfQuoted} {
		for _, set := range g.Sets {
			for _, row := range set.Rows {
				if row.Role == role && !slices.Contains(names, row.Method) {
					names = append(names, row.Method)
				}
			}
		}
	}
	if g.Reference = reference; !slices.Contains(names, reference) {
		g.Reference = names[0]
	}
	for _, name := range names {
		if !slices.ContainsFunc(g.Sets, func(s Set) bool { return find(s.Rows, name) < 0 }) {
			everywhere = append(everywhere, name)
		}
	}
	for _, set := range g.Sets {
		for i := range set.Rows {
			row := &set.Rows[i]
			row.Rank = set.rank(*row, names)
			row.ErrorRatio = ratio(set.logRatios(*row, g.Reference, Error))
			row.IntervalRatio = ratio(set.logRatios(*row, g.Reference, Interval))
		}
	}
	for _, name := range names {
		g.Standings = append(g.Standings, g.standing(name, everywhere))
	}
}

// rank places a row among some by its median error. Ties share their ranks, and one without an error comes last.
func (s Set) rank(row Row, among []string) float64 {
	errorOf := func(r Row) float64 {
		if median := r.Spread(Error).Median; median.Defined() {
			return float64(median)
		}
		return math.Inf(1)
	}
	rank := 1.0
	for _, other := range s.Rows {
		switch {
		case other.Method == row.Method || !slices.Contains(among, other.Method):
		case errorOf(other) < errorOf(row):
			rank++
		case errorOf(other) == errorOf(row):
			rank += 0.5
		}
	}
	return rank
}

// logRatios pairs a row with the reference seed by seed. There are none if the data set lacks the reference.
func (s Set) logRatios(row Row, reference string, f Figure) (logs []float64) {
	at := find(s.Rows, reference)
	for seed := 0; at >= 0 && seed < len(row.Seeds); seed++ {
		logs = append(logs, math.Log(row.Seeds[seed].Get(f)/s.Rows[at].Seeds[seed].Get(f)))
	}
	return logs
}

func ratio(logs []float64) score.Interval {
	if len(logs) == 0 {
		logs = []float64{math.NaN()}
	}
	exp := func(v score.Value) score.Value { return score.Value(math.Exp(float64(v))) }
	i := score.MeanInterval(logs, level)
	return score.Interval{Estimate: exp(i.Estimate), Lower: exp(i.Lower), Upper: exp(i.Upper)}
}

func (g *Group) standing(name string, everywhere []string) Standing {
	s := Standing{Method: name}
	var ranks, coverages, seconds []float64
	for _, set := range g.Sets {
		at := find(set.Rows, name)
		if at < 0 {
			ranks = append(ranks, math.NaN())
			continue
		}
		row := set.Rows[at]
		s.Role, s.Sets, s.Failed = row.Role, s.Sets+1, s.Failed+row.Failed
		ranks, seconds = append(ranks, set.rank(row, everywhere)), append(seconds, float64(row.Spread(CPU).Median))
		if set.has(Coverage) {
			coverages = append(coverages, float64(row.Spread(Coverage).Median))
		}
	}
	s.MeanRank, s.Coverage = score.Value(stat.Mean(ranks, nil)), score.Value(stat.Mean(coverages, nil))
	s.Ratios, s.CPU = Ratios{g.ratio(name, Error), g.ratio(name, Interval)}, score.Value(floats.Sum(seconds))
	return s
}

// has reports whether a figure applies to the data set. It may, where every method failed.
func (s Set) has(f Figure) bool {
	return slices.ContainsFunc(s.Rows, func(r Row) bool {
		_, applies := r.Figures[f]
		return applies || r.Failed > 0
	})
}

// ratio pairs a method with the reference over the data sets that have both or, if there is only one, over its seeds.
func (g *Group) ratio(name string, f Figure) score.Interval {
	var means, seeds []float64
	for _, set := range g.Sets {
		if at := find(set.Rows, name); at >= 0 && find(set.Rows, g.Reference) >= 0 && set.has(f) {
			seeds = set.logRatios(set.Rows[at], g.Reference, f)
			means = append(means, stat.Mean(seeds, nil))
		}
	}
	if len(means) == 1 {
		return ratio(seeds)
	}
	return ratio(means)
}
