package compare

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gpx/gpx/host/internal/ordered"
	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/host/plugins"
)

// level is that of every confidence interval.
const level = 0.95

// Table is the result of a comparison. Figures are means over the trials, with 95% intervals. One trial
// that lacks a figure leaves its mean undefined, since a failure must not improve it.
type Table struct {
	Reference  string `json:"reference,omitempty"` // see [Part]
	Trials     int    `json:"trials"`
	Candidates []Row  `json:"candidates"`
}

// Row is one candidate's result.
type Row struct {
	Name      string   `json:"name"`
	Simulator string   `json:"simulator,omitempty"`
	Steps     int      `json:"steps"` // in all trials together
	Seconds   float64  `json:"seconds"`
	Lost      int      `json:"lost_trajectories"`
	Diverged  []int    `json:"diverged_trials"` // from 1
	Counters  Counters `json:"-"`
	Outputs   []Output `json:"-"`
	// Provenance is that of the first trial.
	Provenance []plugins.Use `json:"provenance"`
}

// MarshalJSON gives each counter under its own name.
func (r Row) MarshalJSON() ([]byte, error) {
	type fields Row // without this method
	isOutputs := func(c ordered.Entry[[]Count]) bool { return c.Name == "outputs" }
	counters := slices.DeleteFunc(slices.Clone(r.Counters), isOutputs)
	return ordered.Join(ordered.Of(fields(r)), counters, ordered.Object{ordered.Member("outputs", r.Outputs)})
}

// Output is one candidate's result for one output. What does not apply is nil.
type Output struct {
	Name     string          `json:"name"`
	Distance *score.Interval `json:"distance,omitempty"`
	// Ratio is the mean distance over the yardstick's.
	Ratio   *score.Value `json:"ratio,omitempty"`
	OneStep *Scores      `json:"one_step,omitempty"`
	FreeRun *Scores      `json:"free_run,omitempty"`
}

// Scores are those of [score.Scores], over the trials.
type Scores struct {
	RMSE score.Interval `json:"rmse"`
	// Excess is the RMSE less that of the candidate with the lowest mean, trial by trial. Folds differ
	// far more than candidates do, so this interval is the one that tells candidates apart.
	Excess     score.Interval `json:"rmse_excess"`
	SMSE       score.Interval `json:"smse"`
	MSLL       score.Interval `json:"msll"`
	Coverage95 score.Interval `json:"coverage95"`
}

// Merge turns one part for each of the units, in any order, into a table.
func Merge(units []Unit, parts []Part) (Table, error) {
	trials, err := arrange(units, parts)
	if err != nil {
		return Table{}, err
	}
	t := Table{Reference: parts[0].Reference, Trials: len(trials[0])}
	for _, own := range trials {
		t.Candidates = append(t.Candidates, newRow(own))
	}
	for o := range parts[0].Outputs {
		oneStep := pool(trials, func(p Part) *score.Scores { return p.Outputs[o].OneStep })
		freeRun := pool(trials, func(p Part) *score.Scores { return p.Outputs[o].FreeRun })
		for c, own := range trials {
			out := &t.Candidates[c].Outputs[o]
			out.OneStep, out.FreeRun = oneStep[c], freeRun[c]
			if t.Reference != "" {
				out.Distance = new(over(own, func(p Part) score.Value { return p.Outputs[o].Distance }))
				out.Ratio = new(out.Distance.Estimate / t.Candidates[0].Outputs[o].Distance.Estimate)
			}
		}
	}
	return t, nil
}

// arrange returns the parts by candidate and trial.
func arrange(units []Unit, parts []Part) ([][]Part, error) {
	if len(parts) != len(units) || len(units) == 0 {
		return nil, fmt.Errorf("the comparison has %d units, but there are %d parts", len(units), len(parts))
	}
	byUnit := func(a, b Part) int { return cmp.Or(a.Trial-b.Trial, a.Candidate-b.Candidate) }
	parts = slices.SortedFunc(slices.Values(parts), byUnit)
	trials := make([][]Part, units[len(units)-1].Candidate+1)
	for i, p := range parts {
		if p.Unit != units[i] {
			return nil, fmt.Errorf("the parts do not hold candidate %d in trial %d exactly once",
				units[i].Candidate+1, units[i].Trial+1)
		}
		sameNames := p.Name == parts[p.Candidate].Name && p.Reference == parts[0].Reference
		if !sameNames || !slices.EqualFunc(p.Outputs, parts[0].Outputs, alike) {
			return nil, errors.New("the parts come from different comparisons")
		}
		trials[p.Candidate] = append(trials[p.Candidate], p)
	}
	return trials, nil
}

func alike(a, b Measured) bool {
	return a.Name == b.Name && (a.OneStep == nil) == (b.OneStep == nil) && (a.FreeRun == nil) == (b.FreeRun == nil)
}

func newRow(trials []Part) Row {
	r := Row{Name: trials[0].Name, Simulator: trials[0].Simulator, Diverged: []int{}, Provenance: trials[0].Provenance}
	for _, c := range trials[0].Counters {
		if curve := meanCounts(trials, c.Name); curve != nil {
			r.Counters.Add(c.Name, curve)
		}
	}
	for _, p := range trials {
		r.Steps, r.Lost, r.Seconds = r.Steps+p.Steps, r.Lost+p.Lost, r.Seconds+p.Seconds/float64(len(trials))
		if p.Diverged {
			r.Diverged = append(r.Diverged, p.Trial+1)
		}
	}
	for _, m := range trials[0].Outputs {
		r.Outputs = append(r.Outputs, Output{Name: m.Name})
	}
	return r
}

// meanCounts returns a counter's mean over the trials, or nil if one of them lacks it.
func meanCounts(trials []Part, name string) []Count {
	first, _ := trials[0].Counters.Get(name)
	curve := make([]Count, len(first))
	for _, p := range trials {
		own, _ := p.Counters.Get(name)
		if len(own) != len(curve) {
			return nil
		}
		for i, c := range own {
			curve[i] = Count{c.Steps, curve[i].Mean + c.Mean, max(curve[i].Max, c.Max)}
		}
	}
	for i := range curve {
		curve[i].Mean /= float64(len(trials))
	}
	return curve
}

// pool returns each candidate's scores of one kind over its trials.
func pool(trials [][]Part, scores func(Part) *score.Scores) []*Scores {
	pooled, best := make([]*Scores, len(trials)), 0
	if scores(trials[0][0]) == nil {
		return pooled
	}
	for c, own := range trials {
		pooled[c] = &Scores{
			RMSE:       over(own, func(p Part) score.Value { return scores(p).RMSE }),
			SMSE:       over(own, func(p Part) score.Value { return scores(p).SMSE }),
			MSLL:       over(own, func(p Part) score.Value { return scores(p).MSLL }),
			Coverage95: over(own, func(p Part) score.Value { return scores(p).Coverage95 }),
		}
		if lowest := pooled[best].RMSE.Estimate; !lowest.Defined() || pooled[c].RMSE.Estimate < lowest {
			best = c
		}
	}
	for c, own := range trials {
		excess := func(p Part) score.Value { return scores(p).RMSE - scores(trials[best][p.Trial]).RMSE }
		pooled[c].Excess = over(own, excess)
	}
	return pooled
}

func over(trials []Part, figure func(Part) score.Value) score.Interval {
	values := make([]float64, len(trials))
	for i, p := range trials {
		values[i] = float64(figure(p))
	}
	return score.MeanInterval(values, level)
}
