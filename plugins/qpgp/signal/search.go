package signal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/minimise"
)

// Search says where to look for a period.
type Search struct {
	Spectrum Spectrum
	// Shortest and Longest bound it. Either is 0 to leave it to the times.
	Shortest, Longest float64
	Workers           int
}

// fewestValues can show a period.
const fewestValues = 8

// ErrFlat reports a record that no model can be fitted to.
var ErrFlat = errors.New("a signal needs two different values, at different times")

type search struct {
	fitter
	Found
	low, high float64 // frequencies
	none      float64 // the log evidence of no cycle
}

// Find returns the models that may explain a record. A long one is searched twice: its middle for short periods, and
// the means of all its rows in bins for long ones.
func (o Search) Find(ctx context.Context, r Record) (Found, error) {
	all := r.observed()
	if len(all.Times) == 0 || all.span() == 0 {
		return Found{}, ErrFlat
	}
	s, err := o.in(ctx, all.part(all.middle(searchRows, 0)))
	if err == nil && len(s.record.Times) < len(all.Times) {
		s, err = o.inLong(s, all)
	} else if err == nil && len(all.Times) <= tunedRows {
		s, err = o.withoutWild(s)
	}
	if err != nil {
		return Found{}, err
	}
	s.Tried = append(s.Tried, s.Modes...)
	s.draws, err = s.drawn(len(r.Times))
	return s.Found, cmp.Or(ctx.Err(), err)
}

// withoutWild searches again if the best model finds wild values. Among few rows, one can hide a cycle or make one.
func (o Search) withoutWild(s *search) (*search, error) {
	best := s.Best()
	if best.Form == Wandering || s.solve(&best, s.record, course{}) != nil {
		return s, nil
	}
	tame, wild := s.tamed(s.record, s.posterior.Variances())
	if tame = tame.observed(); wild == 0 || len(tame.Times) < fewestValues || tame.span() == 0 {
		return s, nil
	}
	again, err := o.in(s.ctx, tame)
	if err == nil {
		again.Wild = wild
	}
	return again, err
}

// in searches rows that all have values.
func (o Search) in(ctx context.Context, r Record) (*search, error) {
	s := &search{fitter: fitter{ctx: ctx, record: r, spectrum: o.Spectrum, interval: r.interval()}}
	s.helpers = make([]solver, max(o.Workers, 1))
	// The periodogram's cost is its frequencies times the rows.
	affordable := oversampling * r.span() * float64(max(len(r.Times), 1000)) / periodogramWork
	s.Longest = min(cmp.Or(o.Longest, math.Inf(1)), r.span()/fewestCycles)
	s.Shortest = cmp.Or(o.Shortest, max(shortestPeriod(r, s.interval), affordable))
	if !slices.ContainsFunc(r.Times, func(t float64) bool { return t != math.Round(t) }) {
		s.Shortest = max(s.Shortest, 2) // At whole times, any shorter wave is exactly a longer one.
		if o.Longest > 0 && o.Longest <= 2 {
			return nil, fmt.Errorf("the times are whole numbers, so they show no period of %g or less", o.Longest)
		}
	}
	s.low, s.high = 1/s.Longest, 1/s.Shortest
	if s.high-s.low > beyondAffordable/affordable {
		return nil, fmt.Errorf(
			"the periods from %.3g are too many to search over so long a time; start at %.2g or above, "+
				"or give a narrower range",
			s.Shortest, 1.05*affordable/beyondAffordable,
		)
	}
	levels, err := s.withoutCycle()
	if err != nil || s.low >= s.high || len(r.Times) < fewestValues {
		return s, err
	}
	periods := echoes(r, s.interval, s.Shortest, s.Longest)
	err = s.wandering(periods)
	for _, level := range levels {
		err = cmp.Or(err, s.strict(level))
	}
	if err == nil {
		err = s.drifting(periods)
	}
	if err == nil {
		err = s.refine()
	}
	s.sort()
	return s, err
}

// inLong returns the better of a search of the middle rows and one of longer periods, with its frequency from all rows.
func (o Search) inLong(middle *search, all Record) (*search, error) {
	best, shortest, longest := middle, middle.Shortest, middle.Longest
	coarse, within := all.averaged(searchRows / 4)
	o.Shortest = max(o.Shortest, middle.record.span()/tunedCycles, 2*coarse.interval())
	// A short cycle that is worth a nat for each bin leaves little for a long one to explain.
	if (o.Longest == 0 || o.Longest > o.Shortest) && middle.evidence() < float64(len(coarse.Times)) {
		long, err := o.in(middle.ctx, coarse)
		if err != nil {
			return nil, err
		}
		if longest = long.Longest; long.evidence() > max(middle.evidence(), 0) {
			best, long.Aperiodic = long, middle.Aperiodic
			for i := range long.Modes {
				m := &long.Modes[i]
				m.Params[jitter] = math.Log(math.Exp(2*m.Params[jitter])+within) / 2
			}
		}
	}
	best.Shortest, best.Longest = shortest, longest
	if best == middle && middle.evidence() > 0 {
		middle.extend(all)
	}
	return best, nil
}

// extend measures the frequency of the best mode on more and more of the rows. That mode then stands alone.
func (s *search) extend(all Record) {
	const growth = 4
	s.Modes = s.Modes[:1]
	m, wider := &s.Modes[0], s.fitter
	if m.Form == Wandering {
		times := []float64{all.Times[0], all.Times[len(all.Times)-1]}
		if ends := register(all, s.interval, 1/m.Frequency, times); ends != nil {
			m.Frequency = (ends[1] - ends[0]) / all.span()
			m.Deviation *= math.Sqrt(s.record.span() / all.span())
		}
		return
	}
	for len(wider.record.Times) < len(all.Times) && s.ctx.Err() == nil {
		wider.record = all.part(all.middle(growth*len(wider.record.Times), 0))
		_, m.Deviation = wider.peak(&m.Model, m.Deviation/2, 3)
	}
}

func (s *search) evidence() float64 {
	if len(s.Modes) == 0 {
		return math.Inf(-1)
	}
	return slices.MaxFunc(s.Modes, func(a, b Mode) int { return cmp.Compare(a.Evidence, b.Evidence) }).Evidence
}

// shortestPeriod is two steps of even times. Uneven ones show far shorter periods than their usual interval.
func shortestPeriod(r Record, interval float64) float64 {
	const beyond, even, logged = 20, 0.99, 1000
	var along float64
	for i := 1; i < len(r.Times); i++ {
		along += math.Cos(2*math.Pi*(r.Times[i]-r.Times[i-1])/interval) / float64(len(r.Times)-1)
	}
	// Many rows on a rough grid are a logger's, whose jitter is not meant to show anything.
	if along > even || len(r.Times) > logged && r.span()/interval < 2*float64(len(r.Times)) && along > 0.5 {
		return 2 * interval
	}
	return interval / beyond
}

func byEvidence(a, b Mode) int { return cmp.Compare(b.Evidence, a.Evidence) }

func (s *search) sort() { slices.SortStableFunc(s.Modes, byEvidence) }

// withoutCycle fits white noise, a level that swings, and one that walks. It returns those on which a cycle is worth
// seeking. A cycle that is shorter than the times can follow may pass for swings, so white noise is then among them.
func (s *search) withoutCycle() (levels []Model, err error) {
	var all [3]Model
	var evidence [3]float64
	for i, sizes := range [...][]int{{jitter}, {jitter, slowSize, quickSize}, {walkSize}} {
		m := s.start(Aperiodic, 0)
		for _, size := range sizes {
			m.Params[size] = math.Log(0.5)
		}
		if m.Flat = i == 0; i == 2 && evidence[1] < evidence[0] {
			evidence[i] = math.Inf(-1) // Where swings do no good, nor will a walk.
			break
		}
		if all[i], err = s.tuned(m, course{}, 0, 30); err != nil {
			return nil, err
		}
		evidence[i] = s.likelihood(&all[i], course{}) - s.charge(&all[i])
	}
	white, moving := 0, 1+floats.MaxIdx(evidence[1:])
	s.Aperiodic = all[floats.MaxIdx(evidence[:])]
	s.none = floats.LogSumExp([]float64{evidence[white], evidence[moving]}) - math.Ln2
	switch {
	case evidence[moving] < evidence[white]+1:
		return []Model{all[white]}, nil
	case s.Shortest >= 2*s.interval:
		return []Model{all[moving]}, nil
	}
	return []Model{all[white], all[moving]}, nil
}

// mode weighs a model, given its log likelihood. The prior of the frequency is even in its logarithm.
func (s *search) mode(m Model, likelihood, deviation float64) Mode {
	share := min(math.Sqrt(2*math.Pi)*deviation/m.Frequency/math.Log(s.high/s.low), 1)
	return Mode{m, deviation, likelihood - s.charge(&m) + math.Log(share) - s.none}
}

// add keeps a mode, unless it is out of bounds or has been found before.
func (s *search) add(m Mode) {
	same := func(other Mode) bool {
		return other.Form == m.Form && math.Abs(other.Frequency-m.Frequency) < max(other.Deviation, m.Deviation)
	}
	if m.Form >= Drifting && m.value(memory) < 1 { // What lasts for less than a cycle is none.
		return
	}
	if m.Frequency < s.low || m.Frequency > s.high || math.IsInf(m.Evidence, 0) || math.IsNaN(m.Evidence) {
		return
	}
	if k := slices.IndexFunc(s.Modes, same); k < 0 {
		s.Modes = append(s.Modes, m)
	} else if m.Evidence > s.Modes[k].Evidence {
		s.Modes[k] = m
	}
}

// drifting adds the modes of a shape that changes. They are broad and few.
func (s *search) drifting(periods []float64) error {
	s.sort()
	var starts []Model
	for _, period := range periods {
		m := s.start(Drifting, 1/period)
		m.Params[memory] = math.Log(3)
		starts = append(starts, m)
	}
	if k := slices.IndexFunc(s.Modes, func(m Mode) bool { return m.Form == Strict }); k >= 0 {
		m := s.Modes[k].Model
		m.Form, m.Params[memory] = Drifting, math.Log(m.Frequency*s.record.span())
		starts = append(starts, m)
	}
	for _, m := range starts {
		m, hopeful, err := s.raced(m, 4*s.width(&m))
		if err != nil {
			return err
		}
		if hopeful {
			top, deviation := s.peak(&m, s.width(&m), 4)
			s.add(s.doubted(s.mode(m, top, deviation), course{}))
		}
	}
	return nil
}

// doubted widens a mode to the spread of the frequencies in stretches of the record, where that is more. A shape or a
// rate may change smoothly for many cycles, and the model learns only how fast it changes from one to the next.
func (s *search) doubted(mode Mode, c course) Mode {
	const most, fewest = 6, 3
	r := s.record
	stretches := min(int(mode.Frequency*r.span()/fewestCycles), len(r.Times)/(2*fewestValues), most)
	if stretches < fewest {
		return mode
	}
	frequencies, weights := make([]float64, stretches), make([]float64, stretches)
	for k := range stretches {
		from, to := k*len(r.Times)/stretches, (k+1)*len(r.Times)/stretches
		own, m := s.fitter, mode.Model
		own.record = r.part(from, to)
		if weights[k] = own.record.span(); c.phases == nil {
			_, deviation := own.peak(&m, mode.Deviation*math.Sqrt(float64(stretches)), 3)
			weights[k] = 1 / (deviation * deviation)
		} else if weights[k] > 0 {
			m.Frequency = (c.phases[to-1] - c.phases[from]) / weights[k]
		}
		frequencies[k] = m.Frequency
	}
	// So few stretches need Student's quantile.
	freedom := float64(stretches - 1)
	stretch := distuv.StudentsT{Sigma: 1, Nu: freedom}.Quantile(0.975) / distuv.UnitNormal.Quantile(0.975)
	mode.Deviation = max(mode.Deviation, stretch*stat.PopStdDev(frequencies, weights)/math.Sqrt(freedom))
	return mode
}

// raced tunes a steady model. Beside a phase that wanders, it gives up once it is far behind and gains little.
func (s *search) raced(m Model, width float64) (_ Model, finished bool, err error) {
	const each, rounds = 3, 5
	if !slices.ContainsFunc(s.Modes, func(m Mode) bool { return m.Form == Wandering }) {
		m, err = s.tuned(m, course{}, width, each*rounds)
		return m, true, err
	}
	before := math.Inf(-1)
	for round := range rounds {
		if m, err = s.tuned(m, course{}, width, each); err != nil {
			return m, false, err
		}
		rough := s.mode(m, s.likelihood(&m, course{}), width)
		gain := rough.Evidence - before
		if round > 0 && s.isFarBehind(rough.Evidence+gain, s.evidence()) || !vec.Finite([]float64{rough.Evidence}) {
			s.note(rough)
			return m, false, nil
		}
		if before = rough.Evidence; gain < 1 {
			break
		}
	}
	return m, true, nil
}

// note keeps a mode for the picture of the search alone.
func (s *search) note(m Mode) {
	if vec.Finite([]float64{m.Evidence}) {
		s.Tried = append(s.Tried, m)
	}
}

// isFarBehind compares the evidence of a model that is partly tuned with that of the leader.
func (s *search) isFarBehind(evidence, lead float64) bool {
	return !(evidence > lead-negligible-float64(len(s.record.Times))/10)
}

// width returns about the standard deviation of the frequency of a shape that changes.
func (s *search) width(m *Model) float64 {
	cycles := m.Frequency * s.record.span()
	return m.Frequency / (2 * math.Pi * math.Sqrt(min(m.value(memory), 10*cycles)*cycles))
}

// wandering adds the modes of a phase that wanders about each period. Those that fall far behind are dropped early.
func (s *search) wandering(periods []float64) error {
	type runner struct {
		Mode
		course
	}
	var runners []runner
	for _, period := range periods {
		c := course{phases: register(s.record, s.interval, period, s.record.Times)}
		if c.phases == nil {
			continue
		}
		m := s.start(Wandering, (c.phases[len(c.phases)-1]-c.phases[0])/s.record.span())
		m.Harmonics = harmonicsIn(s.record, c, &m, s.interval)
		if _, builtIn := s.spectrum.(Matern); builtIn {
			m.Shape[0] = math.Log(float64(m.Harmonics) / 5)
		}
		m.Params[memory] = math.Log(100)
		if err := m.bind(s.spectrum); err != nil {
			return err
		}
		runners = append(runners, runner{Mode{Model: m}, c})
	}
	for _, round := range [...]struct{ follow, tune int }{{2, 4}, {3, 4}, {3, 8}} {
		lead := math.Inf(-1)
		for i := range runners {
			r := &runners[i]
			c, err := s.follow(&r.Model, s.record, r.course, round.follow)
			if err == nil {
				r.Model, err = s.tuned(r.Model, c, 0, round.tune)
			}
			if minimise.Infeasible(err) {
				r.Evidence = math.Inf(-1)
				continue
			} else if err != nil {
				return err
			}
			cycles := c.phases[len(c.phases)-1] - c.phases[0]
			r.Frequency = cycles / s.record.span()
			*r = runner{s.mode(r.Model, s.likelihood(&r.Model, c), r.Frequency*math.Sqrt(r.diffusion()/cycles)), c}
			lead = max(lead, r.Evidence)
		}
		runners = slices.DeleteFunc(runners, func(r runner) bool { return s.isFarBehind(r.Evidence, lead) })
	}
	for _, r := range runners {
		// A cycle that is larger than the signal cancels the level, and its phase then only follows the values.
		if vec.Sum(s.powers(&r.Model, r.course)) < largestCycle {
			s.add(s.doubted(r.Mode, r.course))
		}
	}
	return nil
}
