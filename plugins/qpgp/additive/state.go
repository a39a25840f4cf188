package additive

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gpx/gpx/plugins/qpgp/shape"
	"github.com/gpx/gpx/sdk"
)

// The names in the state that are read back. keyRows is in none of the paper's model.
const (
	keyRows         = "training_points"
	keySkipped      = "skipped_points"
	keyUnits        = "time_units"
	keyPeriods      = "periods"
	keyLongPeriods  = "fixed_periods"
	keyLineShares   = "line_shares"
	keyLineLeads    = "line_leads"
	keyCentres      = "regressor_centres"
	keySpreads      = "regressor_spreads"
	keyBreaks       = "break_times"
	keyOutliers     = "outlier_times_and_values"
	keyCourse       = "course"
	keyNonNegative  = "non_negative"
	keyIntermittent = "intermittent"
)

// memberKeys returns the names of a member's numbers, parameters and priors.
func memberKeys(i int) (numbers, params, priors string) {
	name := fmt.Sprint("member", i)
	return name, name + "_parameters", name + "_priors"
}

// Holds reports whether a state is that of a [Model].
func Holds(state sdk.State) bool { return len(state.Array(keyRows)) > 0 }

// State returns the model in the form in which it is stored.
func (m *Model) State() sdk.State {
	var breaks, outliers []float64
	for _, at := range m.Breaks {
		breaks = append(breaks, float64(at))
	}
	for _, o := range m.Outliers {
		outliers = append(outliers, float64(o.Time), o.Value)
	}
	state := sdk.State{sdk.Scalar(keyRows, float64(m.Rows), ""), sdk.Scalar(keySkipped, float64(m.Skipped), ""), sdk.Scalar(keyNonNegative, indicator(m.NonNegative), "")}
	add := func(name string, values []float64, help string) {
		if len(values) > 0 {
			state = append(state, sdk.Array(name, values, help))
		}
	}
	add(keyUnits, []float64{m.Short, m.Long}, "")
	add(keyPeriods, m.Periods, "of the cycles that may drift, in rows")
	add(keyLongPeriods, m.LongPeriods, "of the cycles that are too long to drift")
	add(lines, m.Lines, "")
	add(keyLineShares, m.LineShares, "")
	add(keyCentres, m.Centres, "")
	add(keySpreads, m.Spreads, "")
	add(keyBreaks, breaks, "")
	add(keyOutliers, outliers, "")
	add(keyCourse, m.Course, "")
	if m.Intermittent {
		state = append(state, sdk.Scalar(keyIntermittent, 1, ""))
	}
	if m.MonthDays {
		state = append(state, sdk.Word(monthDays, "yes", "the day of the month has an effect"))
	}
	if len(m.Lines) > 0 {
		state = append(state, sdk.Scalar(keyLineLeads, indicator(m.LineLeads), ""), sdk.Scalar("waves", float64(len(m.Lines)), "single sinusoids, as of a tide"))
	}
	state = append(state,
		sdk.Scalar("outliers", float64(len(m.Outliers)), "values set aside"),
		sdk.Scalar("breaks", float64(len(m.Breaks)), "steps in the level"))
	for i, member := range m.Members {
		numbers, params, priors := memberKeys(i)
		add(numbers, []float64{member.Power, member.Centre, member.Spread, member.Top, float64(member.From), member.Scale, float64(member.Observed), member.Weight, indicator(member.Restless)}, "")
		add(params, member.Params, "")
		add(priors, member.Priors, "")
	}
	return state
}

// FromState rebuilds a model from a state that may have come from a damaged file.
func FromState(state sdk.State, shape shape.Shape) (*Model, error) {
	damaged := errors.New("the model is damaged: its cycles or members are out of range; fit it again")
	m := &Model{NonNegative: state.Scalar(keyNonNegative) != 0, Course: state.Array(keyCourse), Structure: Structure{
		Shape: shape, Skipped: int(state.Scalar(keySkipped)), Rows: int(state.Scalar(keyRows)),
		Periods: state.Array(keyPeriods), LongPeriods: state.Array(keyLongPeriods),
		Lines: state.Array(lines), LineShares: state.Array(keyLineShares), LineLeads: state.Scalar(keyLineLeads) != 0,
		Centres: state.Array(keyCentres), Spreads: state.Array(keySpreads),
		MonthDays: slices.ContainsFunc(state, func(q sdk.Quantity) bool { return q.Name == monthDays }),
	}}
	m.Intermittent = state.Scalar(keyIntermittent) != 0
	units, outliers := state.Array(keyUnits), state.Array(keyOutliers)
	if len(units) != 2 || len(outliers)%2 != 0 || len(m.Lines) != len(m.LineShares) || len(m.Centres) != len(m.Spreads) || m.Rows < 1 ||
		slices.ContainsFunc(slices.Concat(units, m.Periods), func(p float64) bool { return p < 1 || p > longestDrifting }) ||
		slices.ContainsFunc(slices.Concat(m.LongPeriods, m.Lines), func(p float64) bool { return p < 1 || p > math.MaxInt32 }) {
		return nil, damaged
	}
	m.Short, m.Long = units[0], units[1]
	for _, at := range state.Array(keyBreaks) {
		m.Breaks = append(m.Breaks, int(at))
	}
	for pair := range slices.Chunk(outliers, 2) {
		m.Outliers = append(m.Outliers, Outlier{int(pair[0]), pair[1]})
	}
	for {
		numbers, params, priors := memberKeys(len(m.Members))
		v := state.Array(numbers)
		if len(v) != 9 {
			break
		}
		member := Member{
			Transform: Transform{v[0], v[1], v[2], v[3]}, From: int(v[4]), Scale: v[5], Observed: int(v[6]), Weight: v[7], Restless: v[8] != 0,
			Params: state.Array(params), Priors: state.Array(priors),
		}
		if len(member.Params) != m.cycleAt(len(m.Periods)) || min(member.Scale, member.Weight) <= 0 || member.Spread < 0 || member.Observed < 1 {
			return nil, damaged
		}
		m.Members = append(m.Members, member)
	}
	if len(m.Members) == 0 || m.Members[0].From != 0 {
		return nil, damaged
	}
	return m, nil
}
