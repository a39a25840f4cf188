package comparejob

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/gpx/gpx/host/internal/compare"
	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/present/report"
	"github.com/gpx/gpx/host/internal/validate/score"
)

// Result is the summary of a comparison.
type Result struct {
	compare.Table

	written []string
}

// sheet is a table in words, for the terminal and the page alike.
type sheet struct {
	title string
	rows  [][]string // the header first
}

// Print implements job.Result.
func (r *Result) Print(w io.Writer) {
	fmt.Fprintln(w, job.Printable(r.headline()))
	for _, s := range r.sheets() {
		fmt.Fprintf(w, "\n%s\n", job.Printable(s.title))
		job.PrintTable(w, s.rows...)
	}
	fmt.Fprintln(w)
	for _, note := range r.notes() {
		fmt.Fprintln(w, job.Printable(note.Text))
	}
	job.PrintWritten(w, r.written...)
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
		return fmt.Sprintf("Compared %s with %s over %s and %s", job.Count(len(r.Candidates)-1, "simulator"),
			r.Reference, job.Count(r.Candidates[0].Steps/r.Trials, "step"), job.Count(r.Trials, "seed"))
	}
	return fmt.Sprintf("Cross-validated %s on %d folds of consecutive rows", job.Count(len(r.Candidates), "model"), r.Trials)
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
		return []string{plusMinus(*out.Distance), figure("%.2f", *out.Ratio), s.RMSE.Estimate.String(), s.SMSE.Estimate.String(), s.MSLL.Estimate.String(), coverage(s)}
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
	return r.tabulate("Cost", []string{"seconds a run", "retained halfway", "at the end", "at most"}, func(row compare.Row) []string {
		cells := []string{fmt.Sprintf("%.3g", row.Seconds), "-", "-", "-"}
		if n := len(row.Retained); n > 0 {
			cells[1], cells[2], cells[3] = job.Number(row.Retained[max(n-2, 0)].Mean), job.Number(row.Retained[n-1].Mean), fmt.Sprintf("%.0f", row.Retained[n-1].Max)
		}
		return cells
	})
}

// notes say how to read the sheets, and what went wrong.
func (r *Result) notes() []report.Verdict {
	var notes []report.Verdict
	if r.ofSimulators() {
		notes = append(notes, report.Verdict{Text: "The yardstick's distance is Monte Carlo error alone, so a ratio near 1 is as close as these samples can show."})
	}
	if r.Trials > 1 {
		notes = append(notes, report.Verdict{Text: fmt.Sprintf("± is the 95%% confidence interval of the mean over the %ss.", r.trial())})
	} else {
		notes = append(notes, report.Verdict{Text: "One seed gives no confidence interval; --repeats 10 does."})
	}
	for c, row := range r.Candidates {
		if len(row.Diverged) > 0 {
			text := fmt.Sprintf("%s diverged in %d of %s (%s), so its free run has no mean score.",
				r.label(c), len(row.Diverged), job.Count(r.Trials, r.trial()), list(row.Diverged))
			notes = append(notes, report.Verdict{Level: report.Bad, Text: text})
		} else if row.Lost > 0 {
			text := fmt.Sprintf("%s: %d of the trajectories ran away, and are left out of the scores from there.", r.label(c), row.Lost)
			notes = append(notes, report.Verdict{Level: report.Caution, Text: text})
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
	return report.Percent(float64(s.Coverage95.Estimate))
}

func list(numbers []int) string {
	words := make([]string, len(numbers))
	for i, n := range numbers {
		words[i] = strconv.Itoa(n)
	}
	return strings.Join(words, ", ")
}
