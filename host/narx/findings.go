package narx

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gpx/gpx/host/internal/words"
	"github.com/gpx/gpx/host/model"
)

// findings words what a user of the model should know of its training.
func (m *Model) findings() (all []model.Finding) {
	add := func(level model.Level, format string, args ...any) {
		all = append(all, model.Finding{Level: level, Text: fmt.Sprintf(format, args...)})
	}
	switch l := m.Log; {
	case len(l.Determined) > 0:
		add(model.Bad, "In training, %s followed wholly from the outputs, as under feedback at one setpoint. "+
			"The model may be the controller's inverse, and not the plant.", quoted(l.Determined))
	case m.readsControllerAtOnce():
		add(model.Bad, "The log was taken under feedback, and the model reads %s in the same row as the outputs, "+
			"which gives them away. Set --nk 1 or more.", quoted(l.Controlled))
	case len(l.Controlled) > 0:
		add(model.Note, "The log was taken under feedback: %s reacted to the outputs. The model is of the plant alone.",
			quoted(l.Controlled))
	}
	var constant, entangled, idle []string
	inputs := m.plainColumns()[:m.inputs()]
	for j, c := range inputs {
		switch {
		case c.Min == c.Max:
			constant = append(constant, c.Name)
		case model.Entangled(inputs, j):
			entangled = append(entangled, c.Name)
		case m.isIdle(j) && !slices.Contains(m.Log.Setpoints, c.Name):
			idle = append(idle, c.Name)
		}
	}
	if len(constant) > 0 {
		add(model.Note, "In training, %s never moved, so nothing is known of the effect.", quoted(constant))
	}
	if len(entangled) > 0 {
		add(model.Note, "In training, %s moved together, so their effects cannot be told apart and have no gains. "+
			"The model holds only while they keep that relation; to do without it, log them moving apart.",
			quoted(entangled))
	}
	if len(m.Log.Setpoints) > 0 {
		add(model.Note, "The model does not read %s: a setpoint acts on the plant only through the controller. "+
			"If it acts directly too, name its lags with --lags.",
			quoted(m.Log.Setpoints))
	}
	if len(idle) > 0 {
		add(model.Note, "No effect was found of %s, which the model does not read.", quoted(idle))
	}
	if len(m.Log.Held) > 0 {
		add(model.Note, "Each sample of %s is repeated until the next, so the repeats count as gaps "+
			"(--keep-bad-rows keeps them).", quoted(m.Log.Held))
	}
	if m.Log.BadValues > 0 {
		add(model.Note, "Training left out %s (--keep-bad-rows keeps them): %s.",
			words.Count(m.Log.BadValues, "bad value"), m.Log.listBadRows())
	}
	for o := 0; m.Calibration != nil && o < len(m.Calibration.Trends); o++ {
		if c, trend := m.outputColumn(o), m.Calibration.Trends[o]; trend != 0 {
			add(model.Note, "%s: with the inputs held, it drifts by about %s a row. "+
				"Bands allow for that to go on, or to end.", c.Name, words.Number(trend*(c.Max-c.Min)))
		}
	}
	for o := 0; m.Calibration != nil && o < len(m.Calibration.RMSE) && m.inputs() > 0; o++ {
		const weak = 0.7 // of the standard deviation, so that half the variance is unexplained
		c, rmse := m.outputColumn(o), m.Calibration.RMSE[o]
		if rmse*rmse > weak*weak*c.Variance && m.Calibration.Feedback == model.Latent {
			add(model.Caution, "%s: the inputs explain little of it. "+
				"Held-out free runs had an RMSE of %s, against a standard deviation of %s.",
				c.Name, words.Number(rmse), words.Number(math.Sqrt(c.Variance)))
		}
	}
	return all
}

// isIdle reports whether an input moved on its own, and did nothing.
func (m *Model) isIdle(input int) bool {
	c := m.Columns[input]
	return c.Min < c.Max && c.Tie == nil && slices.Contains(m.Log.Idle, c.Name)
}

// readsControllerAtOnce reports whether a member reads, at lag 0, an input that reacts to the outputs of that row.
func (m *Model) readsControllerAtOnce() bool {
	for _, member := range m.Members {
		for _, r := range member.Layout.Regressors {
			name := m.Columns[r.Column].Name
			if r.Lag == 0 && slices.Contains(m.Log.Controlled, name) && !slices.Contains(m.Log.Direct, name) {
				return true
			}
		}
	}
	return false
}

func (l Log) listBadRows() string {
	const most = 10
	var items []string
	for _, b := range l.BadRows[:min(len(l.BadRows), most)] {
		rows := fmt.Sprintf("row %d", b.First)
		if b.Last > b.First {
			rows = fmt.Sprintf("rows %d to %d", b.First, b.Last)
		}
		if b.Experiment > 0 {
			rows += fmt.Sprintf(" of experiment %d", b.Experiment)
		}
		items = append(items, fmt.Sprintf("%q in %s (%s, %s)", b.Column, rows, b.Kind, words.Number(b.Value)))
	}
	if len(l.BadRows) > most {
		items = append(items, "and more, which --json lists")
	}
	return strings.Join(items, "; ")
}

func quoted(names []string) string {
	all := make([]string, len(names))
	for i, name := range names {
		all[i] = strconv.Quote(name)
	}
	return strings.Join(all, ", ")
}
