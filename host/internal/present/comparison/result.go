// Package comparison shows the results of package compare as text, CSV, a plot and a page.
package comparison

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/gpx/gpx/host/internal/compare"
	"github.com/gpx/gpx/host/internal/present"
	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/host/internal/words"
	"github.com/gpx/gpx/host/model"
)

// Result is the summary of a comparison.
type Result struct{ compare.Table }

// sheet is a table in words, for the terminal and the page alike.
type sheet struct {
	title string
	rows  [][]string // the header first
}

// Print implements present.Summary.
func (r *Result) Print(w io.Writer) {
	fmt.Fprintln(w, r.headline())
	for _, s := range r.sheets() {
		fmt.Fprintf(w, "\n%s\n", s.title)
		present.Table(w, s.rows...)
	}
	fmt.Fprintln(w)
	for _, note := range r.notes() {
		fmt.Fprintln(w, note.Text)
	}
}

func (r *Result) ofSimulators() bool { return r.Reference != "" }

func (r *Result) trial() string {
	if r.ofSimulators() {
		return "seed"
	}
	return "fold"
}

func (r *Result) headline() string {
	if r.ofSimulators() {
		return fmt.Sprintf("Compared %s with %s over %s and %s", words.Count(len(r.Candidates)-1, "simulator"),
			r.Reference, words.Count(r.Candidates[0].Steps/r.Trials, "step"), words.Count(r.Trials, "seed"))
	}
	return fmt.Sprintf("Cross-validated %s on %d folds of consecutive rows",
		words.Count(len(r.Candidates), "model"), r.Trials)
}

// label tells the yardstick from a candidate of the same name.
func (r *Result) label(candidate int) string {
	if r.ofSimulators() && candidate == 0 {
		return r.Candidates[0].Name + " (yardstick)"
	}
	return r.Candidates[candidate].Name
}

func (r *Result) sheets() []sheet {
	var sheets []sheet
	for o, out := range r.Candidates[0].Outputs {
		if r.ofSimulators() {
			sheets = append(sheets, r.distances(o))
			continue
		}
		sheets = append(sheets, r.scores(out.Name+", one step ahead", o, oneStep))
		if out.FreeRun != nil {
			sheets = append(sheets, r.scores(out.Name+", free run", o, freeRun))
		}
	}
	return append(sheets, r.costs())
}

func oneStep(o compare.Output) *compare.Scores { return o.OneStep }
func freeRun(o compare.Output) *compare.Scores { return o.FreeRun }

// tabulate returns a sheet with a row of cells for each candidate.
func (r *Result) tabulate(title string, header []string, cells func(compare.Row) []string) sheet {
	s := sheet{title, [][]string{append([]string{"candidate"}, header...)}}
	for c, row := range r.Candidates {
		s.rows = append(s.rows, append([]string{r.label(c)}, cells(row)...))
	}
	return s
}

func (r *Result) distances(output int) sheet {
	header := []string{"distance", "ratio", "RMSE", "SMSE", "MSLL", "in 95% band"}
	return r.tabulate(r.Candidates[0].Outputs[output].Name, header, func(row compare.Row) []string {
		out := row.Outputs[output]
		if len(row.Diverged) > 0 {
			return diverged(len(header))
		}
		s := out.FreeRun
		return []string{
			plusMinus(*out.Distance),
			figure("%.2f", *out.Ratio),
			s.RMSE.Estimate.String(),
			s.SMSE.Estimate.String(),
			s.MSLL.Estimate.String(),
			coverage(s),
		}
	})
}

func (r *Result) scores(title string, output int, kind func(compare.Output) *compare.Scores) sheet {
	header := []string{"RMSE", "above the lowest", "SMSE", "MSLL", "in 95% band"}
	return r.tabulate(title, header, func(row compare.Row) []string {
		s := kind(row.Outputs[output])
		if len(row.Diverged) > 0 && !s.RMSE.Estimate.Defined() {
			return diverged(len(header))
		}
		excess := plusMinus(s.Excess)
		if s.Excess == (score.Interval{}) {
			excess = "lowest"
		}
		return []string{plusMinus(s.RMSE), excess, plusMinus(s.SMSE), plusMinus(s.MSLL), coverage(s)}
	})
}

func (r *Result) costs() sheet {
	if !r.ofSimulators() {
		return r.tabulate("Cost", []string{"seconds a fit", "free runs by"}, func(row compare.Row) []string {
			return []string{fmt.Sprintf("%.3g", row.Seconds), cmp.Or(row.Simulator, "-")}
		})
	}
	header := []string{"seconds a run"}
	for _, name := range r.counters() {
		header = append(header, name+" halfway", "at the end", "at most")
	}
	return r.tabulate("Cost", header, func(row compare.Row) []string {
		cells := []string{fmt.Sprintf("%.3g", row.Seconds)}
		for _, name := range r.counters() {
			if curve, ok := row.Counters.Get(name); ok {
				halfway, last := curve[max(len(curve)-2, 0)], curve[len(curve)-1]
				cells = append(cells, words.Number(halfway.Mean), words.Number(last.Mean), words.Number(last.Max))
			} else {
				cells = append(cells, "-", "-", "-")
			}
		}
		return cells
	})
}

// counters names those that any candidate has.
func (r *Result) counters() (names []string) {
	for _, row := range r.Candidates {
		for _, c := range row.Counters {
			if !slices.Contains(names, c.Name) {
				names = append(names, c.Name)
			}
		}
	}
	return names
}

// notes say how to read the sheets, and what went wrong.
func (r *Result) notes() []model.Finding {
	var notes []model.Finding
	if r.ofSimulators() {
		text := "The yardstick's distance is Monte Carlo error alone, " +
			"so a ratio near 1 is as close as these samples can show."
		notes = append(notes, model.Finding{Text: text})
	}
	if r.Trials > 1 {
		text := fmt.Sprintf("± is the 95%% confidence interval of the mean over the %ss.", r.trial())
		notes = append(notes, model.Finding{Text: text})
	} else {
		notes = append(notes, model.Finding{Text: "One seed gives no confidence interval; --repeats 10 does."})
	}
	for c, row := range r.Candidates {
		if len(row.Diverged) > 0 {
			text := fmt.Sprintf("%s diverged in %d of %s (%s), so its free run has no mean score.",
				r.label(c), len(row.Diverged), words.Count(r.Trials, r.trial()), list(row.Diverged))
			notes = append(notes, model.Finding{Level: model.Bad, Text: text})
		} else if row.Lost > 0 {
			text := fmt.Sprintf("%s: %d of the trajectories ran away, and are left out of the scores from there.",
				r.label(c), row.Lost)
			notes = append(notes, model.Finding{Level: model.Caution, Text: text})
		}
	}
	return notes
}

func diverged(cells int) []string {
	return append([]string{"diverged"}, slices.Repeat([]string{"-"}, cells-1)...)
}

func plusMinus(i score.Interval) string {
	if !i.Upper.Defined() {
		return i.Estimate.String()
	}
	return i.Estimate.String() + figure(" ± %.2g", i.Upper-i.Estimate)
}

func figure(format string, v score.Value) string {
	if !v.Defined() {
		return v.String()
	}
	return fmt.Sprintf(format, float64(v))
}

func coverage(s *compare.Scores) string {
	if !s.Coverage95.Estimate.Defined() {
		return s.Coverage95.Estimate.String()
	}
	return words.Percent(float64(s.Coverage95.Estimate))
}

func list(numbers []int) string {
	texts := make([]string, len(numbers))
	for i, n := range numbers {
		texts[i] = strconv.Itoa(n)
	}
	return strings.Join(texts, ", ")
}
