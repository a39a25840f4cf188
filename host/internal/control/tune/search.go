package tune

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gpx/gpx/host/internal/control/response"
)

// search finds the settings, in rows, that have the most integral gain within a limit on the peak sensitivity
// (Åström, Panagopoulos and Hägglund, 1998). For given times the allowed gains are known exactly, so only the times
// are searched.
type search struct {
	limit      float64
	sign       float64 // of Kp
	derivative bool
	longest    float64 // Ti
}

// fastest returns settings that are within the limit for Confidence of the draws of each plant.
func (s search) fastest(ctx context.Context, plants ...response.Sampled) (best Settings, found bool, _ error) {
	const (
		shortest = 0.1  // Ti, at which the controller is all but an integrator
		stride   = 1.5  // between the values of Ti that are tried first
		mostRate = 0.25 // Td ÷ Ti. Beyond it there is no series form, and the loop rings.
		halvings = 5
	)
	try := func(ti, rate float64) {
		own := Settings{s.sign, ti, ti * min(max(rate, 0), mostRate)}
		if own.Kp *= s.greatestGain(own, plants); own.Kp != 0 && (!found || own.speed() > best.speed()) {
			best, found = own, true
		}
	}
	for ti := shortest; ti < s.longest && ctx.Err() == nil; ti *= stride {
		if try(ti, 0); s.derivative {
			try(ti, mostRate/2)
			try(ti, mostRate)
		}
	}
	factor, change := stride, mostRate/2
	for round := 0; round < halvings && found && ctx.Err() == nil; round++ {
		factor, change = math.Sqrt(factor), change/2
		ti, rate := best.Ti, best.Td/best.Ti
		try(max(ti/factor, shortest), rate)
		if try(ti*factor, rate); s.derivative {
			try(best.Ti, rate-change)
			try(best.Ti, rate+change)
		}
	}
	return best, found, ctx.Err()
}

// greatestGain returns the largest factor on some settings' gain that every plant allows, or 0.
func (s search) greatestGain(shape Settings, plants []response.Sampled) float64 {
	type edge struct {
		gain          float64
		plant, change int // in the number of draws that allow it, as the gain falls
	}
	// A little room in the gain keeps settings within the limit when they are printed to four digits.
	const room = 0.002
	limit := s.limit / (1 + room*(s.limit-1))
	var edges []edge
	var l loop
	lacking := make([]int, len(plants))
	for p, plant := range plants {
		controller := shape.along(plant.Contour)
		lacking[p] = int(math.Ceil(Confidence * float64(len(plant.Draws))))
		for _, draw := range plant.Draws {
			l.set(controller, draw)
			for _, allowed := range l.robust(limit) {
				edges = append(edges, edge{allowed.high, p, 1}, edge{allowed.low, p, -1})
			}
		}
	}
	slices.SortFunc(edges, func(a, b edge) int { return cmp.Compare(b.gain, a.gain) })
	for _, e := range edges {
		if lacking[e.plant] -= e.change; slices.Max(lacking) <= 0 {
			return e.gain
		}
	}
	return 0
}
