package serve

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gpx/gpx/host/internal/timeaxis"
	"github.com/gpx/gpx/host/model"
)

// timing says how a model's requests give their times, and reads them.
type timing struct {
	name    string   // of the time column; empty if a request can have none
	columns []string // that may give the time together instead, as they did in training
	spec    timeaxis.Spec
	clock   *timeaxis.Clock // the model's, or nil
	step    *timeaxis.Clock // has the step that times of its kind must keep; may be nil
	uneven  bool            // each row is at its own time
}

func timingOf(m model.Info) timing {
	t := timing{name: "time", clock: m.Clock, step: m.Clock, uneven: m.Rows == model.Moments}
	t.spec = timeaxis.Spec{Zone: m.Reading.Zone, DateOrder: m.Reading.DateOrder}
	if m.Clock != nil {
		t.name = m.Clock.Name
		t.spec.Zone = m.Clock.Zone
	}
	signals := model.Names(model.Signals(m.Inputs, m.Outputs))
	if slices.Contains(signals, t.name) || m.Clock == nil && len(m.Reading.Time) > 0 { // --time none
		t.name = ""
	}
	onlyTime := func(name string) bool { return !slices.Contains(signals, name) }
	if len(m.Reading.Time) > 1 && slices.ContainsFunc(m.Reading.Time, onlyTime) {
		t.columns = m.Reading.Time
	}
	return t
}

// described lists the model's own time columns. It is nil for a model that has none and takes any times.
func (t timing) described() []string {
	switch {
	case t.columns != nil:
		return t.columns
	case t.name == "":
		return []string{}
	case t.clock == nil:
		return nil
	}
	return []string{t.name}
}

// columnsAmong returns those that hold the time, or nil.
func (t timing) columnsAmong(columns map[string]json.RawMessage) []string {
	absent := func(name string) bool { return columns[name] == nil }
	switch {
	case t.columns != nil && !slices.ContainsFunc(t.columns, absent):
		return t.columns
	case t.name != "" && !absent(t.name):
		return []string{t.name}
	}
	return nil
}

// timeline is the times of some rows, on even steps.
type timeline struct {
	axis    *timeaxis.Axis // has the skipped steps too; nil for a single time of no known step
	samples []int          // by row, its place on the axis
	// onClock says that the times can be compared with the model's. Others show only their own gaps.
	onClock   bool
	dateOrder string
}

// read takes the cells of at least one row. A fault of a row is a [timeaxis.SampleError].
func (t timing) read(columns []string, rows [][]string) (timeline, error) {
	spec := t.spec
	_, isNumber := numberOf(t.spelled(rows[0]))
	known := t.step != nil && t.step.IsDate() != isNumber
	if known { // A few rows with gaps do not show their step.
		spec.Every = stepText(*t.step)
	}
	builder, err := timeaxis.NewBuilder(spec, columns)
	if err != nil {
		return timeline{}, err
	}
	for i, cells := range rows {
		cells = t.spelled(cells)
		if v, ok := numberOf(cells); ok && !builder.HasDates() {
			builder.AddNumber(v)
		} else if err := builder.AddDate(cells); err != nil {
			return timeline{}, &timeaxis.SampleError{Sample: i, Cause: err.Error()}
		}
	}
	line := timeline{samples: []int{0}}
	if t.uneven {
		if line.axis, line.samples, err = builder.AsTheyAre(); err == nil && !slices.IsSorted(line.samples) {
			err = errors.New("its times go backwards")
		}
		line.onClock = true
		return line, err
	}
	if known || len(rows) > 1 {
		line.axis, line.samples, err = builder.Build([]int{0}, len(rows)+MaxSkipped)
		if err != nil {
			return line, err
		}
		isNumber = !line.axis.IsDate()
	}
	if isNumber && t.clock != nil && t.clock.IsDate() {
		return line, errors.New("its times are numbers, and the model's are dates")
	}
	line.dateOrder = builder.DateOrder()
	line.onClock = t.isComparable(line.axis)
	return line, t.checkStep(line)
}

// spelled writes out a number that stands for a date of the model's, such as 20240301 or a year.
func (t timing) spelled(cells []string) []string {
	v, ok := numberOf(cells)
	if !ok || t.clock == nil || !t.clock.IsDate() {
		return cells
	}
	if seconds, ok := timeaxis.PackedDate(v); ok {
		return []string{time.Unix(int64(seconds), 0).UTC().Format(time.DateTime)}
	}
	if date, err := time.Parse(t.clock.Layout, cells[0]); err == nil {
		return []string{date.Format(time.DateOnly)}
	}
	return cells
}

func numberOf(cells []string) (float64, bool) {
	v, err := strconv.ParseFloat(cells[0], 64)
	return v, len(cells) == 1 && err == nil && !math.IsNaN(v) && !math.IsInf(v, 0)
}

// stepText words a clock's step as --every takes it, with all its digits.
func stepText(c timeaxis.Clock) string {
	switch {
	case c.Step == 0:
		return c.Every()
	case c.IsDate():
		return strconv.FormatFloat(c.Step, 'f', -1, 64) + "s"
	}
	return strconv.FormatFloat(c.Step, 'g', -1, 64)
}

// isComparable is false where only one side has a zone or a calendar day, since the other could then mean any.
func (t timing) isComparable(axis *timeaxis.Axis) bool {
	if t.clock == nil || axis == nil || t.clock.IsDate() != axis.IsDate() {
		return false
	}
	given := axis.Clock()
	if t.clock.Zone == "" && given.Zone != "" && given.Zone != "Z" {
		return false
	}
	return timeOfDayOnly(*t.clock) == timeOfDayOnly(given)
}

func timeOfDayOnly(c timeaxis.Clock) bool {
	date, clock := timeaxis.Parts(c.Label(0))
	return clock && !date
}

// checkStep refuses times at another rate than the model's, whose lags and periods count rows.
func (t timing) checkStep(line timeline) error {
	if len(line.samples) < 2 || t.step == nil || t.step.IsDate() != line.axis.IsDate() {
		return nil
	}
	if given := line.axis.Clock(); !t.step.SameStep(given) {
		return fmt.Errorf("its time step is %s", given.Every())
	}
	shortest := math.MaxInt
	for i := 1; i < len(line.samples); i++ {
		shortest = min(shortest, line.samples[i]-line.samples[i-1])
	}
	if shortest > 1 && len(line.samples) > 2 { // A single interval may as well be a gap.
		return fmt.Errorf("its times have another step: they are at least %d steps apart, with a gap after each",
			shortest)
	}
	return nil
}

// explain words a fault of [timing.read] for a request, which has none of the flags that timeaxis suggests.
// The rows that were read include so many before the block's first.
func (t timing) explain(key string, before int, err error) error {
	cause, _, _ := strings.Cut(err.Error(), "; ")
	if at, ok := errors.AsType[*timeaxis.SampleError](err); ok {
		if at.Sample > before || before == 0 {
			key += fmt.Sprintf(" row %d", at.Sample-before)
		} else {
			key += " does not follow the past"
		}
	}
	step := cmp.Or(t.clock, t.step)
	if t.uneven {
		return fmt.Errorf("%s: %s; give the rows oldest first, with times written like %s", key, cause, step.Label(0))
	}
	if step == nil {
		return fmt.Errorf("%s: %s; give the rows oldest first, at even steps", key, cause)
	}
	return fmt.Errorf("%s: %s; give the rows oldest first, at a step of %s, with times written like %s",
		key, cause, step.Every(), step.Label(0))
}
