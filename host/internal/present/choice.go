package present

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/gpx/gpx/host/internal/words"
	"github.com/gpx/gpx/host/model"
)

// Choice is the summary of a search and a calibration.
type Choice struct {
	Candidates []model.Trial `json:"candidates,omitempty"`
	// Uncalibrated is why the model has no calibration, unless that was asked for.
	Uncalibrated string `json:"uncalibrated,omitempty"`
	// Predictive is true if the errors are those of predictions one step ahead.
	Predictive bool `json:"judged_one_step_ahead,omitempty"`
	// Config is the job that skips the search, if there is one.
	Config string `json:"-"`
}

// Print shows the chosen candidates beside the linear one.
func (c Choice) Print(w io.Writer) {
	if c.Uncalibrated != "" {
		fmt.Fprintf(w, "The bands are uncalibrated: %s.\n", c.Uncalibrated)
	}
	if len(c.Candidates) == 0 {
		return
	}
	by := "evidence and by forecasts"
	if c.Predictive {
		by = "predictions one step ahead"
	}
	fmt.Fprintf(w, "\nChosen from %s by %s of held-out training rows (--json lists all)\n",
		words.Count(len(c.Candidates), "candidate"), by)
	rows := [][]string{{"", "RMSE", "lags", "kernel", "approximation", "size"}}
	add := func(label string, t model.Trial) {
		rmse := words.Numbers(t.RMSE)
		if len(t.SampledRMSE) > 0 {
			rmse = words.Numbers(t.SampledRMSE)
		} else if len(t.RMSE) == 0 {
			rmse = "unstable"
		}
		size := strconv.Itoa(t.Inducing) + " inducing"
		if t.States > 0 {
			size = words.Count(t.States, "state") + ", " + words.Count(t.Curves, "curve")
		}
		rows = append(rows, []string{label, rmse, strings.Join(t.Lags, " "), t.Kernel, t.Approximation, size})
	}
	chosen := slices.DeleteFunc(slices.Clone(c.Candidates), func(t model.Trial) bool { return !t.Chosen })
	slices.SortStableFunc(chosen, func(a, b model.Trial) int { return cmp.Compare(b.Weight, a.Weight) })
	for _, t := range chosen {
		if len(chosen) == 1 {
			add("chosen", t)
		} else {
			add("weight "+words.Number(t.Weight), t)
		}
	}
	linear := slices.IndexFunc(c.Candidates, func(t model.Trial) bool { return t.Linear && t.Failure == "" })
	if linear >= 0 && !c.Candidates[linear].Chosen {
		add("linear", c.Candidates[linear])
	}
	Table(w, rows...)
	failed := slices.DeleteFunc(slices.Clone(c.Candidates), func(t model.Trial) bool { return t.Failure == "" })
	if len(failed) > 0 {
		fmt.Fprintf(w, "%s failed; the first: %s\n", words.Count(len(failed), "candidate"), failed[0].Failure)
	}
	if c.Config != "" {
		fmt.Fprintf(w, "\nThis job, for gpx run, fits the same model without the search\n%s\n", c.Config)
	}
}
