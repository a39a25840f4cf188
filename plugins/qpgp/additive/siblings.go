package additive

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// Season is a cycle of the calendar as a share of the level, in each of its equal parts.
type Season struct {
	Length float64 // one of seasonLengths
	Shares []float64
}

// Shared is the season that the series of a file have in common. Each has it at a strength of its own, round 1.
type Shared struct {
	Seasons  []Season
	Variance float64 // of the strength
}

const secondsInYear = 365.2425 * secondsInDay

// seasonParts is the most parts that a season has: 31 days for each month.
const seasonParts = 12 * 31

var seasonLengths = []float64{secondsInDay, 7 * secondsInDay, secondsInYear}

func seasonKey(length float64) string { return fmt.Sprintf("season_%.0f", length) }

// The names in a lesson, beside those of its seasons.
const (
	keyStandard = "standard"
	keyStep     = "step"
)

// part returns the one in which a point lies.
func (s Season) part(d Data, point int) int {
	date, parts := d.date(point), float64(len(s.Shares))
	cycles := float64(date.Unix()) / s.Length
	if s.Length == secondsInYear { // Months differ in length, and a date is the same part of every year.
		cycles = (float64(date.Month()-1) + float64(date.Day()-1)/31) / 12
	}
	return int(math.Floor(cycles*parts+1e-6)-parts*math.Floor(cycles)) % len(s.Shares)
}

// shares returns the sum of the seasons at some points.
func (s Shared) shares(d Data, points []int) []float64 {
	return column(points, func(point int) (sum float64) {
		for _, season := range s.Seasons {
			sum += season.Shares[season.part(d, point)]
		}
		return sum
	})
}

// columns returns the shares s, and what makes up log(1 + s).
func (s Shared) columns(d Data, points []int) [][]float64 {
	shares, rest := s.shares(d, points), make([]float64, len(points))
	for i, share := range shares {
		rest[i] = math.Log(max(1+share, 1.0/headroom)) - share
	}
	return [][]float64{shares, rest}
}

// strength returns the change on a trial's scale that a share of 1 makes at first.
func (t *trial) strength() float64 {
	var values, factors float64
	for i, share := range t.Shared.shares(t.Data, t.points) {
		if !math.IsNaN(t.y[i]) {
			values, factors = values+t.Values[t.points[i]], factors+1+share
		}
	}
	return math.Pow(values/factors, t.Power) * cmp.Or(t.Power, 1) / cmp.Or(t.Spread, math.Inf(1))
}

// step returns the seconds between two points, or 0 without dates. That of months is their mean length.
func (d Data) step() float64 {
	const month = secondsInYear / 12
	if len(d.Times) < 2 {
		return 0
	}
	step := math.Inf(1)
	for i := 1; i < min(len(d.Times), fewestValues); i++ {
		step = min(step, d.Times[i]+d.Offsets[i]-d.Times[i-1]-d.Offsets[i-1])
	}
	if step >= 28*secondsInDay {
		return month * math.Round(step/month)
	}
	return max(step, 0)
}

// Teach returns what a series can tell the others of its file: its parameters, and its seasons.
func Teach(ctx context.Context, d Data, spec Spec) (sdk.State, error) {
	tr, s, err := newTraining(d, spec)
	if err != nil {
		return nil, err
	}
	t := tr.newTrial(s, powersFor(observed(s.cleaned(tr.Data)))[0], 0)
	if t.propose(spec); t.Spread == 0 {
		return nil, nil
	}
	if err := t.fit(ctx); err != nil {
		return nil, err
	}
	lesson := sdk.State{
		sdk.Scalar(keyStep, d.step(), ""), sdk.Array(keyPeriods, t.Periods, ""), sdk.Array(keyStandard, t.standard, ""),
		sdk.Array(keyUnits, []float64{t.Short, t.Long}, ""),
	}
	if d.step() == 0 || !t.NonNegative {
		return lesson, nil
	}
	t.Weight = 1
	parts, err := (&Model{Structure: t.Structure, Members: []Member{t.Member}}).decompose(ctx, t.Data)
	rows, levels := float64(t.Rows-1), parts.of(level, t.Rows)
	for _, period := range slices.Concat(t.Periods, t.LongPeriods) {
		seconds := period * (t.Times[t.Rows-1] - t.Times[0]) / rows
		i := slices.IndexFunc(seasonLengths, func(length float64) bool { return math.Abs(seconds/length-1) < 0.1 })
		if i < 0 {
			continue
		}
		count := int(min(max(seasonLengths[i]/d.step()+0.5, 1), seasonParts))
		season := Season{seasonLengths[i], make([]float64, count)}
		sums := make([]float64, len(season.Shares))
		for point, v := range parts.of(cycleName(period), t.Rows) {
			part := season.part(t.Data, point)
			season.Shares[part], sums[part] = season.Shares[part]+v, sums[part]+math.Abs(levels[point])
		}
		for part, sum := range sums {
			season.Shares[part] /= cmp.Or(sum, 1)
		}
		if key := seasonKey(season.Length); len(lesson.Array(key)) == 0 {
			lesson = append(lesson, sdk.Array(key, season.Shares, ""))
		}
	}
	return lesson, err
}

// learn takes the mean season and the mean parameters of the siblings that have the data's step.
func (s *Structure) learn(d Data, siblings []sdk.State) {
	hasOtherStep := func(lesson sdk.State) bool { return lesson.Scalar(keyStep) != d.step() }
	siblings = slices.DeleteFunc(slices.Clone(siblings), hasOtherStep)
	s.siblings = siblings
	for _, lesson := range siblings { // They stand unless the series is long enough for cycles of its own.
		if units := lesson.Array(keyUnits); len(lesson.Array(keyPeriods)) > 0 {
			s.Short, s.Long = units[0], units[1]
		}
	}
	var strengths []float64
	for _, length := range seasonLengths {
		var each [][]float64
		for _, lesson := range siblings {
			if shares := lesson.Array(seasonKey(length)); len(shares) > 0 {
				each = append(each, shares)
			}
		}
		if len(each) < 2 || !s.NonNegative {
			continue
		}
		sum := make([]float64, len(each[0]))
		for _, shares := range each {
			vec.Add(sum, sum, shares)
		}
		for _, shares := range each { // Each is set against the others alone.
			others := floats.SubTo(make([]float64, len(sum)), sum, shares)
			strength := float64(len(each)-1) * vec.Dot(shares, others) / cmp.Or(vec.Dot(others, others), 1)
			strengths = append(strengths, strength)
		}
		vec.Scale(sum, 1/float64(len(each)), sum)
		s.Shared.Seasons = append(s.Shared.Seasons, Season{length, sum})
	}
	// They have a season in common if their strengths are clearly above 0.
	mean, variance := stat.MeanVariance(strengths, nil)
	n := float64(len(strengths))
	s.Shared.Variance = variance + 1/(n*n)
	if !(mean*math.Abs(mean)*n > 2*decisive*variance) {
		s.Shared = Shared{}
	}
}

// taught returns how far, in prior standard deviations, the siblings with the same units of time move each prior.
// The prior itself counts as one more of them.
func (s *Structure) taught() []float64 {
	shifts, count := make([]float64, s.cycleAt(len(s.Periods))), 1.0
	for _, lesson := range s.siblings {
		if slices.Equal(lesson.Array(keyUnits), []float64{s.Short, s.Long}) {
			shared := shifts
			if !slices.Equal(lesson.Array(keyPeriods), s.Periods) {
				shared = shifts[:commonParams]
			}
			vec.Add(shared, shared, lesson.Array(keyStandard)[:len(shared)])
			count++
		}
	}
	vec.Scale(shifts, 1/count, shifts)
	return shifts
}
