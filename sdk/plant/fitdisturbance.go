package plant

import (
	"math"
	"slices"

	"github.com/gpx/gpx/sdk/minimise"
)

const (
	// walkMargin is the log score, for each forecast, that a random walk must gain over a level that returns.
	// Its band grows without limit, so chance must not choose it.
	walkMargin = 0.03
	// origins is about how many rows of the runs are forecast from.
	origins    = 1000
	iterations = 25
)

// FitDisturbance returns the process that best forecasts the errors of some free runs, at all leads from one step to
// the length of a run. NaN is a gap. One-step likelihood alone would say little of the long leads, for
// which bands are wanted.
func FitDisturbance(runs [][]float64) Disturbance {
	d, _ := fitter{runs: runs}.fit()
	return d
}

// LogScore returns how well the errors of some runs can be forecast: a mean negative log density, less a constant. The next
// row has half the weight, since feedback does not bias it, and the leads of [FitDisturbance] have the other half.
func LogScore(runs [][]float64) float64 {
	_, next := fitter{runs: runs, oneStep: true}.fit()
	_, all := fitter{runs: runs}.fit()
	return (next + all) / 2
}

func (f fitter) fit() (Disturbance, float64) {
	var rows, squares, differences, persisting float64
	for _, run := range f.runs {
		f.longest = max(f.longest, len(run))
		for t, e := range run {
			if !math.IsNaN(e) {
				rows, squares = rows+1, squares+e*e
			}
			if d := e - run[max(t-1, 0)]; !math.IsNaN(d) {
				differences += d * d
				if before := run[max(t-1, 0)] - run[max(t-2, 0)]; !math.IsNaN(before) {
					persisting += d * before
				}
			}
		}
	}
	const least = 1e-20 // for runs that are exact
	if f.power = squares / max(rows, 1); f.power < least {
		return Disturbance{White: least}, math.Log(least) / 2
	}
	if f.stride = int(rows)/origins + 1; f.oneStep {
		f.stride = 1
	}
	rough := min(max(differences/squares/2, 1e-8), 1) // 1 − the correlation of neighbours
	start := []float64{math.Log(rough / 3), math.Log(1.0 / 3), math.Atanh(min(max(1-3*rough, 0.3), 0.999)), 0, math.Log(1.0 / 3), math.Log(float64(f.longest)/4 + 2)}
	if smooth := persisting / differences; smooth > 0.5 { // The errors have a rate, as an integrator's do.
		start[0], start[2], start[3] = math.Log(rough*(1-smooth)/3+least), math.Atanh(1-rough), math.Atanh(-min(smooth, 1))
	}
	returning, cost := f.minimise(start)
	f.walks = true
	if walk, walkCost := f.minimise(start); walkCost < cost-walkMargin {
		return walk, walkCost
	}
	return returning, cost
}

type fitter struct {
	runs            [][]float64
	longest, stride int
	power           float64 // the mean squared error
	walks, oneStep  bool
}

// process maps free coordinates to a valid process. They are the logarithms of the white and the
// autoregression's shares of the power, its two partial autocorrelations under atanh, and the logarithms of
// the level's share and of its time constant. A walk takes that time to double the level's variance.
func (f fitter) process(x []float64) Disturbance {
	first, second, time := math.Tanh(x[2]), math.Tanh(x[3]), math.Exp(x[5])
	p := Disturbance{
		White: f.power * math.Exp(x[0]), Weights: [2]float64{first * (1 - second), second},
		Drive: f.power * math.Exp(x[1]) * (1 - first*first) * (1 - second*second), Level: f.power * math.Exp(x[4]),
	}
	if f.walks {
		p.Pole, p.Drift = 1, p.Level/time
	} else {
		p.Pole = math.Exp(-1 / time)
		p.Drift = p.Level * (1 - p.Pole*p.Pole)
	}
	return p
}

func (f fitter) minimise(start []float64) (Disturbance, float64) {
	const shortestLevel = 20 // steps; what is faster is left to the autoregression
	within := minimise.Bounds{
		Low:  []float64{-25, -15, -6, -5, -15, math.Log(shortestLevel)},
		High: []float64{1, 2, 9, 4, 2, math.Log(20*float64(f.longest) + shortestLevel)},
	}
	start = slices.Clone(start)
	within.Project(start)
	cost := minimise.Differences(func(x []float64) (float64, error) { return f.score(f.process(x)), nil }, within)
	best, err := minimise.LBFGS{Bounds: within, Tolerance: 1e-3}.Minimise(cost, start, iterations)
	if err != nil {
		return Disturbance{White: f.power}, math.Inf(1)
	}
	return f.process(best.X), best.Cost
}

// lead holds what turns a belief into the forecast of a later error.
type lead struct {
	steps    int
	weights  DisturbanceState // of the state
	variance float64          // of what is drawn on the way, and the white part
}

// leads returns those of 0, 1, 3, 9, 27… further steps, within the longest run.
func (f fitter) leads(p *Disturbance) (leads []lead) {
	weights, variance := DisturbanceState{1, 0, 1}, p.White
	for steps, next := 0, 0; next < f.longest && (steps == 0 || !f.oneStep); steps++ {
		if steps == next {
			leads, next = append(leads, lead{steps, weights, variance}), max(3*steps, 1)
		}
		variance += p.Drive*weights[0]*weights[0] + p.Drift*weights[2]*weights[2]
		weights = DisturbanceState{p.Weights[0]*weights[0] + weights[1], p.Weights[1] * weights[0], p.Pole * weights[2]}
		if math.Abs(weights[0])+math.Abs(weights[1]) < 1e-30 {
			weights[0], weights[1] = 0, 0 // Subnormal numbers are slow.
		}
	}
	return leads
}

// score returns the mean negative log density of forecasts, less a constant. Those from a run's start, with
// nothing known, weigh as much as two leads.
func (f fitter) score(p Disturbance) float64 {
	var sum, count float64
	add := func(e, variance, weight float64) {
		if !math.IsNaN(e) {
			sum, count = sum+weight*(math.Log(variance)+e*e/variance)/2, count+weight
		}
	}
	leads, prior := f.leads(&p), p.Prior()
	for _, run := range f.runs {
		b := prior
		for t, e := range run {
			if t%f.stride == 0 {
				unknown := p.Variance(&prior)
				if f.walks {
					unknown += float64(t) * p.Drift
				}
				if !f.oneStep {
					add(e, unknown, 2)
				}
				for _, l := range leads {
					if t+l.steps < len(run) {
						w, c := l.weights, &b.covariance
						add(run[t+l.steps]-w.dot(b.Mean), l.variance+max(w.dot(DisturbanceState{w.dot(c[0]), w.dot(c[1]), w.dot(c[2])}), 0), 1)
					}
				}
			}
			p.Observe(&b, e)
		}
	}
	return sum / count
}

func (s DisturbanceState) dot(o DisturbanceState) float64 { return s[0]*o[0] + s[1]*o[1] + s[2]*o[2] }
