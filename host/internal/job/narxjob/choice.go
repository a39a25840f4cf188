package narxjob

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/gpx/gpx/host/internal/auto"
	"github.com/gpx/gpx/host/internal/job"
)

// Choice is what a fit found on held-out rows.
type Choice struct {
	Candidates []auto.Trial `json:"candidates,omitempty"`
	// Uncalibrated is why the model has no calibration, unless that was asked for.
	Uncalibrated string `json:"uncalibrated,omitempty"`
}

func choiceOf(fitted *auto.Result) Choice {
	c := Choice{Candidates: fitted.Trials}
	if fitted.Uncalibrated != nil {
		c.Uncalibrated = fitted.Uncalibrated.Error()
	}
	return c
}

// printChoice shows the chosen candidate beside the linear ones, and the job that skips the search.
func (c Choice) printChoice(w io.Writer, config string) {
	if c.Uncalibrated != "" {
		fmt.Fprintf(w, "The bands are uncalibrated: %s.\n", job.Printable(c.Uncalibrated))
	}
	if len(c.Candidates) == 0 {
		return
	}
	fmt.Fprintf(w, "\nChosen from %s by free runs on held-out training rows (--json lists all)\n", job.Count(len(c.Candidates), "candidate"))
	rows := [][]string{{"", "RMSE", "lags", "kernel", "approximation", "inducing"}}
	add := func(label string, t auto.Trial) {
		rmse := numbers(t.RMSE)
		if len(t.SampledRMSE) > 0 {
			rmse = numbers(t.SampledRMSE)
		} else if len(t.RMSE) == 0 {
			rmse = "unstable"
		}
		rows = append(rows, []string{label, rmse, strings.Join(t.Lags, " "), t.Kernel, t.Approximation, strconv.Itoa(t.Inducing)})
	}
	add("chosen", c.Candidates[slices.IndexFunc(c.Candidates, func(t auto.Trial) bool { return t.Chosen })])
	if i := slices.IndexFunc(c.Candidates, func(t auto.Trial) bool { return t.Linear && t.Failure == "" }); i >= 0 && !c.Candidates[i].Chosen {
		add("linear", c.Candidates[i])
	}
	job.PrintTable(w, rows...)
	if failed := slices.DeleteFunc(slices.Clone(c.Candidates), func(t auto.Trial) bool { return t.Failure == "" }); len(failed) > 0 {
		fmt.Fprintf(w, "%s failed; the first: %s\n", job.Count(len(failed), "candidate"), job.Printable(failed[0].Failure))
	}
	fmt.Fprintf(w, "\nThis job, for gpx run, fits the same model without the search\n%s\n", job.Printable(config))
}
