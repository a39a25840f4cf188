package signal

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gpx/gpx/plugins/qpgp/shape"
	"github.com/gpx/gpx/sdk"
)

// macKay is the periodic kernel exp(−2·sin²(π·lag)).
type macKay struct{}

func (macKay) Priors() []shape.Prior { return nil }

func (macKay) At(lags []float64) shape.Curve {
	return func(_, dst []float64) error {
		for i, lag := range lags {
			dst[i] = math.Exp(-2 * math.Pow(math.Sin(math.Pi*lag), 2))
		}
		return nil
	}
}

func drifting(t *testing.T, harmonics int) Model {
	m := Model{Form: Drifting, Frequency: 1 / 3.7, Harmonics: harmonics}
	for parameter, value := range map[int]float64{
		jitter: 0.2, slowSize: 0.5, slowTime: 20, quickSize: 0.3, quickTime: 1.5,
		walkSize: 0.4, ring: 3, cycleSize: 0.9, memory: 6,
	} {
		m.Params[parameter] = math.Log(value)
	}
	if err := m.bind(OfKernel{macKay{}}); err != nil {
		t.Fatal(err)
	}
	return m
}

// covariance is that of the model of drifting.
func covariance(m Model, lag float64) float64 {
	lag = math.Abs(lag)
	swing := func(size, time, ring float64) float64 {
		return size * size * math.Exp(-lag/time/ring) * (math.Cos(lag/time) + math.Sin(lag/time)/ring)
	}
	sum := 4 + swing(0.5, 20, 3) + swing(0.3, 1.5, 1) + 0.16*math.Exp(-lag/20)
	for h, variance := range m.variances {
		sum += variance * math.Exp(-lag/3.7/6) * math.Cos(2*math.Pi*float64(h+1)*lag/3.7)
	}
	return sum
}

func TestBothFiltersAreTheDenseProcess(t *testing.T) {
	const count = 90
	m, random, time := drifting(t, 5), sdk.Key(1).Rand(), 0.0
	var r Record
	for range count {
		time += random.ExpFloat64()
		r.Times = append(r.Times, time)
		r.Values = append(r.Values, random.NormFloat64()/3)
		r.Noise = append(r.Noise, random.Float64()/10)
	}
	dense, y := mat.NewSymDense(count, nil), mat.NewVecDense(count, r.Values)
	for i := range count {
		for j := range i {
			dense.SetSym(i, j, covariance(m, r.Times[i]-r.Times[j]))
		}
		dense.SetSym(i, i, covariance(m, 0)+0.04+r.Noise[i])
	}
	var root mat.Cholesky
	var weights mat.VecDense
	if !root.Factorize(dense) || root.SolveVecTo(&weights, y) != nil {
		t.Fatal("the covariance is singular")
	}
	want := -(mat.Dot(y, &weights) + root.LogDet() + count*math.Log(2*math.Pi)) / 2

	if got, err := new(solver).logLikelihood(&m, r, course{}, nil); err != nil || math.Abs(got-want) > 1e-8 {
		t.Errorf("the log likelihood is %v, %v; want %v", got, err, want)
	}
	causal, got := newTracker(&fitted{Mode: Mode{Model: m}}), -count*math.Log(2*math.Pi)/2
	for i, time := range r.Times {
		causal.predict(time)
		got += causal.beliefs[0].update(r.Values[i], 0.04+r.Noise[i])
	}
	if math.Abs(got-want) > 1e-8 {
		t.Errorf("the tracker's log likelihood is %v, want %v", got, want)
	}
	s, err := Found{draws: []draw{{m, 1}}}.Smooth(t.Context(), r, nil, 1)
	for i := 0; err == nil && i < count; i++ {
		if want := r.Values[i] - (0.04+r.Noise[i])*weights.AtVec(i); math.Abs(s.Mean[i]-want) > 1e-8 {
			t.Errorf("row %d is smoothed to %v, want %v", i, s.Mean[i], want)
		}
	}
	if err != nil {
		t.Error(err)
	}
}

// The paper's cycles have the covariance ωᵏ·κ(0) ÷ (1 − ω²) at k periods, and within one they have the kernel's shape.
func TestWholePeriodsHaveThePapersCovariance(t *testing.T) {
	const lags = 12
	m := drifting(t, 16)
	m.Flat = true
	state := fitted{Mode: Mode{Model: m}, Units: Units{Spread: 1}}.estimates(lags)
	omega, kappa := state.Scalar("omega"), state.Array("kappa")
	r := Record{make([]float64, 6), make([]float64, 6), make([]float64, 6)}
	floats.Span(r.Times, 0.4, 0.4+5*3.7)
	var s solver
	m.fill(&s.rows, r, course{}, steady{})
	for k, time := range r.Times {
		got := -4.0
		for state, rate := range m.rates(false) {
			got += s.rows.U.At(k, state) * s.rows.V.At(0, state) * math.Exp(-rate*(time-r.Times[0]))
		}
		if want := math.Pow(omega, float64(k)) * kappa[0] / (1 - omega*omega); math.Abs(got-want) > 1e-12 {
			t.Errorf("the covariance at %d periods is %v, want %v", k, got, want)
		}
	}
	for lag, v := range kappa { // The level takes the kernel's mean.
		kernel := math.Exp(-2 * math.Pow(math.Sin(math.Pi*float64(lag)/lags), 2))
		if got, want := (kappa[0]-v)/(kappa[0]-kappa[lags/2]), (1-kernel)/(1-math.Exp(-2)); math.Abs(got-want) > 1e-10 {
			t.Errorf("at lag %d, κ has fallen by %v of its range, want %v", lag, got, want)
		}
	}
}

func TestTwoIntervalsAreTheirSum(t *testing.T) {
	m := drifting(t, 2)
	m.Form, m.Params[slip], m.Params[rateSize], m.Params[rateTime] = Wandering, -3, -2, 0.5
	first, second, whole := m.passageOver(0.9), m.passageOver(4), m.passageOver(4.9)
	var transition, noise mat.Dense
	transition.Mul(second.transition.Dense(), first.transition.Dense())
	noise.Product(second.transition.Dense(), first.noise.Dense(), second.transition.Dense().T())
	noise.Add(&noise, second.noise.Dense())
	if !mat.EqualApprox(&transition, whole.transition.Dense(), 1e-12) ||
		!mat.EqualApprox(&noise, whole.noise.Dense(), 1e-12) {
		t.Errorf("the noise is\n%.4g, want\n%.4g", mat.Formatted(&noise), mat.Formatted(whole.noise.Dense()))
	}
}

func TestMomentsOverThePhaseAreThoseOfQuadrature(t *testing.T) {
	const waves, phase, doubt, points = 10, 0.3, 0.002, 2000
	b := newBelief(waves + coreStates)
	copy(b.mean, []float64{1, -0.5, 0.3, 0.8, -0.2, 0.1, 0.4, 0, 0.2, -0.3})
	b.forget(atPhase, phase, doubt)
	b.measure(1)
	var values mixture
	for k := -points; k <= points; k++ {
		z, row := 8*float64(k)/points, make([]float64, waves)
		setWaves(row, phase+z*math.Sqrt(doubt), 0)
		values = append(values, normal{weight: math.Exp(-z * z / 2), mean: floats.Dot(row, b.mean[:waves])})
	}
	if mean, variance := values.moments(); math.Abs(b.value-mean) > 1e-10 || math.Abs(b.variance-variance) > 1e-10 {
		t.Errorf("got %v and %v, want %v and %v", b.value, b.variance, mean, variance)
	}
}
