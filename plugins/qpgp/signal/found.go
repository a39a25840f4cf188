package signal

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// Mode is a peak of the posterior over frequencies, with the model there.
type Mode struct {
	Model
	Deviation float64 // of the frequency
	Evidence  float64 // its logarithm, against that of no cycle
}

// Found is what a search came to.
type Found struct {
	Modes     []Mode // the likeliest first
	Aperiodic Model
	// Shortest and Longest are the periods that were searched.
	Shortest, Longest float64

	draws []draw // the first is the best model
}

// draw is a model with its share of the posterior.
type draw struct {
	Model
	weight float64
}

// Best returns the likeliest model. It has a cycle if one is likelier than none.
func (f Found) Best() Model {
	if _, none := f.probabilities(); none >= 0.5 {
		return f.Aperiodic
	}
	return f.Modes[0].Model
}

// probabilities returns that of each mode, and that of no cycle, which is likelier beforehand.
func (f Found) probabilities() (modes []float64, none float64) {
	all := []float64{math.Log(oddsAgainst)}
	for _, m := range f.Modes {
		all = append(all, m.Evidence)
	}
	normalise(all)
	return all[1:], all[0]
}

// normalise turns logarithms into probabilities.
func normalise(logs []float64) {
	floats.AddConst(-floats.LogSumExp(logs), logs)
	for i, v := range logs {
		logs[i] = math.Exp(v)
	}
}

// Period is a length of cycle, with a 95% interval and its probability.
type Period struct{ Period, Lower, Upper, Probability float64 }

// Periods returns the posterior as a whole, which spans any rivals, and each of its peaks, the likeliest first. Modes of
// different forms at one frequency are one peak.
func (f Found) Periods() (whole Period, peaks []Period) {
	probabilities, _ := f.probabilities()
	var all mixture
	var groups []mixture
	for i, m := range f.Modes {
		// The weights are those given a cycle, which do not vanish where there is none.
		own := normal{math.Exp(m.Evidence - f.Modes[0].Evidence), m.Frequency, m.Deviation}
		k := slices.IndexFunc(groups, func(g mixture) bool {
			return math.Abs(g[0].mean-own.mean) < 2*math.Hypot(g[0].deviation, own.deviation)
		})
		if k < 0 {
			k, groups = len(groups), append(groups, nil)
		}
		all, groups[k] = append(all, own), append(groups[k], own)
		whole.Probability += probabilities[i]
	}
	describe := func(g mixture) Period {
		lowest := max(g.quantile(0.025), g[0].mean/8)
		return Period{1 / g[0].mean, 1 / g.quantile(0.975), 1 / lowest, whole.Probability * g.weight() / all.weight()}
	}
	for _, g := range groups {
		if g.weight() > 0 {
			peaks = append(peaks, describe(g))
		}
	}
	if len(peaks) == 0 {
		return whole, nil
	}
	slices.SortStableFunc(peaks, func(a, b Period) int { return cmp.Compare(b.Probability, a.Probability) })
	whole = describe(all)
	whole.Period = peaks[0].Period
	whole.Lower, whole.Upper = min(whole.Lower, whole.Period), max(whole.Upper, whole.Period)
	return whole, peaks
}

// drawn returns models that stand for the posterior, as many as the work on so many rows allows. Few rows leave the
// parameters in doubt, so a steady mode is spread over draws from its Laplace approximation, weighed by importance.
func (s *search) drawn(rows int) ([]draw, error) {
	probabilities, none := s.probabilities()
	modes, total := []draw{{s.Aperiodic, none}}, min(drawWork/rows, mostDraws)
	deviations := map[float64]float64{}
	for i, m := range s.Modes {
		modes, deviations[m.Frequency] = append(modes, draw{m.Model, probabilities[i]}), m.Deviation
	}
	if none < 0.5 {
		modes[0], modes[1] = modes[1], modes[0]
	}
	slices.SortStableFunc(modes[1:], func(a, b draw) int { return cmp.Compare(b.weight, a.weight) })
	random := rand.New(rand.NewPCG(0, 0))
	var draws []draw
	for i, d := range modes[:min(len(modes), max(total, 2))] {
		if i > 0 && d.weight < leastWeight {
			break
		}
		own, logs := []draw{d}, []float64{0}
		if count := int(d.weight * float64(total)); count >= 4 && d.Form != Wandering && d.precision.Rows > 0 {
			centre := s.coordinates(&d.Model)
			logs[0] = s.likelihood(&d.Model, course{}) - vec.Dot(centre, centre)/2
			for range count {
				x, apart := linalg.New(1, len(centre)), random.NormFloat64()
				for k := range x.Data {
					x.Data[k] = random.NormFloat64()
				}
				density := -(vec.Dot(x.Data, x.Data) + apart*apart) / 2
				linalg.Trsm(linalg.Right, linalg.NoTrans, d.precision, x)
				vec.Axpy(1, centre, x.Data)
				m, err := s.moved(d.Model, x.Data)
				if err != nil {
					return nil, err
				}
				if m.Form == Aperiodic {
					density += apart * apart / 2
				}
				m.Frequency = max(m.Frequency+apart*deviations[m.Frequency], m.Frequency/2)
				if likelihood := s.likelihood(&m, course{}); !math.IsInf(likelihood, 0) {
					own, logs = append(own, draw{Model: m}), append(logs, likelihood-vec.Dot(x.Data, x.Data)/2-density)
				}
			}
		}
		normalise(logs)
		for k := range own {
			own[k].weight = d.weight * logs[k]
		}
		draws = append(draws, own...)
	}
	return draws, nil
}
