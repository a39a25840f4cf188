package signal

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// tracker follows a signal row by row. Beside what the model expects, a value may be wild, and the level, the noise,
// the rate, the phase or the shape may jump. One Gaussian cannot hold those, so it keeps the few likeliest accounts of
// the rows so far.
type tracker struct {
	model   *Model
	noise   float64
	pace    float64 // the radians in a unit of time of the harmonics that bend the cycle
	fitted  *belief // the shape and the level as they were fitted, at any phase; nil without a template
	beliefs []*belief

	time  float64 // of the last row; −Inf before the first
	seen  float64 // that of the last value
	due   float64 // the time at which the rate may next change unprompted
	fresh float64 // see [belief.measure]

	spare   []*belief
	passage passage
	scratch linalg.Matrix
}

func newTracker(f *fitted) *tracker {
	m := &f.Model
	t := &tracker{model: m, noise: math.Exp(2 * m.Params[jitter]), time: math.Inf(-1)}
	t.seen, t.due, t.scratch = -math.MaxFloat64, -math.MaxFloat64, linalg.New(m.constantAt()+coreStates, coreStates)
	var slopes, bends float64
	for h, variance := range m.variances {
		square := float64((h + 1) * (h + 1))
		slopes, bends = slopes+variance*square, bends+variance*square*square
	}
	t.pace = 2 * math.Pi * m.Frequency * math.Sqrt(bends/slopes)

	b := newBelief(t.scratch.Rows)
	b.weight, b.mean[b.core(atRate)] = 1, 1
	b.addDoubt(atConstant, constantVariance)
	if m.Form == Strict || m.Form == Wandering { // A shape that drifts turns by itself.
		doubt := f.Deviation / m.Frequency
		b.addDoubt(atRate, doubt*doubt)
	}
	if t.beliefs = []*belief{b}; len(f.template) > 0 {
		t.setFitted(f.template)
	}
	return t
}

// setFitted takes the coefficients and then the level. The shape may have changed since, as it does in a few cycles,
// and so may its size. Otherwise the fitted cycle would win back every pause of one that has grown.
func (t *tracker) setFitted(template []float64) {
	const cycles, finest = 10, 1e-6
	m, waves := t.model, len(template)-1
	share, variances := min(max(-cycles*math.Log(m.Omega()), finest), 1), make([]float64, m.Harmonics)
	vec.Scale(variances, share, m.variances)
	b := t.copyOf(t.beliefs[0])
	b.advance(m.passageOver(math.Inf(1)), variances, t.scratch)
	vec.Scale(b.mean[:waves], 1-share, template[:waves])
	b.forget(atConstant, template[waves], t.noise+m.variance(slowSize)+m.variance(walkSize))
	b.addDoubt(atPhase, 1)
	b.doubtSize()
	b.addDoubt(atRate, speedChange*speedChange)
	b.measure(1)
	b.weight, t.fitted = restartChance, b
}

// memory returns all that the tracker has seen.
func (t *tracker) memory() []float64 {
	if math.IsInf(t.time, 0) {
		return nil
	}
	all := []float64{t.time, t.seen, t.due}
	for _, b := range t.beliefs {
		all = append(append(append(all, b.weight, b.unrest), b.mean...), b.cov.Data...)
	}
	return all
}

// recall undoes [tracker.memory].
func (t *tracker) recall(memory []float64) error {
	states := t.scratch.Rows
	each := 2 + states + states*states
	if len(memory) < 3+each || (len(memory)-3)%each != 0 {
		return errors.New("the memory is that of another model")
	}
	t.time, t.seen, t.due, t.beliefs = memory[0], memory[1], memory[2], nil
	for own := range slices.Chunk(memory[3:], each) {
		kept := belief{weight: own[0], unrest: own[1], mean: own[2 : 2+states]}
		kept.cov = linalg.Wrap(states, states, own[2+states:])
		t.beliefs = append(t.beliefs, t.copyOf(&kept))
	}
	return nil
}

// copyTo makes another tracker of the same model a copy.
func (t *tracker) copyTo(other *tracker) {
	other.time, other.seen = t.time, t.seen
	other.spare, other.beliefs = append(other.spare, other.beliefs...), other.beliefs[:0]
	for _, b := range t.beliefs {
		other.beliefs = append(other.beliefs, other.copyOf(b))
	}
}

func (t *tracker) copyOf(b *belief) (own *belief) {
	if last := len(t.spare) - 1; last >= 0 {
		own, t.spare = t.spare[last], t.spare[:last]
	} else {
		own = newBelief(len(b.mean))
	}
	own.copyFrom(b)
	return own
}

func (t *tracker) passTo(time float64) passage {
	if interval := time - t.time; interval != t.passage.interval || t.passage.noise.Rows == 0 {
		t.passage = t.model.passageOver(interval)
	}
	t.time = time
	return t.passage
}

// predict moves on to a time, and returns the mean of the value there, its variance, and that of its noise alone.
func (t *tracker) predict(time float64) (mean, variance, noise float64) {
	p, values := t.passTo(time), make(mixture, 0, mostBeliefs)
	if t.model.Form != Aperiodic {
		moved := t.pace * (time - t.seen)
		t.fresh = -math.Expm1(-moved * moved)
	}
	for _, b := range t.beliefs {
		b.advance(p, t.model.variances, t.scratch)
		if math.IsInf(p.interval, 0) && t.model.Form == Wandering && t.fitted != nil {
			b.copyFrom(t.fitted) // Such a phase cannot be followed while its shape is learnt.
			b.weight = 1
		}
		b.measure(t.fresh)
		values = append(values, normal{b.weight, b.value, math.Sqrt(b.variance + t.noise + b.unrest)})
		noise += b.weight * (t.noise + b.unrest)
	}
	mean, variance = values.moments()
	return mean, variance, min(noise/values.weight(), variance)
}

// observe takes the value at the time of the last prediction.
func (t *tracker) observe(value float64) {
	if math.IsNaN(value) {
		return
	}
	best, cycles := t.beliefs[0], t.model.Frequency*(t.time-t.seen)
	t.seen, value = t.time, best.value+min(max(value-best.value, -farthestMiss), farthestMiss)
	resolved := cycles > 0 && cycles*FewestInCycle <= 1
	surprised := math.Abs(value-best.value) > surprising*math.Sqrt(best.variance+t.noise+best.unrest)
	if surprised {
		t.addChanges(best, value-best.value)
	}
	due := resolved && (surprised || t.time > t.due)
	if due {
		t.due = t.time + 1/t.model.Frequency
		t.addSpeedUp(best)
	}
	if resolved && (surprised || best.isLost()) {
		t.addJumps(best, value, cycles)
	}
	if resolved && (surprised || best.isLost() || best.unrest > t.noise) && t.fitted != nil {
		t.addJumps(t.fitted, value, cycles)
	}
	logs := make([]float64, len(t.beliefs))
	for i, b := range t.beliefs {
		total := b.variance + t.noise + b.unrest
		excess := min((value-b.value)*(value-b.value), surprising*surprising*total) - total
		if logs[i] = math.Log(b.weight) + b.update(value, t.noise+b.unrest); b.unrest > 0 {
			b.unrest = max(b.unrest+excess/unrestRows, 0)
		}
	}
	normalise(logs)
	for i, b := range t.beliefs {
		b.weight = logs[i]
	}
	t.prune()
	for i := 0; due && i < len(t.beliefs); i++ {
		t.beliefs[i].pin()
	}
}

// branch adds an account that departs from another with some chance.
func (t *tracker) branch(from *belief, chance float64, change func(*belief)) *belief {
	b := t.copyOf(from)
	b.weight *= chance
	change(b)
	b.measure(t.fresh)
	t.beliefs = append(t.beliefs, b)
	return b
}

// addChanges adds what may explain a miss: a wild value, after which more are likely, a knock to the level, a step in
// it, and another shape. Each is as large as the miss, and the larger the rarer, which makes the tails about Student's.
func (t *tracker) addChanges(from *belief, miss float64) {
	noise, square := t.noise+from.unrest, miss*miss
	rarity := (from.variance + noise) / square
	white := noise / (from.variance + noise) // Errors that are mostly the level's are seldom the sensor's.
	wild := t.branch(from, wildChance*(leastShare+white)*rarity, func(b *belief) {
		b.unrest += wildShare * min(square, wildError*wildError*noise)
	})
	wild.variance, wild.wild = wild.variance+square, true
	rarity /= 1 + square // Beyond the spread of the signal, only a sensor errs often.
	t.branch(from, changeChance*rarity, func(b *belief) { b.addDoubt(atConstant, square) })
	t.branch(from, knockChance*(leastShare+1-white)*rarity, func(b *belief) {
		speed := miss * min(t.model.value(quickTime)/t.passage.interval/math.Sqrt2, 100)
		b.addDoubt(atQuick, square)
		b.addDoubt(atQuick+1, speed*speed)
		b.cov.Row(b.core(atQuick))[b.core(atQuick+1)] += miss * speed / 2
		b.cov.Row(b.core(atQuick + 1))[b.core(atQuick)] += miss * speed / 2
	})
	t.branch(from, changeChance*rarity, func(b *belief) {
		b.addDoubt(atConstant, square)
		b.doubtSize()
		for s := range b.core(0) {
			b.cov.Row(s)[s] += min(square, 1) * t.model.variances[s/2]
		}
	})
}

// doubtSize adds that the cycle has grown or shrunk, from its foot as well as from its middle.
func (b *belief) doubtSize() {
	coefficients := b.mean[:b.core(0)]
	b.addDoubt(atConstant, sizeChange*sizeChange*vec.Dot(coefficients, coefficients))
	for s, c := range coefficients {
		vec.Axpy(sizeChange*sizeChange*c, coefficients, b.cov.Row(s)[:len(coefficients)])
	}
}

// addSpeedUp adds that the rate has changed within the last part of a cycle.
func (t *tracker) addSpeedUp(from *belief) {
	const since = 0.3
	t.branch(from, speedChance, func(b *belief) {
		b.addDoubt(atRate, speedChange*speedChange)
		b.addDoubt(atPhase, since*since*speedChange*speedChange)
	})
}

// isLost reports whether a straight line in the phase misses most of the variance of the value that was measured.
func (b *belief) isLost() bool {
	return b.missed > b.variance/2 || b.doubt(atPhase) > lostPhase*lostPhase
}

// addJumps adds the phases that best explain a value. A filter alone cannot reach a sharp wave that comes early.
func (t *tracker) addJumps(from *belief, value, cycles float64) {
	const most = 2
	waves, doubt := from.core(0), from.doubt(atPhase)
	points, row, core := 4*waves, make([]float64, waves), from.mean[waves:]
	width := 2 / float64(points)
	chances, scores := make([]float64, points), make([]float64, points)
	quick := t.model.variance(quickSize)
	spread := t.noise + from.unrest + quick
	density := func(x, variance float64) float64 { return math.Exp(-x*x/(2*variance)) / math.Sqrt(variance) }
	for k := range scores {
		jump := float64(k)/float64(points) - 0.5
		chances[k] = jumpChance * cycles * width * density(jump, jumpSize*jumpSize+min(doubt, 1))
		if from.isLost() {
			chances[k] += width * density(jump, min(doubt, jumpSize))
		}
		setWaves(row, core[atPhase]+jump, 0)
		miss := value - level(core) + core[atQuick] - vec.Dot(from.mean[:waves], row)
		steepness := width * slope(from.mean[:waves], row)
		scores[k] = math.Log(chances[k]) - miss*miss/(2*(spread+steepness*steepness))
	}
	var peaks []int
	for k, score := range scores {
		if score > scores[(k+points-1)%points] && score >= scores[(k+1)%points] {
			peaks = append(peaks, k)
		}
	}
	slices.SortStableFunc(peaks, func(j, k int) int { return cmp.Compare(scores[k], scores[j]) })
	for _, k := range peaks[:min(len(peaks), most)] {
		t.branch(from, chances[k], func(b *belief) {
			b.forget(atPhase, core[atPhase]+float64(k)/float64(points)-0.5, width*width)
			b.forget(atQuick, 0, quick) // It has stood in for the wave that was missed.
			b.forget(atQuick+1, 0, quick)
		})
	}
}

// prune sorts the accounts, joins those that have come to agree, and drops the unlikely.
func (t *tracker) prune() {
	byWeight := func(a, b *belief) int { return cmp.Compare(b.weight, a.weight) }
	slices.SortStableFunc(t.beliefs, byWeight)
	kept := t.beliefs[:0]
	for _, b := range t.beliefs {
		if k := slices.IndexFunc(kept, func(other *belief) bool { return other.agrees(b, t.noise) }); k >= 0 {
			kept[k].weight += b.weight
		} else if len(kept) < mostBeliefs && b.weight > leastBelief {
			kept = append(kept, b)
			continue
		}
		t.spare = append(t.spare, b)
	}
	slices.SortStableFunc(kept, byWeight)
	t.beliefs = kept
}

// agrees reports whether two beliefs foretold a value alike, and have much the same phase and rate.
func (b *belief) agrees(other *belief, noise float64) bool {
	alike := func(apart, one, another float64) bool {
		return apart*apart <= min(one, another)/4 && max(one, another) <= 1.5*min(one, another)
	}
	for _, state := range [...]int{atConstant, atPhase, atRate} {
		apart := b.mean[b.core(state)] - other.mean[b.core(state)]
		if !alike(apart, b.doubt(state), other.doubt(state)) {
			return false
		}
	}
	return alike(b.value-other.value, b.variance+noise+b.unrest, other.variance+noise+other.unrest)
}
