package tune

import (
	"cmp"
	"math"
	"math/cmplx"
	"slices"

	"github.com/gpx/gpx/host/internal/control/response"
)

// loop is the Nyquist curve L of a controller and one version of the plant.
type loop struct {
	values   []complex128
	unstable int // poles of the plant
	// crossings are where the whole curve, with its mirror image, passes the negative real axis.
	crossings []crossing
}

type crossing struct {
	gain  float64 // the factor on L that puts it at −1
	turns int     // clockwise
}

// set makes the loop of a controller and a plant, in the room of the last one.
func (l *loop) set(controller []complex128, plant response.Transfer) {
	l.values, l.unstable, l.crossings = l.values[:0], plant.Unstable, l.crossings[:0]
	for k, c := range controller {
		l.values = append(l.values, c*plant.Values[k])
	}
	cross := func(at float64, upwards bool, times int) {
		if !upwards {
			times = -times
		}
		if at < 0 {
			l.crossings = append(l.crossings, crossing{-1 / at, times})
		}
	}
	// Both ends are real, and there the curve meets its mirror image.
	last := len(l.values) - 1
	cross(real(l.values[0]), imag(l.values[1]) > 0, 1)
	for k := 2; k < last; k++ {
		if from, to := l.values[k-1], l.values[k]; (imag(from) > 0) != (imag(to) > 0) {
			cross(real(from)+real(to-from)*imag(from)/imag(from-to), imag(to) > 0, 2)
		}
	}
	cross(real(l.values[last]), !(imag(l.values[last-1]) > 0), 1)
}

// stable reports, by Nyquist's criterion, whether the loop is stable with a factor on its gain.
func (l *loop) stable(gain float64) bool {
	poles := l.unstable
	for _, c := range l.crossings {
		if c.gain < gain {
			poles += c.turns
		}
	}
	return poles == 0
}

// span is a range of factors on the gain.
type span struct{ low, high float64 }

// robust returns the factors on the gain, in order, at which the loop is stable with a peak sensitivity within a limit.
// Each point of the curve rules out those between the roots of |1 + k·L|² = 1 ÷ limit².
func (l *loop) robust(limit float64) (allowed []span) {
	var barred []span
	room, joined := 1-1/(limit*limit), false
	for _, v := range l.values {
		size := real(v)*real(v) + imag(v)*imag(v)
		square := real(v)*real(v) - size*room
		if real(v) >= 0 || square <= 0 {
			joined = false
			continue
		}
		far := math.Sqrt(square) - real(v)
		own := span{room / far, far / size}
		if last := len(barred) - 1; joined { // The curve between two such points rules out what lies between.
			barred[last] = span{min(barred[last].low, own.low), max(barred[last].high, own.high)}
		} else {
			barred, joined = append(barred, own), true
		}
	}
	for _, c := range l.crossings {
		barred = append(barred, span{c.gain * (1 - 1/limit), c.gain * (1 + 1/limit)})
	}
	slices.SortFunc(barred, func(a, b span) int { return cmp.Compare(a.low, b.low) })
	from := 0.0
	for _, b := range barred {
		if from < b.low && l.stable(b.low) {
			allowed = append(allowed, span{from, b.low})
		}
		from = max(from, b.high)
	}
	return allowed
}

// margins are those of one loop. One that has no bound is infinite, and an unstable loop has only an infinite peak.
type margins struct {
	peak, gain float64
	phase      float64 // in degrees
	delay      float64 // in rows
	crossover  float64 // in radians a row
}

func (l *loop) margins(contour []complex128) margins {
	if !l.stable(1) {
		return margins{peak: math.Inf(1), crossover: math.NaN()}
	}
	m := margins{gain: math.Inf(1), phase: math.Inf(1), delay: math.Inf(1), crossover: math.NaN()}
	nearest := math.Inf(1) // the square of the distance from −1
	for _, c := range l.crossings {
		if nearest = min(nearest, (1-1/c.gain)*(1-1/c.gain)); c.gain > 1 {
			m.gain = min(m.gain, c.gain)
		}
	}
	square := func(v complex128) float64 { return real(v)*real(v) + imag(v)*imag(v) }
	for k, to := range l.values[1:] {
		from := l.values[k]
		if nearest = min(nearest, square(1+to)); (square(from) > 1) == (square(to) > 1) || real(contour[k]) > 0 {
			continue
		}
		share := math.Log(square(from)) / math.Log(square(from)/square(to))
		omega := imag(contour[k]) * math.Pow(imag(contour[k+1])/imag(contour[k]), share)
		lag := math.Mod(cmplx.Phase(-from)+share*cmplx.Phase(to/from)+2*math.Pi, 2*math.Pi) // that takes it to −1
		m.phase, m.delay = min(m.phase, min(lag, 2*math.Pi-lag)*180/math.Pi), min(m.delay, lag/omega)
		if math.IsNaN(m.crossover) {
			m.crossover = omega
		}
	}
	m.peak = 1 / math.Sqrt(nearest)
	return m
}
