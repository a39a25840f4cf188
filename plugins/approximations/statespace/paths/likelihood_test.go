package paths

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"

	"github.com/gpx/gpx/internal/testlog"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// disturbanceCovariance sums the answers to every earlier draw, and so owes nothing to the filter.
func disturbanceCovariance(m model, rows, lag int) float64 {
	d, answer := m.disturbance(rows), []float64{0, 1}
	for range 2000 {
		answer = append(answer, d.Weights[0]*answer[len(answer)-1]+d.Weights[1]*answer[len(answer)-2])
	}
	sum := d.Drive*floats.Dot(answer[lag:], answer[:len(answer)-lag]) + d.Level*math.Pow(d.Pole, float64(lag))
	if lag == 0 {
		sum += d.White
	}
	return sum
}

func noiseOf(random *rand.Rand, rows int) []float64 {
	values := make([]float64, rows)
	for t := range values {
		values[t] = random.NormFloat64()
	}
	return values
}

// Two pieces with gaps, a curve and an integrator: y is Gaussian, with the columns' priors added to the disturbance.
func TestTheLikelihoodMatchesADenseOne(t *testing.T) {
	const rows, cut = 90, 50
	random := sdk.Key(1).Rand()
	d := &data{ends: []int{cut, rows}, y: noiseOf(random, rows)}
	d.y[3], d.y[60], d.y[61] = math.NaN(), math.NaN(), math.NaN()
	for column := range 2 {
		d.inputs = append(d.inputs, newInput(column, lags{least: 1, most: 9}, testlog.Steps(random, rows, 6)))
	}
	m := model{
		noise: []float64{1.2, -0.5, 0.7, -3, -1},
		paths: []path{started(secondOrderLead, true, 1.4, 5, 0.4), started(firstOrderIntegrator, false, 0.2, 3, 0)},
	}
	l := newLikelihood(d)
	s, ok := l.solve(m)
	if !ok {
		t.Fatal("no solution")
	}
	variance := s.variance
	got := s.penalty + l.measured*math.Log(2*math.Pi*math.E*floats.Dot(s.residual, s.residual)/l.measured)

	var seen []int
	var y []float64
	for row, value := range d.y {
		if !math.IsNaN(value) {
			seen, y = append(seen, row), append(y, value)
		}
	}
	covariance := mat.NewSymDense(len(seen), nil)
	for i, a := range seen {
		for j, b := range seen[:i+1] {
			product := func(of linalg.Matrix, k int, sd float64) float64 { return sd * sd * of.At(k, a) * of.At(k, b) }
			together := a < cut == (b < cut)
			sum := product(l.fixed.raw, offset, offsetSD) + product(l.fixed.raw, slope, m.slopeSD(rows))
			if together {
				sum += variance * disturbanceCovariance(m, rows, a-b)
			}
			for input, p := range m.paths {
				for k := range l.blocks[input].raw.Rows {
					if k < p.terms() {
						sum += product(l.blocks[input].raw, k, p.sd(k))
					} else if together {
						sum += product(l.blocks[input].raw, k, 1)
					}
				}
			}
			covariance.SetSym(i, j, sum)
		}
	}
	dense, _ := distmv.NewNormal(make([]float64, len(y)), covariance, nil)
	if want := -2 * dense.LogProb(y); math.Abs(got-want) > 1e-6 {
		t.Errorf("twice the negative log likelihood is %.9f, want %.9f", got, want)
	}
}

func TestTheGradientMatchesCentralDifferences(t *testing.T) {
	const rows = 300
	random := sdk.Key(2).Rand()
	d := &data{ends: []int{rows}, y: make([]float64, rows)}
	d.inputs = []input{newInput(0, lags{least: 1, most: 9}, testlog.Steps(random, rows, 15))}
	started(secondOrder, false, 2.5, 8, 0).respond(d.y, d.inputs[0].terms.Row(0), d.inputs[0].lags)
	floats.AddScaled(d.y, 0.1, noiseOf(random, rows))
	l, m := newLikelihood(
		d,
	), model{
		noise: []float64{1, 0, 0, -4, 0},
		paths: []path{started(secondOrderLead, true, 1.4, 5, 0.4)},
	}
	places, priors := freedom{true, allInputs}.places(m), m.priors(rows)
	normal, _ := l.linearise(m, places, priors)
	for i := range places {
		at := func(step float64) float64 {
			cost, _ := l.cost(m.moved(places[i:i+1], priors, []float64{step}))
			return cost
		}
		if want := (at(-1e-5) - at(1e-5)) / 2e-5; math.Abs(normal.Pull[i]-want) > 0.01*math.Abs(want)+0.02 {
			t.Errorf("parameter %d: got %g, want %g", i, normal.Pull[i], want)
		}
	}
}

func TestAFitGoesOnOnlyFromItsOwnNumbers(t *testing.T) {
	m := model{
		noise:  []float64{1, 2, 3, 4, 5},
		steep:  true,
		paths:  []path{{}, started(secondOrderLead, true, 1, 5, 0.4)},
		drifts: true,
	}
	numbers := start{m, [][]path{{m.paths[1], {}}, nil}}.encode(nil)
	got, err := decode(numbers, 2, 1)
	if err != nil || !got[0].drifts || !slices.Equal(got[0].encode(nil), numbers) {
		t.Errorf("got %+v, %v", got, err)
	}
	short, doubled := numbers[:len(numbers)-1], slices.Concat(numbers, numbers)
	for _, bad := range [][]float64{nil, short, doubled, {0, 1, 2, 3, 4, 99, 0}} {
		if _, err := decode(bad, 2, 1); err == nil {
			t.Errorf("%v was accepted", bad)
		}
	}
}
