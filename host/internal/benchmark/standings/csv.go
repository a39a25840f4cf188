package standings

import (
	"math"
	"slices"

	"github.com/gpx/gpx/host/internal/benchmark"
	"github.com/gpx/gpx/host/internal/ordered"
	"github.com/gpx/gpx/host/internal/resultfile"
	"github.com/gpx/gpx/host/internal/score"
)

// WriteTable writes a row for each data set and method or baseline, with that method's standing in the group.
func (r Result) WriteTable(out resultfile.Cells) {
	for _, name := range []string{"group", "data", "method", "role", "measure", "reference"} {
		out.Text(name)
	}
	for _, f := range figuresOf(benchmark.Row{}, benchmark.Standing{}) {
		out.Text(f.Name)
	}
	out.EndRow()
	for _, g := range r.Groups {
		for _, set := range g.Sets {
			for _, row := range set.Rows {
				names := []string{g.Name, set.Name, row.Method, string(row.Role), set.Measure, g.Reference}
				for _, text := range names {
					out.Text(text)
				}
				at := slices.IndexFunc(g.Standings, func(s benchmark.Standing) bool { return s.Method == row.Method })
				for _, f := range figuresOf(row, g.Standings[at]) {
					out.Float(f.Value)
				}
				out.EndRow()
			}
		}
	}
}

func figuresOf(row benchmark.Row, standing benchmark.Standing) (figures ordered.Map[float64]) {
	add := func(name string, v score.Value) {
		if !v.Defined() {
			v = score.Value(math.NaN())
		}
		figures.Add(name, float64(v))
	}
	addRatios := func(prefix string, r benchmark.Ratios) {
		for i, one := range []score.Interval{r.ErrorRatio, r.IntervalRatio} {
			name := prefix + [...]string{"error_ratio", "interval_score_ratio"}[i]
			add(name, one.Estimate)
			add(name+"_lower", one.Lower)
			add(name+"_upper", one.Upper)
		}
	}
	figures.Add("seeds", float64(len(row.Seeds)))
	figures.Add("failed", float64(row.Failed))
	figures.Add("rank", row.Rank)
	addRatios("", row.Ratios)
	add("group_mean_rank", standing.MeanRank)
	addRatios("group_", standing.Ratios)
	for _, f := range benchmark.Figures {
		s := row.Spread(f)
		add(string(f), s.Median)
		add(string(f)+"_min", s.Min)
		add(string(f)+"_max", s.Max)
	}
	return figures
}
