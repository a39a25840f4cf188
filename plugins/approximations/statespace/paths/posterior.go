package paths

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/plant"
)

// draw is one plant and its disturbance.
type draw struct {
	model
	coefficients []float64 // the offset, the slope, and each path's terms
	variance     float64   // of the white noise
}

// of views the coefficients of one input's path.
func (d draw) of(input int) []float64 {
	at := fixedTerms
	for _, p := range d.paths[:input] {
		at += p.terms()
	}
	return d.coefficients[at:][:d.paths[input].terms()]
}

// draw returns the solution's mean or, given a source, a draw about it.
func (s solution) draw(m model, random *rand.Rand) draw {
	deviation := linalg.New(1, len(s.mean))
	for i := 0; random != nil && i < len(s.mean); i++ {
		deviation.Data[i] = random.NormFloat64()
	}
	if s.left.centre != nil {
		normal := deviation.Data
		deviation.Data = slices.Clone(s.left.centre)
		linalg.Gemv(linalg.NoTrans, 1, s.left.spread, normal, 1, deviation.Data)
	}
	linalg.Trsm(linalg.Right, linalg.NoTrans, s.root, deviation)
	vec.Add(deviation.Data, deviation.Data, s.mean)
	vec.Mul(deviation.Data, deviation.Data, s.sds)
	return draw{m, deviation.Data, s.variance}
}

// posterior is what is known of one output.
type posterior struct {
	*data
	mode   draw
	draws  []draw
	first  trained
	rivals [][]path
}

// disturbance returns that of a draw, in the request's units.
func (p *posterior) disturbance(d draw) plant.Disturbance {
	return d.disturbance(p.rows()).Times(p.size * math.Sqrt(d.variance))
}

// widened returns a disturbance whose level wanders by as much more as gives forecasts far ahead the mean variance of
// the draws'. A log seldom rules out a slower or a larger one. A slope that runs do not follow counts too.
func (p *posterior) widened(own plant.Disturbance) plant.Disturbance {
	lead := min(p.rows()/2, farLead)
	far := func(d plant.Disturbance) float64 {
		belief := d.After(plant.Lasting)
		for range lead {
			d.Observe(&belief, math.NaN())
		}
		return d.Variance(&belief)
	}
	lacking := -far(own)
	for _, d := range p.draws {
		variance := far(p.disturbance(d))
		if !p.first.drifts && !d.integrates() {
			variance += math.Pow(p.size*d.coefficients[slope]*float64(lead)/float64(p.rows()), 2)
		}
		lacking += variance / float64(len(p.draws))
	}
	more := max(lacking, 0) / (1 - math.Pow(own.Pole, 2*float64(lead)))
	own.Level, own.Drift = own.Level+more, own.Drift+more*(1-own.Pole*own.Pole)
	return own
}

// slope returns the moments of the output's drift over the whole log.
func (p *posterior) slope() (mean, sd float64) {
	values := make([]float64, len(p.draws))
	for j, d := range p.draws {
		values[j] = p.size * d.coefficients[slope]
	}
	return stat.MeanStdDev(values, nil)
}

// isDrifting reports whether the output has a drift that no integrator explains, and that is sure enough to be
// followed.
func (p *posterior) isDrifting() bool {
	mean, sd := p.slope()
	return !p.mode.integrates() && math.Abs(mean) > sureDrift*sd
}

// posterior shares the draws among some models by their evidence, and reports the first.
func (s *search) posterior(ctx context.Context, models []trained, count int, key sdk.Key) posterior {
	const chainDraws = 25
	evidence := make([]float64, len(models))
	for i, t := range models {
		evidence[i] = t.evidence
	}
	type chain struct{ model, first, end int }
	var chains []chain
	var sum float64
	for i, first, total := 0, 0, floats.LogSumExp(evidence); i < len(models); i++ {
		sum += math.Exp(evidence[i] - total)
		for end := int(math.Round(sum * float64(count))); first < end; first = chains[len(chains)-1].end {
			chains = append(chains, chain{i, first, min(first+chainDraws, end)})
		}
	}
	p := posterior{data: s.data, draws: make([]draw, count), first: models[0], rivals: s.rivals}
	s.each(ctx, len(chains)+1, func(l *likelihood, i int) {
		if i == len(chains) {
			_, solution := l.cost(p.first.model)
			p.mode = solution.draw(p.first.model, nil)
			return
		}
		c := chains[i]
		l.walk(p.draws[c.first:c.end], models[c.model], key.With(i).Rand())
	})
	return p
}

// walk fills some draws by Metropolis's method. In coordinates where Laplace's estimate is standard normal, it takes
// turns between a step that keeps that normal, which is long where the estimate is good, and a plain one, which finds
// longer tails.
func (l *likelihood) walk(dst []draw, t trained, random *rand.Rand) {
	const burnIn, apart, renewed = 18, 6, 0.6
	places, priors := freedom{true, allInputs}.places(t.model), t.priors(l.rows())
	at, m := make([]float64, len(places)), t.model
	cost, s := l.cost(m)
	for step := range burnIn + apart*len(dst) {
		keep, stride := math.Sqrt(1-renewed*renewed), renewed
		if step%2 == 1 {
			keep, stride = 1, 2/math.Sqrt(float64(len(at)))
		}
		next := make([]float64, len(at))
		for i := range next {
			next[i] = keep*at[i] + stride*random.NormFloat64()
		}
		move := linalg.Wrap(1, len(next), slices.Clone(next))
		linalg.Trsm(linalg.Right, linalg.NoTrans, t.root, move)
		proposed := t.moved(places, priors, move.Data)
		proposedCost, solution := l.cost(proposed)
		loss := proposedCost - cost
		if keep < 1 {
			loss -= (vec.Dot(next, next) - vec.Dot(at, at)) / 2
		}
		if loss < random.ExpFloat64() {
			at, m, cost, s = next, proposed, proposedCost, solution
		}
		if step >= burnIn && (step-burnIn)%apart == apart-1 {
			dst[(step-burnIn)/apart] = s.draw(m, random)
		}
	}
}
