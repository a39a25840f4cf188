package signal

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// refine tries the relatives of the best mode from its parameters, for as long as one of them wins. A multiple of the
// period explains all that the period does, and its half nearly all, so a search may well find those first.
func (s *search) refine() error {
	const rounds, strayed = 3, 1
	for range rounds {
		if s.sort(); len(s.Modes) == 0 || s.Modes[0].Evidence < -negligible/2 {
			return nil
		}
		best := s.Modes[0]
		if best.Form == Wandering && best.diffusion()*best.Frequency*s.record.span() > strayed*strayed {
			return nil // No strict cycle comes near.
		}
		ratios := []float64{s.strongestHarmonic(&best.Model), 2, 1, 1.0 / 2, 1.0 / 3}
		for i, ratio := range ratios {
			m := best.Model
			m.Frequency *= ratio
			tried := slices.Index(ratios, ratio) < i || ratio == 1 && m.Form == Strict
			if tried || m.Frequency < s.low || m.Frequency > s.high {
				continue
			}
			m.Params[cycleSize] = min(m.Params[cycleSize], 0)
			if ratio > 1 {
				m.Shape = s.start(Strict, m.Frequency).Shape
			}
			if _, err := s.addStrict(m, 1/(2*oversampling*s.record.span())); err != nil {
				return err
			}
		}
		if err := s.addSecondCycle(); err != nil {
			return err
		}
		if s.evidence() < best.Evidence+1 {
			break
		}
	}
	return nil
}

// addSecondCycle lets the slow swing of the best strict mode ring, at the strongest wave that its cycle leaves. Without
// that, a common multiple of two unrelated periods explains both better than either does.
func (s *search) addSecondCycle() error {
	const slight, lasting = 0.05, 20 // a share of the variance; radians
	s.sort()
	k := slices.IndexFunc(s.Modes, func(m Mode) bool { return m.Form == Strict })
	if k < 0 {
		return nil
	}
	m := s.Modes[k].Model
	swinging := m.variance(slowSize) + m.variance(quickSize)
	if swinging < slight || m.value(ring) > lasting || s.solve(&m, s.record, course{}) != nil {
		return nil
	}
	rest := periodogram{times: s.record.Times, scores: s.posterior.Weights}
	for _, wave := range rest.lines(s.ctx, fewestCycles/s.record.span(), min(s.high, 1/(2*s.interval)), 1) {
		m.Params[slowTime], m.Params[ring] = -math.Log(2*math.Pi*wave.frequency), math.Log(lasting)
		m.Params[slowSize], m.Params[quickSize] = math.Log(min(swinging, 1))/2, m.Params[jitter]
		if _, err := s.addStrict(m, 1/(2*oversampling*s.record.span())); err != nil {
			return err
		}
	}
	return nil
}

// strongestHarmonic returns the number of the one with the most power.
func (s *search) strongestHarmonic(m *Model) float64 {
	var c course
	if m.Form == Wandering {
		c.phases = register(s.record, s.interval, 1/m.Frequency, s.record.Times)
	}
	return float64(floats.MaxIdx(s.powers(m, c)) + 1)
}

// powers returns the mean square of each harmonic in the posterior. They are 0 if there is none.
func (s *search) powers(m *Model, c course) []float64 {
	powers, coefficients := make([]float64, m.Harmonics), make([]float64, m.constantAt())
	if s.solve(m, s.record, c) != nil {
		return powers
	}
	s.posterior.Each(func(_ int, earlier, later []float64) {
		m.coefficients(coefficients, earlier, later)
		for k, v := range coefficients {
			powers[k/2] += v * v / float64(2*len(s.record.Times))
		}
	})
	return powers
}
