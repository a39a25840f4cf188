package narx

import (
	"slices"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx/internal/diagnose"
	"github.com/gpx/gpx/host/narx/internal/lags"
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
	Kind       FaultKind `json:"kind"`
	Column     string    `json:"column"`
	Experiment int       `json:"experiment,omitempty"` // from 1, if there are several
	First      int       `json:"first_row"`
	Last       int       `json:"last_row"`
	Value      float64   `json:"value"`
}

const mostBadRows = 1000

// withoutBadRows returns a copy of the record with gaps in place of its bad values and, if the model can bridge them,
// of the repeats of held outputs.
func withoutBadRows(r Record, inTime, bridges bool) (_ Record, log Log) {
	r.Values = r.Values.Clone()
	experiments := make([]linalg.Matrix, len(r.Experiments))
	for i, e := range r.Experiments {
		experiments[i] = r.Rows(e)
	}
	for j := r.Inputs; j < len(r.Signals) && bridges; j++ {
		if diagnose.Held(experiments, r.Inputs, j) {
			log.Held = append(log.Held, r.Signals[j].Name)
		}
	}
	for _, rows := range experiments {
		log.unhold(rows, r.Signals)
	}
	for _, f := range diagnose.Remove(experiments, r.Inputs, inTime) {
		from := r.Experiments[f.Experiment].From
		bad := BadRows{
			Kind:   f.Kind,
			Column: r.Signals[f.Column].Name,
			First:  r.RowNumber(from + f.From),
			Last:   r.RowNumber(from + f.To - 1),
			Value:  f.Value,
		}
		if len(experiments) > 1 {
			bad.Experiment = f.Experiment + 1
		}
		if log.BadValues += f.To - f.From; len(log.BadRows) < mostBadRows {
			log.BadRows = append(log.BadRows, bad)
		}
	}
	return r, log
}

// unhold replaces the repeats of held outputs in some consecutive rows by gaps.
func (l Log) unhold(rows linalg.Matrix, signals []model.Signal) {
	for j, s := range signals {
		if slices.Contains(l.Held, s.Name) {
			diagnose.Unhold(rows, j)
		}
	}
}

// unheld returns a record with those gaps, and leaves its values as they are.
func (l Log) unheld(r Record) Record {
	if len(l.Held) > 0 {
		r.Values = r.Values.Clone()
	}
	for _, e := range r.Experiments {
		l.unhold(r.Rows(e), r.Signals)
	}
	return r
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
