package plant

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

var wandering = Disturbance{
	White:   0.04,
	Weights: [2]float64{1.2, -0.5},
	Drive:   0.1,
	Pole:    0.99,
	Drift:   0.5 * (1 - 0.99*0.99),
	Level:   0.5,
}

func sample(p Disturbance, key sdk.Key, rows int) []float64 {
	random, system := key.Rand(), p.System([]Belief{p.Prior()}, 1)
	normals := func(n int) (draws []float64) {
		for range n {
			draws = append(draws, random.NormFloat64())
		}
		return draws
	}
	state, errors := make([]float64, 3), make([]float64, rows)
	linalg.Gemv(linalg.NoTrans, 1, linalg.Wrap(3, 3, system.Starts.Data), normals(3), 0, state)
	for t := range errors {
		errors[t] = floats.Dot(system.Readout, state) + math.Sqrt(p.White)*random.NormFloat64()
		linalg.Gemv(linalg.NoTrans, 1, system.Transition, slices.Clone(state), 0, state)
		linalg.Gemv(linalg.NoTrans, 1, system.Drive, normals(2), 1, state)
	}
	return errors
}

// The filter must agree with conditioning a dense Gaussian, whose covariance follows from Yule and Walker's equations.
func TestFilterMatchesDenseConditioning(t *testing.T) {
	p, seen, next := wandering, []int{0, 1, 2, 4, 5}, 9
	a, b := p.Weights[0], p.Weights[1]
	gamma := []float64{p.Drive * (1 - b) / ((1 + b) * ((1-b)*(1-b) - a*a))}
	gamma = append(gamma, gamma[0]*a/(1-b))
	for k := 2; k <= next; k++ {
		gamma = append(gamma, a*gamma[k-1]+b*gamma[k-2])
	}
	covariance := func(s, u int) float64 {
		lag := max(s-u, u-s)
		return gamma[lag] + p.Level*math.Pow(p.Pole, float64(lag)) + p.White*float64(1-min(lag, 1))
	}
	values, errors := sample(p, 1, len(seen)), make([]float64, next)
	for i := range errors {
		errors[i] = math.NaN()
	}
	k, cross := mat.NewDense(len(seen), len(seen), nil), mat.NewVecDense(len(seen), nil)
	for i, s := range seen {
		errors[s] = values[i]
		cross.SetVec(i, covariance(s, next))
		for j, u := range seen {
			k.Set(i, j, covariance(s, u))
		}
	}
	var w mat.VecDense
	if err := w.SolveVec(k, cross); err != nil {
		t.Fatal(err)
	}
	mean, variance := mat.Dot(&w, mat.NewVecDense(len(seen), values)), covariance(0, 0)-mat.Dot(&w, cross)
	belief := p.Whiten(errors)
	if math.Abs(belief.Mean.Error()-mean) > 1e-12 || math.Abs(p.Variance(&belief)-variance) > 1e-12 {
		t.Errorf("got %g and %g, want %g and %g", belief.Mean.Error(), p.Variance(&belief), mean, variance)
	}
}

func TestWhiteningIsTheFilter(t *testing.T) {
	const rows = 900 // long enough for the gains to settle between the gaps
	values, got := linalg.New(3, rows), linalg.New(3, rows)
	for i := range values.Rows {
		copy(values.Row(i), sample(wandering, sdk.Key(i), rows))
	}
	withGaps := func(row []float64) []float64 {
		row = slices.Clone(row)
		row[0], row[7], row[8], row[600] = math.NaN(), math.NaN(), math.NaN(), math.NaN()
		return row
	}
	var w Whitening
	w.Set(wandering, withGaps(values.Row(0)))
	w.Apply(got, values)
	for i := range values.Rows {
		want := withGaps(values.Row(i))
		wandering.Whiten(want)
		for row, e := range want {
			if math.IsNaN(e) {
				e = 0
			}
			if math.Abs(got.At(i, row)-e) > 1e-8 {
				t.Fatalf("column %d, row %d: got %g, want %g", i, row, got.At(i, row), e)
			}
		}
	}
}

func TestAStreamIsTheFilter(t *testing.T) {
	want := sample(wandering, 1, 50)
	want[3], want[20], want[21] = math.NaN(), math.NaN(), math.NaN()
	var w Whitening
	w.Set(wandering, want)
	got, stream := slices.Clone(want), NewStream(1)
	for row := range got {
		w.Step(&stream, row, got[row:row+1], 1)
	}
	wandering.Whiten(want)
	near := func(a, b float64) bool { return !(math.Abs(a-b) > 1e-9) && math.IsNaN(a) == math.IsNaN(b) }
	if !floats.EqualFunc(got, want, near) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// With W the inverse of the covariance, a row departs from what the others foretell by (W·e)[t] ÷ √W[t,t].
func TestLeavingOneOutMatchesTheInverseCovariance(t *testing.T) {
	const rows, gap = 30, 11
	errors := sample(wandering, 2, rows)
	errors[gap] = math.NaN()
	var w Whitening
	w.Set(wandering, errors)
	root, got := linalg.Identity(rows), linalg.Wrap(1, rows, slices.Clone(errors))
	w.Apply(root, root) // W = root·rootᵀ
	w.Apply(got, got)
	want := make([]float64, rows)
	for row := range want {
		if row != gap {
			want[row] = floats.Dot(root.Row(row), got.Data) / floats.Norm(root.Row(row), 2)
		}
	}
	if w.LeaveOneOut(got.Data); !floats.EqualApprox(got.Data, want, 1e-9) {
		t.Errorf("got %v, want %v", got.Data, want)
	}
}

func TestMissesHaveTheVarianceOfTheirLead(t *testing.T) {
	errors := sample(wandering, 3, 40_000)
	for _, lead := range []int{1, 4, 64} {
		misses := make([]float64, len(errors))
		wandering.Misses(misses, errors, lead)
		if ratio := stat.StdDev(misses, nil) / sdAt(wandering, lead); math.Abs(ratio-1) > 0.05 {
			t.Errorf("at lead %d the errors are %.2f times as large as foretold", lead, ratio)
		}
	}
}

func TestDrawsHaveThePriorVarianceFromTheFirstStep(t *testing.T) {
	var first, later []float64
	for key := range 4000 {
		errors := sample(wandering, sdk.Key(key), 4)
		first, later = append(first, errors[0]), append(later, errors[3])
	}
	prior := wandering.Prior()
	for _, values := range [][]float64{first, later} {
		if ratio := stat.Variance(values, nil) / wandering.Variance(&prior); math.Abs(ratio-1) > 0.08 {
			t.Errorf("the draws have %.2f times the variance", ratio)
		}
	}
}

func sdAt(p Disturbance, lead int) float64 {
	b := p.After(50)
	for range lead - 1 {
		p.Observe(&b, math.NaN())
	}
	return math.Sqrt(p.Variance(&b))
}

func TestFitFindsTheBandAtEveryLead(t *testing.T) {
	for name, truth := range map[string]Disturbance{
		"white": {White: 2}, "wandering": wandering,
		"resonant": {White: 0.001, Weights: [2]float64{1.48, -0.94}, Drive: 1},
		"walk":     {White: 0.04, Pole: 1, Drift: 0.01, Level: 0.1},
	} {
		var runs [][]float64
		for key := range 16 {
			runs = append(runs, sample(truth, sdk.Key(key), 400))
			runs[key][77] = math.NaN()
		}
		p := FitDisturbance(runs)
		if err := p.Check(); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		for _, lead := range []int{1, 5, 50, 400} {
			if ratio := sdAt(p, lead) / sdAt(truth, lead); ratio < 0.75 || ratio > 1.3 {
				t.Errorf("%s: at lead %d the band is %.2f times the true one", name, lead, ratio)
			}
		}
		if truth.Pole < 1 && sdAt(p, 10_000) > 1.3*sdAt(truth, 10_000) {
			t.Errorf("%s: the band goes on growing: %+v", name, p)
		}
	}
}

// An integrator's errors have a rate of their own, so the band must grow faster than a random walk's.
func TestFitFollowsSmoothErrors(t *testing.T) {
	const pole, leads = 0.98, 100
	var runs [][]float64
	for key := range 16 {
		random, run, rate := sdk.Key(key).Rand(), make([]float64, 1000), 0.0
		for row := 1; row < len(run); row++ {
			rate = pole*rate + random.NormFloat64()
			run[row] = run[row-1] + rate
		}
		runs = append(runs, run)
	}
	p, variance := FitDisturbance(runs), 0.0
	for lead := 1; lead <= leads; lead++ {
		variance += math.Pow((1-math.Pow(pole, float64(lead)))/(1-pole), 2)
		if ratio := sdAt(p, lead) / math.Sqrt(variance); ratio < 0.75 || ratio > 1.5 {
			t.Fatalf("at lead %d the band is %.2f times the true one", lead, ratio)
		}
	}
}
