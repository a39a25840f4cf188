package additive

import (
	"math"
	"slices"
)

// fitLoudness returns the variance of the innovations in each part of the shortest cycle, over their mean variance. It
// returns none unless the evidence for that is decisive. The variances have an inverse gamma prior, as strong as the
// evidence has it.
func (t *trial) fitLoudness() (loudness []float64) {
	if len(t.Periods) == 0 {
		return nil
	}
	parts := int(min(math.Round(slices.Min(t.Periods)), loudnessParts))
	counts, squares, total := make([]float64, parts), make([]float64, parts), 0.0
	for i, z := range t.innovations {
		if z != 0 {
			part := t.partOf(t.points[0]+i, parts)
			square := min(z*z, loudest)
			counts[part]++
			squares[part] += square
			total += square
		}
	}
	n := float64(t.Observed)
	best := decisive - n/2
	for strength := 4.0; strength < n && total > 0; strength *= 2 {
		evidence, variances := 0.0, make([]float64, parts)
		for i := range variances {
			shape, rate := (strength+counts[i])/2, (strength+squares[i]*n/total)/2
			evidence += strength/2*math.Log(strength/2) - logGamma(strength/2) + logGamma(shape) - shape*math.Log(rate)
			variances[i] = rate / shape
		}
		if evidence > best {
			best, loudness = evidence, variances
		}
	}
	return loudness
}

// partOf returns the one, of so many parts of the shortest cycle, in which a time lies.
func (s *Structure) partOf(time, parts int) int {
	cycles := (float64(time) + 0.5) / slices.Min(s.Periods)
	return min(int((cycles-math.Floor(cycles))*float64(parts)), parts-1)
}
