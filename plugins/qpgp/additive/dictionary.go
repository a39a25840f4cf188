package additive

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/plugins/qpgp/stationary"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// shelf holds the terms that differ only in their time, label or lag. With C the covariance of the series under the
// terms so far, and r its residual, a column x has the estimate xᵀC⁻¹r/xᵀC⁻¹x.
type shelf struct {
	Term
	along    func(v []float64) []float64 // xᵀv of each term
	energies []float64                   // xᵀC⁻¹x of each, or 0 for one that is ruled out
	rivals   float64                     // the terms among which the prior chooses one
}

// pass is a greedy search for the terms that raise the evidence (Tipping and Faul, Fast marginal likelihood
// maximisation for sparse Bayesian models, 2003). The covariance stays as it is, but for its scale.
type pass struct {
	*Structure
	data   Data
	points []int
	seen   []bool // by slot: it has a value
	first  int    // the slot from which something may happen

	precision        stationary.Precision
	basis            [][]float64 // C⁻¹ is the precision less the outer product of each
	pull             []float64   // C⁻¹r
	squares, freedom float64     // rᵀC⁻¹r, and the values that it stands for
	fitted           []float64   // the sum of the terms that were added
	shelves          []shelf
}

// newPass starts a search of a residual, whose slots stand for some points of the data. It has no shelves yet.
func (s *Structure) newPass(d Data, points []int, residual []float64, q stationary.Precision) *pass {
	p, values := &pass{Structure: s, data: d, points: points, precision: q, pull: q.Times(residual)}, s.cleaned(d)
	for _, point := range points {
		p.seen = append(p.seen, !math.IsNaN(values[point]))
	}
	return p
}

// findTerms adds outliers and other terms to the structure, and returns their share of the series' variance.
func (t *trial) findTerms() float64 {
	if t.Observed < fewestForTerms {
		return 0
	}
	precision := stationary.NewPrecision(t.covariance.Total, len(t.y))
	p := t.newPass(t.Data, t.points, t.detrended(), precision)
	p.squares, p.freedom = t.Scale*float64(t.Observed-1), float64(t.Observed-1)
	if !mostlyTied(observed(t.y)) {
		p.stockEvents()
	}
	p.stockDays()
	p.stockLags()
	for i, b := range t.blocks[:trendBlocks+len(t.Terms)] {
		if i < trendBlocks || t.Terms[i-trendBlocks].Kind <= lagged {
			p.know(b.columns, t.Priors[i])
		}
	}
	p.run()
	return stat.Variance(p.fitted, nil)
}

// stockEvents adds the terms that happen once.
func (p *pass) stockEvents() {
	terms, n := []Term{{Kind: outlier}, {Kind: step}}, float64(len(p.points))
	for span := 2.0; span <= min(longestSpell, n/4); span++ {
		terms = append(terms, Term{Kind: spell, Span: span})
	}
	for span := 1.0; span <= min(longestRush, n/8); span *= 2 {
		terms = append(terms, Term{Kind: rush, Span: span})
	}
	var shapes [kinds]float64
	for _, t := range terms {
		shapes[t.Kind]++
	}
	count := 0
	for _, seen := range p.seen {
		count += int(indicator(seen))
	}
	for _, t := range terms {
		energies, after := p.precision.Energies(t.pulse()), 0
		for i, seen := range slices.Backward(p.seen) {
			// One value at either end could as well be an outlier, and a spell that has not ended a step.
			if after += int(indicator(seen)); !seen || i < p.first || t.Kind != outlier && after < 2 ||
				t.Kind == step && count-after < 2 || t.Kind == spell && float64(after) <= t.Span {
				energies[i] = 0
			}
		}
		p.shelves = append(p.shelves, shelf{t, t.pulse().Along, energies, shapes[t.Kind] * float64(count)})
	}
}

// stockDays adds each day of each calendar that the series has met twice. Their energies take the days as independent.
func (p *pass) stockDays() {
	days := p.data.days()
	if days == 0 {
		return
	}
	rows := max(int(float64(len(p.points))/days+0.5), 1)
	oneDay := p.precision.Energies(stationary.Pulse{Keep: 1, Length: rows})
	for j, c := range calendars {
		labels := c.labels(p.data, p.points)
		along := func(v []float64) []float64 {
			sums := make([]float64, mostLabels)
			for i, label := range labels {
				if label != noLabel {
					sums[label] += v[i]
				}
			}
			return sums
		}
		starts, met := make([]float64, len(labels)), make([]float64, len(labels))
		for i, label := range labels {
			if i == 0 || label != labels[i-1] {
				starts[i], met[i] = oneDay[i], indicator(p.seen[i])
			}
		}
		s := shelf{Term: Term{Kind: day, Of: j}, along: along, energies: along(starts)}
		for label, times := range along(met) {
			s.energies[label] *= indicator(times >= 2)
			s.rivals += indicator(times >= 2) * float64(len(calendars))
		}
		p.shelves = append(p.shelves, s)
	}
}

// stockLags adds each regressor at each lag within the longest cycle.
func (p *pass) stockLags() {
	count := min(int(p.Long), len(p.points)/4) + 1
	for _, j := range p.measured(p.data) {
		x := p.standardised(p.data, j, p.points)
		along := func(v []float64) []float64 { return linalg.Correlate(v, x, count) }
		energies := slices.Repeat([]float64{vec.Dot(x, p.precision.Times(x))}, count)
		energies[0] = 0
		p.shelves = append(p.shelves, shelf{Term{Kind: lagged, Of: j}, along, energies, float64(count)})
		p.know([][]float64{x}, math.Inf(1))
	}
}

// solve returns C⁻¹x.
func (p *pass) solve(x []float64) []float64 {
	solved := p.precision.Times(x)
	for _, u := range p.basis {
		vec.Axpy(-vec.Dot(u, x), u, solved)
	}
	return solved
}

// know adds to C some columns that the residual has lost already.
func (p *pass) know(columns [][]float64, prior float64) {
	for _, x := range columns {
		solved := p.solve(x)
		p.extend(solved, vec.Dot(solved, x)+1/prior)
	}
}

func (p *pass) extend(solved []float64, energy float64) {
	if !(energy > stationary.LeastScale) {
		return
	}
	vec.Scale(solved, 1/math.Sqrt(energy), solved)
	p.basis = append(p.basis, solved)
	for _, s := range p.shelves {
		for i, share := range s.along(solved) {
			s.energies[i] -= share * share
		}
	}
}

// gain returns the log evidence that a column adds, with its prior variance at the maximum.
func (p *pass) gain(pull, energy float64) float64 {
	explained := min(pull*pull/energy, p.squares)
	score := max(explained/max((p.squares-explained)/(p.freedom-1), stationary.LeastScale), 1)
	return (score - 1 - math.Log(score)) / 2
}

// price returns the log prior odds against a term of a shelf. Each of its kind that is there makes another likelier.
func (p *pass) price(s shelf) float64 {
	known := len(p.Outliers)
	if s.Kind != outlier {
		known = len(slices.DeleteFunc(slices.Clone(p.Terms), func(t Term) bool { return t.Kind != s.Kind }))
	}
	price := decisive + math.Log(s.rivals/float64(known+1))
	// Over a step of Δ in noise of deviation σ, a random walk leaves a gain near √n·Δ/4σ.
	// It follows a few σ well enough.
	if s.Kind != outlier && s.happensOnce() {
		price += math.Sqrt(float64(len(p.points)))
	}
	return price
}

// candidate is a term, by its shelf and its place on that.
type candidate struct {
	shelf, place int
	price, worth float64
}

// best returns the term that promises most.
func (p *pass) best() (best candidate) {
	consider := func(shelf, place int, pull, price float64) {
		if energy := p.shelves[shelf].energies[place]; energy > stationary.LeastScale {
			if worth := p.gain(pull, energy) - price; worth > best.worth {
				best = candidate{shelf, place, price, worth}
			}
		}
	}
	for j, s := range p.shelves {
		pulls, top, most := s.along(p.pull), 0, 0.0
		for i, pull := range pulls {
			if energy := s.energies[i]; energy > stationary.LeastScale && pull*pull > most*energy {
				top, most = i, pull*pull/energy
			}
		}
		consider(j, top, pulls[top], p.price(s))
	}
	return best
}

// run adds terms while one raises the evidence by more than its price, and returns the size of each but the outliers.
// Each is taken out before the next is sought, since it echoes in its neighbours and a cycle away.
func (p *pass) run() (sizes map[Term]float64) {
	sizes, p.fitted = map[Term]float64{}, make([]float64, len(p.points))
	for range min(termsInPass, int(p.freedom+1)/fewestForTerms*2) {
		c := p.best()
		if c.worth <= 0 {
			break
		}
		s := p.shelves[c.shelf]
		t := s.Term
		if t.At, s.energies[c.place] = c.place, 0; t.happensOnce() {
			t.At = p.data.Start + p.points[c.place]
		}
		for j, x := range p.columns(t, p.data, p.points) {
			solved := p.solve(x)
			pull, energy := vec.Dot(x, p.pull), vec.Dot(x, solved)
			if !(energy > stationary.LeastScale) {
				break
			}
			if j == 0 && (p.gain(pull, energy) <= c.price || slices.Contains(p.Terms, t)) {
				break
			}
			if j == 0 {
				sizes[t] = pull / energy
				p.keep(t)
			}
			vec.Axpy(-pull/energy, solved, p.pull)
			vec.Axpy(pull/energy, x, p.fitted)
			p.squares, p.freedom = max(p.squares-pull*pull/energy, 0), p.freedom-1
			p.extend(solved, energy)
		}
	}
	return sizes
}

func (p *pass) keep(t Term) {
	if t.Kind == outlier {
		p.Outliers = append(slices.Clip(p.Outliers), Outlier{t.At, p.data.Values[t.At-p.data.Start]})
	} else {
		p.Terms = append(slices.Clip(p.Terms), t)
	}
	if t.Kind == rush {
		p.Terms = append(p.Terms, Term{Kind: unrest, At: t.At, Span: t.Span})
	}
}

// mostlyTied reports whether one value makes up half of the series, as 0 does in sparse demand.
// The others are then what there is to forecast.
func mostlyTied(values []float64) bool {
	slices.Sort(values)
	for i, v := range values[len(values)/2:] {
		if values[i] == v {
			return true
		}
	}
	return false
}
