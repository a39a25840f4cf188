package timeaxis

import (
	"fmt"
	"math"
	"slices"
	"time"
)

// drift is the fraction by which the rate may stray from its mean for any length of time.
const drift = 0.02

// A grid is the step that all experiments of a table share.
type grid struct {
	clock    Clock // without its first time
	zone     *time.Location
	zoneless bool    // the times are dates on the wall clock of an unknown zone
	stated   bool    // the user gave the step
	sparse   bool    // the user said that steps are absent
	doubt    float64 // the relative error of an estimated step
}

// newGrid takes the step from the user, or else from the times of one experiment.
func (b *Builder) newGrid(times []float64) (*grid, error) {
	c := b.baseClock()
	g := &grid{clock: c, zone: c.Location(), stated: b.spec.Every != "", sparse: b.spec.Sparse}
	g.zoneless = b.isDate && c.Zone == "" && b.form.hasClock && b.form.precision != clockOnly
	step, err := b.step("--every", b.spec.Every)
	switch {
	case err != nil:
		return nil, err
	case g.stated:
		g.setStep(step)
		return g, nil
	case len(times) == 1 && b.assumed != nil && b.assumed.IsDate() == b.isDate:
		g.setStep(*b.assumed)
		return g, nil
	case len(times) == 1:
		return nil, errorAt(0, "one time gives no time step; state it with --every")
	}
	typical := typicalInterval(times)
	if typical == 0 {
		return nil, g.notAfter(times, 1)
	}
	if !b.isDate || !g.findCalendarStep(times, typical) {
		g.estimateStep(times, typical)
	}
	b.refine(g, times)
	return g, nil
}

func (g *grid) setStep(c Clock) {
	g.clock.Step, g.clock.Days, g.clock.Months = c.Step, c.Days, c.Months
}

// step reads the step that a flag gives, which must be in the times' own terms.
func (b *Builder) step(flag, text string) (Clock, error) {
	step, hasUnit, err := parseStep(flag, text)
	switch {
	case err != nil || text == "":
	case hasUnit && !b.isDate:
		err = fmt.Errorf("the times are numbers, so give %s as a number in their unit, not %s", flag, text)
	case !hasUnit && b.isDate:
		err = fmt.Errorf("the times are dates, so %s %s needs a unit, as in %[2]ss or %[2]sd", flag, text)
	}
	return step, err
}

// typicalInterval returns the lower median of the positive intervals, or 0.
func typicalInterval(times []float64) float64 {
	intervals := make([]float64, 0, len(times))
	for i := 1; i < len(times); i++ {
		if d := times[i] - times[i-1]; d > 0 && !math.IsInf(d, 0) {
			intervals = append(intervals, d)
		}
	}
	if len(intervals) == 0 {
		return 0
	}
	slices.Sort(intervals)
	return intervals[(len(intervals)-1)/2]
}

// findCalendarStep sets a step of months or days if the dates keep their place in the month or the day.
func (g *grid) findCalendarStep(times []float64, typical float64) bool {
	days := math.Round(typical / secondsPerDay)
	if days < 1 {
		return false
	}
	first := toDate(times[0], g.zone)
	sameHour, wholeSteps := true, true
	earliest, latest := 31, 1
	for _, v := range times {
		t := toDate(v, g.zone)
		sameHour = sameHour && t.Hour() == first.Hour() && t.Minute() == first.Minute() && t.Second() == first.Second()
		wholeSteps = wholeSteps && math.Mod(math.Round((v-times[0])/secondsPerDay), days) == 0
		earliest, latest = min(earliest, t.Day()), max(latest, t.Day())
	}
	// Mid-month and last-working-day records wander by a few days; a step of 28 or 30 days is whole.
	months := math.Round(days / daysPerMonth)
	monthly := earliest == latest || earliest >= 28 || latest-earliest <= 6 && !wholeSteps
	if months >= 1 && math.Abs(days-months*daysPerMonth) <= 4 && monthly {
		g.clock.Months = int(months)
	} else if sameHour {
		g.clock.Days = int(days)
	}
	return g.clock.Months+g.clock.Days > 0
}

// estimateStep sets the step to the roundest number that the mean single interval allows.
func (g *grid) estimateStep(times []float64, typical float64) {
	var sum, count, runs, jitter float64
	inRun := false
	for i := 1; i < len(times); i++ {
		d := times[i] - times[i-1]
		single := math.Abs(d-typical) <= 2*Tolerance*typical
		if single {
			sum, count, jitter = sum+d, count+1, max(jitter, math.Abs(d-typical))
			if !inRun {
				runs++
			}
		}
		inRun = single
	}
	// Jitter cancels within a run of single intervals, but for that of its ends.
	mean := sum / count
	ulp := 0x1p-52 * max(math.Abs(times[0]), math.Abs(times[len(times)-1]))
	margin := max(jitter, ulp) * math.Sqrt(runs) / count
	g.clock.Step, g.doubt = mean, 2*margin/mean
	for digits := 1; digits <= 15; digits++ {
		if round := significant(mean, digits); math.Abs(round-mean) <= min(margin, drift/2*mean) {
			g.clock.Step = round
			return
		}
	}
}

// steps returns the number of steps from one time to another.
func (g *grid) steps(from, to float64) float64 {
	if g.clock.Step > 0 {
		return (to - from) / g.clock.Step
	}
	a, b := toDate(from, g.zone), toDate(to, g.zone)
	if g.clock.Days > 0 {
		_, offsetA := a.Zone()
		_, offsetB := b.Zone()
		return (to - from + float64(offsetB-offsetA)) / g.clock.MeanStep()
	}
	months := 12*(b.Year()-a.Year()) + int(b.Month()-a.Month())
	return (float64(months) + float64(b.Day()-a.Day())/31) / float64(g.clock.Months)
}

// place sets places[i] to the number of steps from times[0] to times[i].
// At most room samples may be skipped.
func (g *grid) place(times []float64, places []int, room int) error {
	var ahead, behind float64 // in steps, beyond what drift allows
	var late lateness
	checkDigits := !g.stated && !g.clock.IsDate()
	for i := 1; i < len(times); i++ {
		steps := g.steps(times[i-1], times[i])
		whole := math.Round(steps)
		slip, tolerance := steps-whole, Tolerance+(whole-1)*g.doubt
		nearGrid := late.add(slip) <= tolerance-Tolerance+late.bound() && len(times) >= gridWindow
		even := whole >= 1 && (math.Abs(slip) <= tolerance || nearGrid)
		switch {
		case even && whole == 1:
			ahead, behind = max(ahead+slip-drift, 0), max(behind-slip-drift, 0)
		case g.zoneless && atClockChange(times[i-1], times[i], g.clock.MeanStep()):
			return errorAt(i, "%s follows %s, as at a daylight-saving change; "+
				"give the zone, as in --zone Europe/Berlin (or --zone UTC if the clock did not change)",
				g.clock.format(times[i]), g.clock.format(times[i-1]))
		case times[i] <= times[i-1]:
			return g.notAfter(times, i)
		case whole-1 > float64(room):
			return errorAt(i, "%s follows %s, which skips %.6g samples, too many to fill with gaps; "+
				"correct the time, or split the record with --rows or --experiment",
				g.clock.format(times[i]), g.clock.format(times[i-1]), whole-1)
		case !even:
			return errorAt(i, "the times are uneven: %s comes %s after %s, and the step is %s (±%.0f%%); "+
				"give --resample STEP, state the step with --time and --every, "+
				"or give --absent zero if times without a row are 0",
				g.clock.format(times[i]), g.clock.span(times[i]-times[i-1]), g.clock.format(times[i-1]),
				g.clock.Every(), 100*Tolerance)
		case checkDigits && clockDigits(times, i, g.clock.Step):
			return errorAt(i, "%s follows %s, so the times look like clock digits (hhmm) and not a count; "+
				"write them as dates, or use --start and --every in place of --time",
				g.clock.format(times[i]), g.clock.format(times[i-1]))
		default:
			checkDigits = false
		}
		if max(ahead, behind) > 1 {
			return errorAt(i, "the times are uneven: up to %s the rate strays from one sample every %s; "+
				"give --resample STEP, or pick a part with --rows", g.clock.format(times[i]), g.clock.Every())
		}
		places[i], room = places[i-1]+int(whole), room-int(whole-1)
	}
	return g.checkRounding(times, places)
}

// gridWindow is the number of recent times whose mean shows where the even grid lies.
const gridWindow = 16

// A lateness is how far a time lies after the even grid, in steps. The grid follows a running
// mean of the times before, since a logger's clock wanders.
type lateness struct {
	steps float64
	count int // of intervals
}

// add moves on by an interval that is slip longer than a whole number of steps, and returns
// the new time's distance from the grid.
func (l *lateness) add(slip float64) float64 {
	l.count++
	distance := l.steps + slip
	l.steps = distance * (1 - 1/float64(min(l.count+1, gridWindow)))
	return math.Abs(distance)
}

// bound is Tolerance plus the error of the running mean, which falls as times come in.
func (l *lateness) bound() float64 {
	return Tolerance * (1 + 1/math.Sqrt(float64(min(l.count, gridWindow))))
}

// checkRounding refuses skips that may come of rounding. Times 1.16 apart that are written as whole
// numbers differ by 1, and by 2 at every sixth or seventh row, though no sample is missing.
func (g *grid) checkRounding(times []float64, places []int) error {
	digit := math.Log10(g.clock.Step)
	lastDigit := math.Abs(digit-math.Round(digit)) < 1e-3 || g.clock.IsDate() && g.clock.Step == 60
	if g.stated || g.sparse || !lastDigit {
		return nil
	}
	var skips []int
	stretches := map[int]int{} // by their length, how many stretches of rows lie between two skips
	for i := 1; i < len(places); i++ {
		if places[i]-places[i-1] == 2 {
			if len(skips) > 0 {
				stretches[i-skips[len(skips)-1]]++
			}
			skips = append(skips, i)
		}
	}
	for length, count := range stretches {
		regular := count + stretches[length+1]
		if regular >= 2 && 5*regular >= 4*(len(skips)-1) && 5*(regular+2)*(length+1) >= 4*len(times) {
			i := skips[0]
			return errorAt(i, "%s follows %s, and such skips recur evenly, as when times are rounded; "+
				"save them with more digits, or if samples are missing there give --time with --every %s",
				g.clock.format(times[i]), g.clock.format(times[i-1]), g.clock.Every())
		}
	}
	return nil
}

// clockDigits reports whether the skip before times[i] is that from 0950 to 1000.
func clockDigits(times []float64, i int, step float64) bool {
	return times[i]-times[i-1] == step+40 && math.Mod(times[i-1], 100)+step >= 60 &&
		!slices.ContainsFunc(times, func(v float64) bool { return v != math.Trunc(v) || math.Mod(v, 100) >= 60 })
}

func (g *grid) notAfter(times []float64, i int) error {
	now, before := g.clock.format(times[i]), g.clock.format(times[i-1])
	if times[i] == times[i-1] {
		return errorAt(i, "the time %s repeats; remove the repeated row, name all the time's columns in --time, "+
			"or forecast several series with --id", now)
	}
	return errorAt(i, "the time goes backwards, from %s to %s; "+
		"sort the rows, name all the time's columns in --time, mark separate runs with --experiment, "+
		"or forecast several series with --id", before, now)
}

// fill returns the run that has times at their places, and even times between.
func (g *grid) fill(times []float64, places []int) run {
	r := run{clock: g.clock, times: times}
	r.clock.First = times[0]
	if r.clock.Months > 0 {
		monthEnds := true
		for _, v := range times {
			t := toDate(v, g.zone)
			monthEnds = monthEnds && t.Day() == daysIn(t.Year(), t.Month())
		}
		if monthEnds {
			r.clock.MonthDay = 31
		}
	}
	length := places[len(places)-1] + 1
	if length == len(times) {
		return r
	}
	r.times = make([]float64, 0, length)
	from := r.clock
	for i, v := range times {
		for k := 1; len(r.times) < places[i]; k++ {
			r.times = append(r.times, from.Value(k))
		}
		r.times, from.First = append(r.times, v), v
	}
	return r
}
