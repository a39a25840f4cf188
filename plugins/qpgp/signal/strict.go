package signal

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// strict adds the modes of a shape that never changes, on top of a level. They are narrow and many. So it screens the
// peaks of a periodogram under one model, and tunes those that come near the best.
func (s *search) strict(level Model) error {
	if err := s.solve(&level, s.record, course{}); err != nil {
		return err
	}
	affordable := func(most int) int { return min(max(most*fewRows/len(s.record.Times), 2), most) }
	wave := periodogram{times: s.record.Times, scores: s.posterior.Weights}
	for _, noise := range s.rows.Noise {
		if level.Flat {
			wave.weights = append(wave.weights, 1/noise)
		}
	}
	peaks := wave.lines(s.ctx, s.low, s.high, affordable(mostPeaks))
	if len(peaks) == 0 {
		return s.ctx.Err()
	}
	rough := s.start(Strict, peaks[0].frequency)
	if rough.Flat = level.Flat; rough.Flat {
		rough.Params[jitter] = math.Log(0.3)
	} else {
		copy(rough.Params[:cycleSize], level.Params[:])
	}
	if err := rough.bind(s.spectrum); err != nil {
		return err
	}
	screened, width := make([]Mode, len(peaks)), 1/(2*oversampling*s.record.span())
	for i, p := range peaks {
		screened[i].Model = rough
		screened[i].Frequency = p.frequency
		screened[i].Evidence = s.likelihood(&screened[i].Model, course{})
	}
	all := screened
	screened = leading(slices.Clone(all), 3*mostTuned)
	for i := range screened {
		screened[i].Evidence, _ = s.peak(&screened[i].Model, width, 1)
	}
	var best Mode
	for i, m := range leading(screened, affordable(mostTuned)) {
		mode, err := s.addStrict(m.Model, width)
		if err != nil {
			return err
		}
		if i == 0 || mode.Evidence > best.Evidence {
			best = mode
		}
	}
	// Tuning would have gained each peak about what it gained the best.
	gain := best.Evidence - slices.MinFunc(screened, byEvidence).Evidence
	for _, m := range all {
		m.Evidence += gain
		s.note(m)
	}
	return nil
}

// leading returns up to so many of the modes that are not negligible beside the best, in order.
func leading(modes []Mode, most int) []Mode {
	slices.SortStableFunc(modes, byEvidence)
	least := modes[0].Evidence - negligible
	behind := slices.IndexFunc(modes, func(m Mode) bool { return m.Evidence < least })
	return modes[:min(len(modes), most, cmp.Or(max(behind, 0), most))]
}

// addStrict adds the mode that is near a model.
func (s *search) addStrict(m Model, width float64) (Mode, error) {
	m.Form, m.Harmonics = Strict, harmonicsIn(s.record, course{}, &m, s.interval)
	m, finished, err := s.raced(m, 2*width)
	if err != nil {
		return Mode{}, err
	}
	// Folded on its period, a record resolves far more harmonics than its rows do within one cycle.
	rows := float64(len(s.record.Times))
	for most := min(mostHarmonics, len(s.record.Times)/4); 3*m.Harmonics <= 2*most; {
		if m.variances[m.Harmonics-1]*rows/2 < math.Exp(2*m.Params[jitter])+stat.Mean(s.record.Noise, nil) {
			break
		}
		finer := m
		finer.Harmonics = min(2*m.Harmonics, most)
		finer, done, err := s.raced(finer, width)
		if err != nil {
			return Mode{}, err
		}
		if s.likelihood(&finer, course{})-s.charge(&finer) < s.likelihood(&m, course{})-s.charge(&m)+1 {
			break
		}
		m, finished = finer, done
	}
	if !finished {
		return Mode{Model: m, Evidence: math.Inf(-1)}, nil
	}
	top, deviation := s.peak(&m, width/2, 4)
	// Few rows leave the jitter in doubt, which makes the peak Student's.
	freedom := max(rows/2-2, 3)
	mode := s.mode(m, top, deviation*math.Sqrt(freedom/(freedom-2)))
	s.add(mode)
	return mode, nil
}
