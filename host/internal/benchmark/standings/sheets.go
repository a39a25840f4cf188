package standings

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/gpx/gpx/host/internal/benchmark"
	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/host/internal/words"
)

// sheet is a table of text, whose first row is its header and whose first columns are names.
type sheet struct {
	title string
	names int
	rows  [][]string
}

// sheetsOf returns the tables of a group, the standings last.
func sheetsOf(g benchmark.Group) []sheet {
	to, measure := "ratio to "+g.Reference, g.Sets[0].Measure
	mixed := slices.ContainsFunc(g.Sets, func(s benchmark.Set) bool { return s.Measure != measure })
	if mixed {
		measure = "error"
	}
	accuracy := sheet{"accuracy", 2, [][]string{{"data", "method", measure, to, "SMSE", "found", "CPU seconds"}}}
	bands := sheet{"bands", 2, [][]string{
		{"data", "method", "interval score", to, "MSLL", "in 95% band", "half-width / RMSE"},
	}}
	for _, set := range g.Sets {
		name := set.Name
		if mixed {
			name += " (" + set.Measure + ")"
		}
		for _, row := range set.Rows {
			median := func(f benchmark.Figure) score.Value { return row.Spread(f).Median }
			miss := spread(row.Spread(benchmark.Error), number)
			if row.Failed > 0 {
				miss = fmt.Sprintf("%d of %d failed", row.Failed, len(row.Seeds))
			} else if miss == "" {
				miss = "n/a"
			}
			ratios := ratiosOf(row.Ratios, row.Method == g.Reference)
			accuracy.rows = append(accuracy.rows, []string{
				name, row.Method, miss, ratios[0],
				number(median(benchmark.SMSE)), percent(median(benchmark.Found)), brief(median(benchmark.CPU)),
			})
			if median(benchmark.Interval).Defined() {
				bands.rows = append(bands.rows, []string{
					name, row.Method, number(median(benchmark.Interval)), ratios[1], number(median(benchmark.MSLL)),
					spread(row.Spread(benchmark.Coverage), percent), spread(row.Spread(benchmark.Width), brief),
				})
			}
		}
	}
	sheets := []sheet{accuracy, bands, standingsOf(g)}
	sheets = slices.DeleteFunc(sheets, func(s sheet) bool { return len(s.rows) == 1 })
	for i := range sheets {
		sheets[i].dropEmptyColumns()
	}
	return sheets
}

func standingsOf(g benchmark.Group) sheet {
	title := fmt.Sprintf("over %s, with ratios to %s", words.Count(len(g.Sets), "data set"), g.Reference)
	s := sheet{title, 1, [][]string{
		{"method", "mean rank", "error ratio", "interval score ratio", "in 95% band", "CPU seconds", "lacks"},
	}}
	for _, one := range g.Standings {
		ratios, lacks := ratiosOf(one.Ratios, one.Method == g.Reference), ""
		if one.Failed > 0 {
			lacks = words.Count(one.Failed, "failed cell")
		} else if one.Sets < len(g.Sets) {
			lacks = words.Count(len(g.Sets)-one.Sets, "data set")
		}
		s.rows = append(s.rows, []string{
			one.Method, brief(one.MeanRank), ratios[0], ratios[1], percent(one.Coverage), brief(one.CPU), lacks,
		})
	}
	return s
}

func (s sheet) dropEmptyColumns() {
	for j := len(s.rows[0]) - 1; j >= s.names; j-- {
		if !slices.ContainsFunc(s.rows[1:], func(row []string) bool { return row[j] != "" }) {
			for i, row := range s.rows {
				s.rows[i] = slices.Delete(row, j, j+1)
			}
		}
	}
}

// Each of these words a value, and leaves an undefined one empty.

func number(v score.Value) string { return worded(v, words.Number) }

func percent(v score.Value) string { return worded(v, words.Percent) }

func brief(v score.Value) string {
	return worded(v, func(x float64) string {
		if x >= 100 && x < 1e6 {
			return strconv.FormatFloat(x, 'f', 0, 64)
		}
		return strconv.FormatFloat(x, 'g', 3, 64)
	})
}

// factor keeps three decimals near 1, where rivals differ.
func factor(v score.Value) string {
	if v >= 0.1 && v < 10 {
		return strconv.FormatFloat(float64(v), 'f', 3, 64)
	}
	return brief(v)
}

func worded(v score.Value, word func(float64) string) string {
	if !v.Defined() {
		return ""
	}
	return word(float64(v))
}

func spread(s benchmark.Spread, word func(score.Value) string) string {
	return between(word(s.Median), word(s.Min), word(s.Max))
}

// ratiosOf words the ratio of the errors and that of the interval scores. The reference has none.
func ratiosOf(r benchmark.Ratios, isReference bool) (texts [2]string) {
	for i, one := range []score.Interval{r.ErrorRatio, r.IntervalRatio} {
		if !isReference {
			texts[i] = between(factor(one.Estimate), factor(one.Lower), factor(one.Upper))
		}
	}
	return texts
}

func between(middle, low, high string) string {
	if low == high || low == "" || high == "" {
		return middle
	}
	return fmt.Sprintf("%s (%s to %s)", middle, low, high)
}
