package process

import "math"

// form is a transfer function but for its figures:
//
//	gain · (1 + lead·s) · exp(−delay·s) ÷ (s · lags),  lags = 1, 1 + T·s or 1 + 2ζT·s + T²s².
type form struct {
	order             int
	leads, integrates bool
}

// forms are in the order of their number of figures.
var forms = []form{
	{0, false, true}, {0, false, false},
	{1, false, true}, {1, false, false},
	{2, false, true}, {2, false, false}, {1, true, true}, {1, true, false},
	{2, true, true}, {2, true, false},
}

// figures are a form's parameters, with times in rows. Two lags are held as T and ζ, in which the response is smooth
// where the lags meet.
type figures [5]float64

// The indices of figures.
const (
	gain = iota
	delay
	logTime
	logDamping
	lead
)

// uses lists the figures that the form has.
func (f form) uses() []int {
	used := []int{gain, delay, logTime, logDamping}[:2+f.order]
	if f.leads {
		used = append(used, lead)
	}
	return used
}

// step sets y to the answer, at some times, to a unit step at time 0.
func (f form) step(y, times []float64, x figures) {
	lag, damping := math.Exp(x[logTime]), math.Exp(x[logDamping])
	for k, t := range times {
		t -= x[delay]
		// A jump between two rows is shared between them, so that the response is continuous in the delay.
		jump := min(max(t+1, 0), 1)
		t = max(t, 0)
		ramp, step, impulse := t, jump, 0.0
		switch f.order {
		case 1:
			left := math.Exp(-t / lag)
			ramp, step, impulse = t-lag*(1-left), 1-left, jump*left/lag
		case 2:
			even, odd := modes(t/lag, damping)
			step, impulse = 1-even-damping*odd, odd/lag
			ramp = t - 2*damping*lag*step - lag*odd
		}
		if f.integrates {
			step, impulse = ramp, step
		}
		y[k] = x[gain] * (step + x[lead]*impulse)
	}
}

// modes returns exp(−ζt)·cos(wt) and exp(−ζt)·sin(wt) ÷ w, where w² = 1 − ζ² may be negative.
func modes(t, damping float64) (even, odd float64) {
	w := max(math.Sqrt(math.Abs(1-damping*damping)), 1e-8)
	if damping < 1 {
		sin, cos := math.Sincos(w * t)
		decay := math.Exp(-damping * t)
		return decay * cos, decay * sin / w
	}
	slow, apart := math.Exp(-t/(damping+w)), -math.Expm1(-2*w*t)
	return slow * (1 - apart/2), slow * apart / (2 * w)
}

// timeConstants returns those of two lags, the longer first. For a resonance both are half of the total lag.
func (x figures) timeConstants() (long, short float64) {
	lag, damping := math.Exp(x[logTime]), math.Exp(x[logDamping])
	if damping < 1 {
		return damping * lag, damping * lag
	}
	ratio := damping + math.Sqrt(damping*damping-1)
	return lag * ratio, lag / ratio
}
