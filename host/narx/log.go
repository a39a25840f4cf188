package narx

import (
	"slices"

	"github.com/gpx/gpx/host/internal/folds"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx/internal/diagnose"
	"github.com/gpx/gpx/host/narx/internal/lags"
	"github.com/gpx/gpx/host/narx/internal/priors"
	"github.com/gpx/gpx/sdk/linalg"
)

// Log is what a fit found out about its training data.
type Log struct {
	// Controlled names the inputs that react to the outputs, and Determined those that do nothing else.
	Controlled []string `json:"feedback,omitempty"`
	Determined []string `json:"determined_by_outputs,omitempty"`
	// Direct names the controlled ones whose effect within the row is the plant's all the same.
	Direct []string `json:"acting_at_once,omitempty"`
	// Held names the outputs that repeat each sample until the next. The repeats count as gaps, in runs too.
	Held []string `json:"held_outputs,omitempty"`
	// Idle names the inputs that were dropped, since they do nothing, or nothing that others do not.
	Idle []string `json:"dropped_inputs,omitempty"`
	// Setpoints names those among them that a controller made an output follow.
	Setpoints []string `json:"setpoints,omitempty"`
	// BadValues counts those that were left out, and BadRows lists the first stretches of them.
	BadValues int       `json:"bad_values,omitempty"`
	BadRows   []BadRows `json:"bad_rows,omitempty"`

	tight bool // a controller gives most of some input
}

// BadRows is a stretch of one column that was left out of training.
type BadRows struct {
	Kind       diagnose.FaultKind `json:"kind"`
	Column     string             `json:"column"`
	Experiment int                `json:"experiment,omitempty"` // from 1, if there are several
	First      int                `json:"first_row"`
	Last       int                `json:"last_row"`
	Value      float64            `json:"value"`
}

const mostBadRows = 1000

// withoutBadRows returns a copy of the record with gaps in place of its bad values.
func withoutBadRows(r Record, inTime bool) (_ Record, log Log) {
	r.Values = r.Values.Clone()
	experiments := make([]linalg.Matrix, len(r.Experiments))
	for i, e := range r.Experiments {
		experiments[i] = r.Rows(e)
	}
	for j := r.Inputs; j < len(r.Signals) && inTime; j++ {
		if diagnose.Held(experiments, j) {
			log.Held = append(log.Held, r.Signals[j].Name)
		}
	}
	log.unhold(r)
	for _, f := range diagnose.Remove(experiments, r.Inputs, inTime) {
		from := r.Experiments[f.Experiment].From
		bad := BadRows{Kind: f.Kind, Column: r.Signals[f.Column].Name, First: r.RowNumber(from + f.From), Last: r.RowNumber(from + f.To - 1), Value: f.Value}
		if len(experiments) > 1 {
			bad.Experiment = f.Experiment + 1
		}
		if log.BadValues += f.To - f.From; len(log.BadRows) < mostBadRows {
			log.BadRows = append(log.BadRows, bad)
		}
	}
	return r, log
}

// unhold replaces the repeats of held outputs by gaps, in place.
func (l Log) unhold(r Record) {
	for j, s := range r.Signals {
		for i := 0; slices.Contains(l.Held, s.Name) && i < len(r.Experiments); i++ {
			diagnose.Unhold(r.Rows(r.Experiments[i]), j)
		}
	}
}

// diagnose notes how the inputs depend on the outputs, and returns the lags that a model may then read. Unless the user
// has named a structure, it refuses a log that cannot tell plant from controller.
func (l *Log) diagnose(r Record, s Structure) (lags.Space, error) {
	space, err := lags.NewSpace(r, s.lags())
	if err != nil {
		return space, err
	}
	for input, tie := range diagnose.Ties(r) {
		if tie != nil && space.CanDrop(input) { // A model would fit noise to what little is its own.
			space = space.Ignoring(input)
		}
	}
	if space.Static() || folds.Sparse(r) {
		return space, nil
	}
	standard := diagnose.Standardise(r)
	sample := folds.Division{Rows: priors.ScreenRows, Scored: priors.ScreenRows}.Divide(r).Record
	segments := standard.Segments(sample.Experiments)
	kinds := diagnose.Test(segments, r.Inputs)
	if s.MovedSetpoint && r.Inputs > 0 && slices.Max(kinds) == diagnose.Open { // Nothing says which input it is.
		kinds = slices.Repeat([]diagnose.Kind{diagnose.Controlled}, r.Inputs)
	}
	for input, kind := range kinds {
		name := r.Signals[input].Name
		if kind == diagnose.Open {
			if diagnose.Opposes(segments, r.Inputs, input) {
				space.Earliest[input] = 1
			}
			continue
		}
		l.Controlled = append(l.Controlled, name)
		if kind == diagnose.Determined && !s.MovedSetpoint {
			l.Determined = append(l.Determined, name)
		} else if diagnose.ActsAtOnce(segments, r.Inputs, input) {
			l.Direct = append(l.Direct, name)
			continue
		}
		l.tight = l.tight || kind >= diagnose.Switched || s.MovedSetpoint || diagnose.Tight(segments, r.Inputs, input)
		space.Earliest[input] = 1 // In the same row it gives the output away.
	}
	if len(l.Determined) > 0 && !space.NamesOrders() && s.NK == nil && s.Approximation == "" {
		return space, r.Errorf("column %q follows from the outputs, as it does under feedback control at one setpoint, "+
			"so the log cannot tell the plant from its controller; log some steps of the setpoint, add a small signal "+
			"of its own to that input, or put the loop in manual and step it; if the setpoint did move, name its column "+
			"with --setpoint; to fit all the same, name the structure, as with --na 1 --nb 1 --nk 1, or give --nk 0 if "+
			"there is no controller and the plant answers at once", l.Determined[0])
	}
	for _, input := range diagnose.Setpoints(segments, kinds, standard.Centres, standard.Sizes) {
		if space.CanDrop(input) { // It would take the plant's gain, and leave the loop's.
			space, l.Setpoints = space.Ignoring(input), append(l.Setpoints, r.Signals[input].Name)
		}
	}
	return space, nil
}

// unread names the inputs that no member reads, though the user left them open.
func (m *Model) unread(s Structure) (names []string) {
	space, _ := lags.NewSpace(model.Blank(m.signals(), m.inputs(), 0, 0, nil), s.lags())
	for input, c := range m.Columns[:m.inputs()] {
		reads := func(member Member) bool { return len(lags.OfColumn(member.Layout, input)) > 0 }
		if space.CanDrop(input) && !slices.ContainsFunc(m.Members, reads) {
			names = append(names, c.Name)
		}
	}
	return names
}
