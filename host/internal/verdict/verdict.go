// Package verdict says how far to trust a forecast, and why.
package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/host/internal/words"
	"github.com/gpx/gpx/host/model"
)

// The thresholds of the findings. They are rules of thumb, so each also gives its figure.
const (
	goodFit, poorFit           = 80, 50    // percent
	goodCoverage, poorCoverage = 0.87, 0.7 // of a 95% band, whose errors are far from independent
	wideBand                   = 4         // half-width over RMSE; a Gaussian's is 2
	tie                        = 0.05      // a smaller relative difference in RMSE is no difference
	clearlyWorse               = 1.5       // a smaller ratio of RMSE is within the luck of one run under a load
	slightExcursion            = 0.05      // of the training range's width, and of the rows
	manyDiverged               = 0.1
	fewRows                    = 30
)

// Verdict says in one sentence how far to trust a result.
type Verdict struct {
	model.Finding
	Reasons []model.Finding `json:"reasons"` // the most serious first, which decides
}

// Judge weighs a forecast, with what the fit found. linear holds, by output, the RMSE of a linear model's
// free run over the same rows, if there is one.
func Judge(f *model.Forecast, fit []model.Finding, linear []score.Value) Verdict {
	j := judge{Forecast: f, run: "simulation"}
	if f.Ahead > 0 {
		j.run = "prediction"
	}
	for o := range f.Outputs {
		j.scores = append(j.scores, f.Scores(o))
		j.scored = max(j.scored, j.scores[o].ScoredRows)
	}
	j.reasons = slices.Concat(fit, f.Findings)
	j.evidence()
	j.divergence()
	j.extrapolation()
	for o, c := range f.OutputColumns() {
		if s := j.scores[o]; s.ScoredRows > 0 {
			j.accuracy(c.Name, s)
			if len(linear) > 0 {
				j.againstLinear(c.Name, s.RMSE, linear[o])
			}
			j.coverage(c.Name, s)
			if marks := f.Outputs[o].Alarm; marks != nil {
				j.alarms(c.Name, marks, s.ScoredRows)
			}
		} else if f.Simulator != "" && f.Factors == nil {
			j.add(model.Caution, "%s: the bands are uncalibrated, and may be too narrow.", c.Name)
		}
	}
	slices.SortStableFunc(j.reasons, func(a, b model.Finding) int { return cmp.Compare(b.Level, a.Level) })
	return Verdict{j.headline(), j.reasons}
}

type judge struct {
	*model.Forecast
	run     string // what to call it
	scores  []score.Scores
	scored  int // the most rows of any output
	reasons []model.Finding
}

func (j *judge) add(level model.Level, format string, args ...any) {
	j.reasons = append(j.reasons, model.Finding{Level: level, Text: fmt.Sprintf(format, args...)})
}

func (j *judge) headline() model.Finding {
	level, text := model.Caution, "Use this model with care."
	switch worst := j.reasons[0].Level; {
	case worst == model.Bad:
		level, text = model.Bad, "Do not rely on this "+j.run+"."
	case j.scored == 0:
		text = "This is a prediction only: nothing here checks the model against measurements."
	case j.TrainedRows >= j.scored:
		text = "Not validated: the model was scored on its own training rows."
	case worst == model.Caution:
	case j.Ahead > 0:
		level = model.Good
		text = "The model predicts well on data that it was not trained on. A free run is the harder test."
	default:
		level = model.Good
		text = "The model holds up on data that it was not trained on. Trust it under conditions like these."
	}
	return model.Finding{Level: level, Text: text}
}

// evidence says what the scores rest on. It always adds a reason.
func (j *judge) evidence() {
	switch rows := words.Count(j.scored, "row"); {
	case j.scored == 0:
		j.add(model.Note, "No output was measured here. "+
			"To judge the model, fit with --holdout or simulate a measured record.")
		return
	case j.Ahead > 0:
		j.add(model.Note, "Judged on %s, each %s ahead.", rows, words.Count(j.Ahead, "step"))
	default:
		j.add(model.Note, "Judged on %s, in %s.", rows, words.Count(len(j.Runs), "free run"))
	}
	if j.TrainedRows > 0 {
		j.add(model.Caution, "The model was trained on %d of these rows, so the scores flatter it.", j.TrainedRows)
	}
	for o, c := range j.OutputColumns() {
		if rows := j.scores[o].ScoredRows; rows < fewRows {
			j.add(model.Caution, "%s: too little to judge by, with %s.", c.Name, words.Count(rows, "scored row"))
		}
	}
}

func (j *judge) accuracy(name string, s score.Scores) {
	figures := fmt.Sprintf("(fit %s, RMSE %v).", words.Percent(float64(s.FitPercent)/100), s.RMSE)
	switch {
	case !s.RMSE.Defined():
		j.add(model.Bad, "%s: the %s ran away.", name, j.run)
	case !s.FitPercent.Defined():
		j.add(model.Caution, "%s: the measurements are constant, so they do not test the dynamics (RMSE %v).",
			name, s.RMSE)
	case s.FitPercent >= goodFit:
		j.add(model.Good, "%s: the %s follows the measurements closely %s", name, j.run, figures)
	case j.Record.Inputs > 0 && s.Coverage95 >= goodCoverage && s.FitPercent > 0:
		j.add(model.Note, "%s: the inputs explain only part of it %s The band foresaw the rest.", name, figures)
	case s.FitPercent >= poorFit:
		j.add(model.Caution, "%s: the %s follows the measurements only roughly %s Noise also lowers the fit.",
			name, j.run, figures)
	case j.Record.Inputs == 0:
		j.add(model.Caution, "%s: the mean does not follow the measurements %s With no input to go by, "+
			"rely on the bands.", name, figures)
	case s.Coverage95 >= goodCoverage:
		j.add(model.Caution, "%s: the mean does not follow the measurements %s The band foresaw that.", name, figures)
	default:
		j.add(model.Bad, "%s: the %s misses much of what was measured %s", name, j.run, figures)
	}
}

func (j *judge) againstLinear(name string, own, linear score.Value) {
	figures := fmt.Sprintf("(RMSE %v against %v).", own, linear)
	switch {
	case !own.Defined():
	case !linear.Defined():
		j.add(model.Note, "%s: the linear ARX model runs away, so it is no yardstick.", name)
	case own > linear*clearlyWorse:
		j.add(model.Caution, "%s: the model is worse than a linear ARX model %s", name, figures)
	case own < linear*(1-tie):
		j.add(model.Good, "%s: the model beats a linear ARX model %s", name, figures)
	case own > linear*(1+tie):
		j.add(model.Note, "%s: a linear ARX model does a little better here %s", name, figures)
	default:
		j.add(model.Note, "%s: a linear ARX model does as well %s", name, figures)
	}
}

func (j *judge) coverage(name string, s score.Scores) {
	holds := fmt.Sprintf("%s: the 95%% band holds %s of the measurements", name, words.Percent(float64(s.Coverage95)))
	switch {
	case !s.Coverage95.Defined():
	case s.Coverage95 < poorCoverage:
		j.add(model.Bad, "%s: it is far too narrow, and so risks are understated.", holds)
	case s.Coverage95 < goodCoverage:
		j.add(model.Caution, "%s: it is too narrow.", holds)
	case s.HalfWidth95 > wideBand*s.RMSE:
		level := model.Note
		spread := s.RMSE / (1 - s.FitPercent/100)
		if !(s.HalfWidth95 < 2*spread) { // It says no more than the data's own.
			level = model.Caution
		}
		j.add(level, "%s, but is much wider than the errors (half-width %v).", holds, s.HalfWidth95)
	default:
		j.add(model.Good, "%s.", holds)
	}
}

func (j *judge) divergence() {
	if j.Diverged == 0 {
		if j.Simulator != "" && j.Samples > 0 {
			j.add(model.Good, "None of %d trajectories diverged.", j.Samples)
		}
		return
	}
	level := model.Caution
	if float64(j.Diverged) > manyDiverged*float64(j.Samples) {
		level = model.Bad
	}
	j.add(level, "%d of %d trajectories diverged, the first at row %d; they are left out from there.",
		j.Diverged, j.Samples, j.Record.RowNumber(j.Rows[j.FirstDiverged]))
}

// held reports whether every output was measured in enough rows, and its band held them.
func (j *judge) held() bool {
	return !slices.ContainsFunc(j.scores, func(s score.Scores) bool {
		return s.ScoredRows < fewRows || s.Coverage95 < goodCoverage
	})
}

func (j *judge) extrapolation() {
	const mostNames = 4
	all := Excursions(j.Forecast)
	slices.SortStableFunc(all, func(a, b Excursion) int { return cmp.Compare(b.Farthest, a.Farthest) })
	var left []string
	serious := false
	for _, e := range all {
		if e.Rows > 0 {
			left = append(left, fmt.Sprintf("%s in %s", j.Columns[e.Column].Name, words.Count(e.Rows, "row")))
			serious = serious || e.Farthest > slightExcursion || float64(e.Rows) > slightExcursion*float64(len(j.Rows))
		}
	}
	if len(left) > mostNames {
		left = append(left[:mostNames], "and "+words.Count(len(left)-mostNames, "more column"))
	}
	switch list := strings.Join(left, ", "); {
	case len(all) == 0:
	case len(left) == 0:
		j.add(model.Good, "The run stayed within the range of the training data.")
	case serious && j.held():
		j.add(model.Note, "The run left the range of the training data, and the band held: %s.", list)
	case serious:
		j.add(model.Caution, "The run left the range of the training data, where the model guesses: %s.", list)
	default:
		j.add(model.Note, "The run went slightly outside the range of the training data: %s.", list)
	}
}
