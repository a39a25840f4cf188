package signal

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/sdk"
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
	// Tried holds the modes, and the peaks that were weighed only roughly.
	Tried []Mode
	// Wild counts the values that were left out.
	Wild int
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

// Periods returns the posterior as a whole, which spans any rivals, and each of its peaks, the likeliest first. Modes
// of different forms at one frequency are one peak.
func (f Found) Periods() (whole sdk.Period, peaks []sdk.Period) {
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
	describe := func(g mixture) sdk.Period {
		lowest := max(g.quantile(0.025), g[0].mean/8)
		return sdk.Period{
			Period: 1 / g[0].mean, Lower: 1 / g.quantile(0.975), Upper: 1 / lowest,
			Probability: whole.Probability * g.weight() / all.weight(),
		}
	}
	for _, g := range groups {
		if g.weight() > 0 {
			peaks = append(peaks, describe(g))
		}
	}
	if len(peaks) == 0 {
		return whole, nil
	}
	slices.SortStableFunc(peaks, func(a, b sdk.Period) int { return cmp.Compare(b.Probability, a.Probability) })
	whole = describe(all)
	whole.Period = peaks[0].Period
	whole.Lower, whole.Upper = min(whole.Lower, whole.Period), max(whole.Upper, whole.Period)
	return whole, peaks
}

// drawn returns models that stand for the posterior, as many as the work on so many rows allows.
func (s *search) drawn(rows int) (draws []draw, err error) {
	probabilities, none := s.probabilities()
	modes, weights := append([]Mode{{Model: s.Aperiodic}}, s.Modes...), append([]float64{none}, probabilities...)
	order := make([]int, len(modes))
	floats.ArgsortStable(floats.ScaleTo(make([]float64, len(weights)), -1, weights), order)
	if none < 0.5 && order[0] == 0 { // The modes together are likelier.
		order[0], order[1] = order[1], order[0]
	}
	random, total := rand.New(rand.NewPCG(0, 0)), min(drawWork/rows, mostDraws)
	for rank, i := range order[:min(len(order), max(total, 2))] {
		if rank > 0 && weights[i] < leastWeight {
			break
		}
		own, err := s.spread(modes[i], weights[i], int(weights[i]*float64(total)), random)
		if err != nil {
			return nil, err
		}
		draws = append(draws, own...)
	}
	return draws, nil
}

// spread shares a mode's weight with draws near it, by importance, since few rows leave its parameters in doubt.
func (f *fitter) spread(mode Mode, weight float64, count int, random *rand.Rand) ([]draw, error) {
	const fewest = 4
	if count < fewest || mode.Form == Wandering || mode.precision.Rows == 0 {
		return []draw{{mode.Model, weight}}, nil
	}
	var draws []draw
	var logs []float64
	add := func(m Model, density float64) {
		x := f.coordinates(&m)
		if likelihood := f.likelihood(&m, course{}); !math.IsInf(likelihood, 0) || draws == nil {
			draws, logs = append(draws, draw{Model: m}), append(logs, likelihood-vec.Dot(x, x)/2-density)
		}
	}
	add(mode.Model, 0)
	for range count {
		m, density, err := f.near(mode, random)
		if err != nil {
			return nil, err
		}
		add(m, density)
	}
	normalise(logs)
	for k := range draws {
		draws[k].weight = weight * logs[k]
	}
	return draws, nil
}

// near draws from the Laplace approximation at a mode, and returns the log density up to a constant.
func (f *fitter) near(mode Mode, random *rand.Rand) (m Model, density float64, err error) {
	centre := f.coordinates(&mode.Model)
	x := linalg.New(1, len(centre))
	for k := 0; k < len(centre) && mode.precision.Rows == len(centre); k++ {
		x.Data[k] = random.NormFloat64()
	}
	if density = -vec.Dot(x.Data, x.Data) / 2; density < 0 {
		linalg.Trsm(linalg.Right, linalg.NoTrans, mode.precision, x)
	}
	vec.Axpy(1, centre, x.Data)
	if m, err = f.moved(mode.Model, x.Data); m.Form != Aperiodic {
		apart := random.NormFloat64()
		m.Frequency, density = max(m.Frequency+apart*mode.Deviation, m.Frequency/2), density-apart*apart/2
	}
	return m, density, err
}
