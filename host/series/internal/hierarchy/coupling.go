package hierarchy

import "math"

// Coupling turns independent draws of the series into draws that add up, and in which each keeps about its variance.
//
// The parts of a sum are taken to have one correlation ρ, that with which their deviations σ give the sum's variance:
// (1 − ρ)·Σσ² + ρ·(Σσ)². A part then follows the sum's error by its regression on it, and keeps √(1 − ρ) of its own,
// less its share of what those leave over. The variances are exact where ρ is 0 or 1, or the σ are equal.
type Coupling struct {
	tree             Tree
	means, variances []float64
	own, slopes      []float64 // the factors of a series' own error, and of its sum's
}

// Couple takes means that add up, and the variance of each series.
func (t Tree) Couple(means, variances []float64) Coupling {
	c := Coupling{t, means, variances, make([]float64, len(means)), make([]float64, len(means))}
	sd := make([]float64, len(means))
	for i, v := range variances {
		sd[i], c.own[i] = math.Sqrt(v), 1
	}
	for i, parts := range t.parts {
		apart, together := sum(variances, parts), sum(sd, parts)
		if together*together <= apart { // At most one part varies.
			continue
		}
		rho := min(max((variances[i]-apart)/(together*together-apart), -1), 1)
		common := max(rho, 0) // Below 0 the variance of the sum may vanish, and the slopes with it would not.
		ofSum := (1-common)*apart + common*together*together
		for _, j := range parts {
			c.own[j] = math.Sqrt(1 - rho)
			c.slopes[j] = ((1-common)*variances[j] + common*sd[j]*together) / ofSum
		}
	}
	return c
}

// Draw takes an error of each series, drawn about its mean, and a uniform draw from [0, 1) that settles the rounding.
func (c Coupling) Draw(errors []float64, uniform float64) []float64 {
	t, x := c.tree, make([]float64, len(errors))
	for i, e := range errors {
		x[i] = max(c.means[i]+c.own[i]*e, t.limits[i].Floor)
	}
	for _, i := range t.order {
		for _, j := range t.parts[i] {
			x[j] = c.means[j] + c.own[j]*errors[j] + c.slopes[j]*(x[i]-c.means[i])
		}
		t.share(i, x, c.variances)
	}
	// Carrying each remainder to the next leaf biases none, and keeps the sum of neighbours within 1.
	carry := uniform
	for _, i := range t.order {
		if t.limits[i].Whole && len(t.parts[i]) == 0 {
			exact := x[i] + carry
			x[i] = math.Floor(exact)
			carry = exact - x[i]
		}
	}
	t.add(x)
	return x
}
