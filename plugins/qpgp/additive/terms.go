package additive

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/gpx/gpx/plugins/qpgp/stationary"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// Kind is a family of terms. Its number is stored.
type Kind int

// Those up to a rush happen once, at a time. Those from a lag on are ways in which a regressor acts.
const (
	outlier Kind = iota // is kept as a gap, and not as a term
	step
	spell  // of Span points
	rush   // fades by 1/e in Span points
	unrest // is the noise that comes with a rush, and is over in twice Span points
	day    // recurs on the days to which a calendar gives one label
	lagged // by At points
	late   // through moving means
	curved
	cyclic // in proportion to a wave of Span points
	kinds
)

// Term is an entry of the dictionary.
type Term struct {
	Kind Kind
	At   int // the time at which it starts, a day's label, or a lag
	Of   int // the index of its calendar or regressor
	Span float64
}

func (t Term) happensOnce() bool { return t.Kind <= rush }

// events counts the outliers, and the terms that happen once.
func (s *Structure) events() int { return s.count(Term.happensOnce) + len(s.Outliers) }

// pulse returns the shape of a term that happens once.
func (t Term) pulse() stationary.Pulse {
	switch t.Kind {
	case outlier:
		return stationary.Pulse{}
	case rush:
		return stationary.Pulse{Keep: math.Exp(-1 / t.Span)}
	}
	return stationary.Pulse{Keep: 1, Length: int(t.Span)}
}

// columns returns those of a term at some points of the data.
func (s *Structure) columns(t Term, d Data, points []int) [][]float64 {
	since := func(shape func(age float64) float64) []float64 {
		return column(points, func(point int) float64 {
			if age := d.Start + point - t.At; age >= 0 {
				return shape(float64(age))
			}
			return 0
		})
	}
	switch t.Kind {
	case outlier:
		return [][]float64{since(func(age float64) float64 { return indicator(age == 0) })}
	case step: // It is 0 from its time on, so that the constant is the present level.
		return [][]float64{column(points, func(point int) float64 { return indicator(d.Start+point < t.At) })}
	case spell:
		return [][]float64{since(func(age float64) float64 { return indicator(age < t.Span) })}
	case rush: // The second is the change with the rate, over one step of the rates that were tried.
		return [][]float64{
			since(func(age float64) float64 { return math.Exp(-age / t.Span) }),
			since(func(age float64) float64 { return math.Ln2 * age / t.Span * math.Exp(-age/t.Span) }),
		}
	case unrest:
		var columns [][]float64
		for k := 0.0; k < min(2*t.Span, longestRush); k++ {
			pulse := func(age float64) float64 { return indicator(age == k) * (1 - k/(2*t.Span)) }
			columns = append(columns, since(pulse))
		}
		return columns
	case day:
		labels := calendars[t.Of].labels(d, points)
		marks := make([]float64, len(points))
		for i, label := range labels {
			marks[i] = indicator(label == t.At)
		}
		return [][]float64{marks}
	}
	return t.action(s.standardised(d, t.Of, points), s.times(d, points))
}

// action returns the columns through which a standardised regressor acts.
func (t Term) action(x, times []float64) (columns [][]float64) {
	switch t.Kind {
	case lagged:
		delayed := make([]float64, len(x))
		copy(delayed[min(t.At, len(x)):], x)
		return [][]float64{delayed}
	case late:
		for span := 2.0; span <= 2*t.Span; span *= 2 {
			means, mean := make([]float64, len(x)), x[0]
			for i, v := range x {
				means[i] = mean
				mean += (v - mean) / span
			}
			columns = append(columns, means)
		}
	case curved: // The slope changes at each knot, and stays beyond the outer ones.
		for knot := -knotReach; knot <= knotReach; knot += knotSpacing {
			hinge := make([]float64, len(x))
			for i, v := range x {
				hinge[i] = max(math.Copysign(1, knot)*(v-knot), 0)
			}
			columns = append(columns, hinge)
		}
	case cyclic:
		columns = harmonics(times, t.Span, min(actingHarmonics, math.Floor(t.Span/2)))
		for _, wave := range columns {
			vec.Mul(wave, wave, x)
		}
	}
	return columns
}

// tuneRushes moves the rate of each by the change that was fitted to it, and reports whether one moved by much.
func (t *trial) tuneRushes() (moved bool) {
	const much = 0.2 // doublings, within which the change is as good as a move
	beta := t.beta[trendBlocks:]
	t.Terms = slices.Clone(t.Terms)
	for i, term := range t.Terms {
		if term.Kind == rush && math.Abs(beta[1]) > much*math.Abs(beta[0]) {
			span := min(max(term.Span*math.Exp2(min(max(beta[1]/beta[0], -1), 1)), 1), longestRush)
			t.Terms[i].Span, moved = span, moved || span != term.Span
		}
		beta = beta[len(t.blocks[trendBlocks+i].columns):]
	}
	return moved
}

// component names the part of a decomposition that a term belongs to.
func (t Term) component(d Data) string {
	switch t.Kind {
	case step:
		return level
	case spell:
		return "spells"
	case rush, unrest:
		return "rushes"
	case day:
		return calendars[t.Of].component
	}
	return effectName(d.Regressors[t.Of])
}

func (t Term) name(d Data) string {
	switch t.Kind {
	case step:
		return "step"
	case spell:
		return fmt.Sprintf("spell of %g rows", t.Span)
	case rush:
		return fmt.Sprintf("rush that halves in %.2g rows", math.Ln2*t.Span)
	case day:
		return calendars[t.Of].name(t.At)
	case lagged:
		return fmt.Sprintf("%s at lag %d", d.Regressors[t.Of].Name, t.At)
	}
	ways := map[Kind]string{late: " spread over later rows", curved: " along a curve", cyclic: " with the cycle"}
	return d.Regressors[t.Of].Name + ways[t.Kind]
}

// Kept names the terms that the fit chose, given its data.
func (m *Model) Kept(d Data) (kept []sdk.SeriesTerm) {
	if m.Launched {
		kept = append(kept, sdk.SeriesTerm{Name: "launch", Points: []int{m.Skipped}})
	}
	for _, t := range m.Terms {
		if t.Kind == unrest {
			continue
		}
		term := sdk.SeriesTerm{Name: t.name(d), Recurs: !t.happensOnce()}
		if t.happensOnce() {
			term.Points = []int{m.Skipped + t.At}
		}
		for i := 0; t.Kind == day && i < len(d.Values); i++ {
			if calendars[t.Of].label(d.date(i)) == t.At {
				term.Points = append(term.Points, i)
			}
		}
		kept = append(kept, term)
	}
	for _, o := range m.Outliers {
		kept = append(kept, sdk.SeriesTerm{Name: "outlier", Points: []int{m.Skipped + o.Time}})
	}
	if m.MonthDays {
		kept = append(kept, sdk.SeriesTerm{Name: "each day of the month", Recurs: true})
	}
	if len(m.Shared.Seasons) > 0 {
		kept = append(kept, sdk.SeriesTerm{Name: "the season of the other series", Recurs: true})
	}
	return kept
}

// date returns the time of a point on the wall clock.
func (d Data) date(point int) time.Time {
	return time.Unix(int64(d.Times[point]+d.Offsets[point]), 0).UTC()
}
