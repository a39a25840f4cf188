package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gpx/gpx/host/internal/validate/score"
	"github.com/gpx/gpx/host/internal/words"
)

// The thresholds of the verdicts. They are rules of thumb, so each verdict also gives its figure.
const (
	goodFit, poorFit           = 80, 50    // percent
	goodCoverage, poorCoverage = 0.87, 0.7 // of a 95% band, whose errors are far from independent
	wideBand                   = 4         // half-width over RMSE; a Gaussian's is 2
	tie                        = 0.05      // a smaller relative difference in RMSE is no difference
	slightExcursion            = 0.05      // of the training range's width, and of the rows
	manyDiverged               = 0.1
	fewRows                    = 30
)

// verdicts returns the answer and its reasons, the most serious first.
func (r *record) verdicts() (Verdict, []Verdict) {
	lines := slices.Concat(r.evidence(), r.divergence(), r.extrapolation())
	for _, o := range r.outputs {
		var own []Verdict
		if o.scores.ScoredRows > 0 {
			own = slices.Concat([]Verdict{r.accuracy(o)}, againstLinear(o), coverage(o))
		} else if o.BandFactor == 0 {
			own = []Verdict{{Caution, "the bands are uncalibrated, and may be too narrow."}}
		}
		for _, v := range own {
			lines = append(lines, Verdict{v.Level, o.Name + ": " + v.Text})
		}
	}
	for _, limit := range r.Limits {
		lines = append(lines, Verdict{Note, fmt.Sprintf("%s happens at some step with probability %s (Monte Carlo interval %s).",
			limit.Text, words.Percent(float64(limit.AnyStep.Estimate)), limit.interval())})
	}
	slices.SortStableFunc(lines, func(a, b Verdict) int { return cmp.Compare(b.Level, a.Level) })
	return r.headline(lines[0].Level), lines
}

func (r *record) scoredRows() int {
	rows := 0
	for _, o := range r.outputs {
		rows = max(rows, o.scores.ScoredRows)
	}
	return rows
}

func (r *record) headline(worst Level) Verdict {
	switch rows := r.scoredRows(); {
	case worst == Bad:
		return Verdict{Bad, "Do not rely on this simulation."}
	case rows == 0:
		return Verdict{Caution, "This is a prediction only: nothing here checks the model against measurements."}
	case r.TrainedRows >= rows:
		return Verdict{Caution, "Not validated: the model was scored on its own training rows."}
	case worst == Caution:
		return Verdict{Caution, "Use this model with care."}
	}
	return Verdict{Good, "The model holds up on data that it was not trained on. Trust it under conditions like these."}
}

// evidence says what the scores rest on. It is never empty.
func (r *record) evidence() []Verdict {
	rows := r.scoredRows()
	if rows == 0 {
		return []Verdict{{Note, "No output was measured here. To judge the model, fit with --holdout or simulate a measured record."}}
	}
	lines := []Verdict{{Note, fmt.Sprintf("Judged on %s, in a free run of %s.", counted(rows, "row"), r.horizon())}}
	if len(r.Runs) > 1 {
		lines[0].Text = fmt.Sprintf("Judged on %s, in %s of %s.", counted(rows, "row"), counted(len(r.Runs), "free run"), r.horizon())
	}
	if r.TrainedRows > 0 {
		lines = append(lines, Verdict{Caution, fmt.Sprintf("The model was trained on %s of the %s, which flatters every score. "+
			"Use other data, or fit with --holdout.", integer(min(r.TrainedRows, rows)), counted(rows, "scored row"))})
	}
	for _, o := range r.outputs {
		if o.scores.ScoredRows < fewRows {
			lines = append(lines, Verdict{Caution, fmt.Sprintf("%s: too little to judge by, with %s.",
				o.Name, counted(o.scores.ScoredRows, "scored row"))})
		}
	}
	return lines
}

func (r *record) accuracy(o output) Verdict {
	s := o.scores
	figures := fmt.Sprintf("(fit %s, RMSE %v).", words.Percent(float64(s.FitPercent)/100), s.RMSE)
	switch {
	case !s.RMSE.Defined():
		return Verdict{Bad, "the simulation ran away."}
	case !s.FitPercent.Defined():
		return Verdict{Caution, fmt.Sprintf("the measurements are constant, so they do not test the dynamics (RMSE %v).", s.RMSE)}
	case s.FitPercent >= goodFit:
		return Verdict{Good, "the simulation follows the measurements closely " + figures}
	case s.FitPercent >= poorFit:
		return Verdict{Caution, "the simulation follows the measurements only roughly " + figures + " Noise also lowers the fit."}
	case len(r.Inputs) == 0:
		return Verdict{Caution, "the simulated mean does not follow the measurements " + figures +
			" With no input, a long run forgets its start: go by the bands."}
	}
	return Verdict{Bad, "the simulation misses much of what was measured " + figures}
}

// againstLinear compares the free runs on the rows that both have.
func againstLinear(o output) []Verdict {
	if len(o.LinearFreeRun.Mean) == 0 {
		return nil
	}
	shared := where(o.scored, o.LinearFreeRun.Mean)
	own, linear := score.Compute(shared, o.FreeRun, o.Baseline).RMSE, score.Compute(shared, o.LinearFreeRun, o.Baseline).RMSE
	figures := fmt.Sprintf("(RMSE %v against %v).", own, linear)
	switch {
	case !own.Defined():
		return nil
	case !linear.Defined():
		return []Verdict{{Note, "the linear ARX model runs away, so it is no yardstick."}}
	case own > linear*(1+tie):
		return []Verdict{{Caution, "the model is worse than a linear ARX model " + figures}}
	case own < linear*(1-tie):
		return []Verdict{{Good, "the model beats a linear ARX model " + figures}}
	}
	return []Verdict{{Note, "a linear ARX model does as well " + figures}}
}

func coverage(o output) []Verdict {
	s := o.scores
	if !s.Coverage95.Defined() {
		return []Verdict{{Caution, "this run has no band, so it says nothing of its own uncertainty."}}
	}
	holds := "the 95% band holds " + words.Percent(float64(s.Coverage95)) + " of the measurements"
	switch {
	case s.Coverage95 < poorCoverage:
		return []Verdict{{Bad, holds + ": it is far too narrow, and so risks are understated."}}
	case s.Coverage95 < goodCoverage:
		return []Verdict{{Caution, holds + ": it is too narrow."}}
	case s.HalfWidth95 > wideBand*s.RMSE:
		return []Verdict{{Caution, fmt.Sprintf("%s, but is much wider than the errors (half-width %v).", holds, s.HalfWidth95)}}
	}
	return []Verdict{{Good, holds + "."}}
}

func (r *record) divergence() []Verdict {
	switch {
	case r.Samples == 0:
		return nil
	case r.Diverged == 0:
		return []Verdict{{Good, fmt.Sprintf("None of %s trajectories diverged.", integer(r.Samples))}}
	}
	v := Verdict{Caution, fmt.Sprintf("%s of %s trajectories diverged, the first at %s.",
		integer(r.Diverged), integer(r.Samples), r.place(min(max(r.FirstDiverged, 0), r.n-1)))}
	if float64(r.Diverged) > manyDiverged*float64(r.Samples) {
		v.Level = Bad
	}
	return []Verdict{v}
}

func (r *record) extrapolation() []Verdict {
	const mostNames = 4
	if len(r.ranges) == 0 {
		return nil
	}
	var left []string
	serious := false
	for _, e := range r.ranges {
		if e.rows > 0 {
			left = append(left, fmt.Sprintf("%s in %s", e.Name, counted(e.rows, "row")))
			serious = serious || e.beyond() > slightExcursion || float64(e.rows) > slightExcursion*float64(r.n)
		}
	}
	if len(left) > mostNames {
		left = append(left[:mostNames], "and "+counted(len(left)-mostNames, "more column"))
	}
	switch list := strings.Join(left, ", "); {
	case len(left) == 0:
		return []Verdict{{Good, "The run stayed within the range of the training data."}}
	case serious:
		return []Verdict{{Caution, "The run left the range of the training data, where the model guesses: " + list + "."}}
	default:
		return []Verdict{{Note, "The run went slightly outside the range of the training data: " + list + "."}}
	}
}
