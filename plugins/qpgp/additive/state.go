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
	keyRows        = "training_points"
	keySkipped     = "skipped_points"
	keyUnits       = "time_units"
	keyPeriods     = "periods"
	keyLongPeriods = "fixed_periods"
	keyLineShares  = "line_shares"
	keyLineLeads   = "line_leads"
	keyCentres     = "regressor_centres"
	keySpreads     = "regressor_spreads"
	keyBreaks      = "break_times"
	keyOutliers    = "outlier_times_and_values"
	keyCourse      = "course"
	keyNonNegative = "non_negative"
	keyLumpy       = "intermittent"
	keyTerms       = "terms"
	keyLaunched    = "launched"
	keyWhole       = "whole"
	keyCounts      = "dispersion"
	keyFloor       = "floor"
	keyCeiling     = "ceiling"
	keyShared      = "shared_variance"
	suffixLoudness = "_loudness"
	suffixStrength = "_strength"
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
	var terms, outliers []float64
	for _, t := range m.Terms {
		terms = append(terms, float64(t.Kind), float64(t.At), float64(t.Of), t.Span)
	}
	for _, o := range m.Outliers {
		outliers = append(outliers, float64(o.Time), o.Value)
	}
	state := sdk.State{
		sdk.Scalar(keyRows, float64(m.Rows), ""),
		sdk.Scalar(keySkipped, float64(m.Skipped), ""),
		sdk.Scalar(keyNonNegative, indicator(m.NonNegative), ""),
	}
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
	add(keyTerms, terms, "")
	add(keyOutliers, outliers, "")
	add(keyCourse, m.Course, "")
	scalar := func(holds bool, name string, value float64, help string) {
		if holds {
			state = append(state, sdk.Scalar(name, value, help))
		}
	}
	state = append(state, sdk.Word("observation", m.Observation.String(), "what kind of values they are"))
	scalar(m.Lumpy, keyLumpy, 1, "")
	scalar(m.Whole, keyWhole, 1, "")
	scalar(m.Launched, keyLaunched, 1, "")
	scalar(!math.IsInf(m.Floor, 0), keyFloor, m.Floor, "at which values are held")
	scalar(!math.IsInf(m.Ceiling, 0), keyCeiling, m.Ceiling, "at which values are held")
	if m.Counts != (dispersion{}) {
		add(keyCounts, []float64{m.Counts.Size, m.Counts.Power},
			"a and p, where a count of mean m has the variance m + a·m^p")
	}
	scalar(len(m.Shared.Seasons) > 0, keyShared, m.Shared.Variance, "")
	for _, season := range m.Shared.Seasons {
		add(seasonKey(season.Length), season.Shares, "")
	}
	if m.MonthDays {
		state = append(state, sdk.Word(monthDays, "yes", "the day of the month has an effect"))
	}
	if len(m.Lines) > 0 {
		state = append(state,
			sdk.Scalar(keyLineLeads, indicator(m.LineLeads), ""),
			sdk.Scalar("waves", float64(len(m.Lines)), "single sinusoids, as of a tide"))
	}
	state = append(state,
		sdk.Scalar("outliers", float64(len(m.Outliers)), "values set aside"),
		sdk.Scalar("breaks", float64(m.count(func(t Term) bool { return t.Kind == step })), "steps in the level"))
	for i, member := range m.Members {
		numbers, params, priors := memberKeys(i)
		values := []float64{
			member.Power, member.Centre, member.Spread, member.Top,
			float64(member.From), member.Scale, float64(member.Observed), member.Weight, indicator(member.Restless),
		}
		add(numbers, values, "")
		add(params, member.Params, "")
		add(priors, member.Priors, "")
		add(numbers+suffixLoudness, member.Loudness, "")
		scalar(member.Strength != 0, numbers+suffixStrength, member.Strength, "")
	}
	return state
}

// FromState rebuilds a model from a state that may have come from a damaged file.
func FromState(state sdk.State, shape shape.Shape) (*Model, error) {
	damaged := errors.New("the model is damaged: its cycles or members are out of range; fit it again")
	m := &Model{Course: state.Array(keyCourse), Structure: Structure{
		Shape: shape, Skipped: int(state.Scalar(keySkipped)), Rows: int(state.Scalar(keyRows)),
		Periods: state.Array(keyPeriods), LongPeriods: state.Array(keyLongPeriods),
		Lines: state.Array(lines), LineShares: state.Array(keyLineShares), LineLeads: state.Scalar(keyLineLeads) != 0,
		Centres: state.Array(keyCentres), Spreads: state.Array(keySpreads),
		MonthDays: slices.ContainsFunc(state, func(q sdk.Quantity) bool { return q.Name == monthDays }),
	}}
	m.Observation, m.Launched = observationIn(state), state.Scalar(keyLaunched) != 0
	m.Shared.Variance = state.Scalar(keyShared)
	for _, length := range seasonLengths {
		if shares := state.Array(seasonKey(length)); len(shares) > 0 {
			m.Shared.Seasons = append(m.Shared.Seasons, Season{length, shares})
		}
	}
	units, outliers := state.Array(keyUnits), state.Array(keyOutliers)
	if len(units) != 2 || len(outliers)%2 != 0 || m.Rows < 1 {
		return nil, damaged
	}
	if len(m.Lines) != len(m.LineShares) || len(m.Centres) != len(m.Spreads) {
		return nil, damaged
	}
	outside := func(longest float64, periods ...[]float64) bool {
		return slices.ContainsFunc(slices.Concat(periods...), func(p float64) bool { return p < 1 || p > longest })
	}
	if outside(longestDrifting, units, m.Periods) || outside(math.MaxInt32, m.LongPeriods, m.Lines) {
		return nil, damaged
	}
	m.Short, m.Long = units[0], units[1]
	for _, at := range state.Array(keyBreaks) { // Model format 2 has no other terms.
		m.Terms = append(m.Terms, Term{Kind: step, At: int(at)})
	}
	for v := range slices.Chunk(state.Array(keyTerms), 4) {
		if len(v) < 4 {
			return nil, damaged
		}
		m.Terms = append(m.Terms, Term{Kind(v[0]), int(v[1]), int(v[2]), v[3]})
	}
	if slices.ContainsFunc(m.Terms, m.isUnsound) || m.Counts.Size < 0 || m.Floor > m.Ceiling {
		return nil, damaged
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
			Transform: Transform{v[0], v[1], v[2], v[3]},
			From:      int(v[4]),
			Scale:     v[5],
			Observed:  int(v[6]),
			Weight:    v[7],
			Restless:  v[8] != 0,
			Params:    state.Array(params),
			Priors:    state.Array(priors),
			Loudness:  state.Array(numbers + suffixLoudness),
			Strength:  state.Scalar(numbers + suffixStrength),
		}
		if len(member.Loudness) > 0 && len(m.Periods) == 0 || len(member.Params) != m.cycleAt(len(m.Periods)) {
			return nil, damaged
		}
		if min(member.Scale, member.Weight) <= 0 || member.Spread < 0 || member.Observed < 1 {
			return nil, damaged
		}
		m.Members = append(m.Members, member)
	}
	if len(m.Members) == 0 || m.Members[0].From != 0 {
		return nil, damaged
	}
	return m, nil
}

func observationIn(state sdk.State) Observation {
	o := Observation{
		Floor:       math.Inf(-1),
		Ceiling:     math.Inf(1),
		NonNegative: state.Scalar(keyNonNegative) != 0,
		Whole:       state.Scalar(keyWhole) != 0,
		Lumpy:       state.Scalar(keyLumpy) != 0,
	}
	if len(state.Array(keyFloor)) > 0 {
		o.Floor = state.Scalar(keyFloor)
	}
	if len(state.Array(keyCeiling)) > 0 {
		o.Ceiling = state.Scalar(keyCeiling)
	}
	if v := state.Array(keyCounts); len(v) == 2 {
		o.Counts = dispersion{v[0], v[1]}
	}
	return o
}

// isUnsound reports whether a term is out of range.
func (s *Structure) isUnsound(t Term) bool {
	switch {
	case t.Kind <= outlier || t.Kind >= kinds || t.Of < 0 || t.Span < 0 || t.Span > mostMemory:
		return true
	case t.Kind == day:
		return t.Of >= len(calendars)
	}
	return t.Kind > day && (t.Of >= len(s.Spreads) || t.At < 0)
}
