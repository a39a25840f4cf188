package statespace

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"

	"github.com/gpx/gpx/internal/kerneltest"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/plant"
	"github.com/gpx/gpx/sdk/plugintest"
)

// The plant has a time constant of 7 rows, and with it either a drift or a second mode of 500 rows.
func TestASlowStateIsKeptOnlyIfTheInputDrivesIt(t *testing.T) {
	for seed := range 4 {
		for _, drifts := range []bool{true, false} {
			data, chance := plugintest.Points(sdk.Key(seed), 1200, 2), sdk.Key(seed).With(1).Rand()
			var fast, slow float64
			for row := range data.Rows {
				u := data.At(row-row%8, 0)
				data.Set(row, 0, u)
				data.Set(row, 1, fast+slow+0.02*data.At(row, 1))
				if fast = 0.87*fast + 0.2*u; drifts {
					u = 3 * chance.NormFloat64()
				}
				slow = 0.998*slow + 0.005*u
			}
			s := fit(t, request(sdk.NewLayout(1, 1, 0, 1, 0), data, curves.Set(0)))
			n := s.States()
			if radius := spectralRadius(s.M.Slice(0, n, 0, n)); (radius > math.Exp(-4./1200)) == drifts {
				t.Errorf("seed %d, drift %v: the slowest pole of %d is %.4f", seed, drifts, n, radius)
			}
		}
	}
}

// The plant is linear, and a disturbance that wanders makes a quarter of its output.
func TestADisturbanceGetsNoCurve(t *testing.T) {
	for seed := range 3 {
		data, chance := plugintest.Points(sdk.Key(seed), 800, 2), sdk.Key(seed).With(1).Rand()
		var x, load float64
		for row := range data.Rows {
			u := data.At(row-row%15, 0)
			data.Set(row, 0, u)
			data.Set(row, 1, x+load+0.03*data.At(row, 1))
			x, load = 0.9*x+0.1*u, 0.97*load+0.05*chance.NormFloat64()
		}
		for _, errors := range []string{whitened, freeRun} {
			if s := fit(t, request(sdk.NewLayout(1, 1, 0, 1, 0), data, criterion.Set(errors))); s.Curves() > 0 {
				t.Errorf("seed %d, %s: %d curves", seed, errors, s.Curves())
			}
		}
	}
}

func TestTheNoiseIsTheWholeErrorOfAFreeRun(t *testing.T) {
	data, chance := plugintest.Points(1, 3000, 2), sdk.Key(2).Rand()
	var x, load float64
	for row := range data.Rows {
		data.Set(row, 1, x+load)
		x, load = 0.8*x+0.5*data.At(row, 0), 0.9*load+0.1*chance.NormFloat64()
	}
	s := fit(t, request(sdk.NewLayout(1, 1, 0, 1, 0), data, states.Set(1), curves.Set(0)))
	whole, fresh := s.Noise[0]/(0.01/0.19), s.Innovation[0]/0.01
	if math.Abs(whole-1) > 0.25 || math.Abs(fresh-1) > 0.1 {
		t.Errorf("the noise is %.2f times the truth, and the innovation %.2f times", whole, fresh)
	}
}

// With the parameters held, the misfit is the negative log density of the errors under their dense covariance.
func TestTheLikelihoodMatchesADenseComputation(t *testing.T) {
	_, m, p := madeUp(t, false)
	m.colours, p.memory = []plant.Colour{{2, -1, 1, -3}, {0, 1, 2, -1}}, []float64{1, 1}
	at := &trace{}
	p.run(&m, at)
	var want float64
	for o, e := range at.errors {
		d := m.colours[o].Disturbance(p.rows).Times(math.Sqrt(at.white[o]))
		a, b := d.Weights[0], d.Weights[1]
		gamma := []float64{d.Drive * (1 - b) / ((1 + b) * ((1-b)*(1-b) - a*a))}
		for gamma = append(gamma, gamma[0]*a/(1-b)); len(gamma) < p.rows; {
			gamma = append(gamma, a*gamma[len(gamma)-1]+b*gamma[len(gamma)-2])
		}
		for _, run := range e.Runs {
			var rows []int
			var values []float64
			for row, value := range run {
				if !math.IsNaN(value) {
					rows, values = append(rows, row), append(values, value)
				}
			}
			covariance := mat.NewSymDense(len(rows), nil)
			for i, row := range rows {
				for j, earlier := range rows[:i+1] {
					covariance.SetSym(i, j, gamma[row-earlier]+d.Level*math.Pow(d.Pole, float64(row-earlier)))
				}
				covariance.SetSym(i, i, covariance.At(i, i)+d.White)
			}
			normal, _ := distmv.NewNormal(make([]float64, len(rows)), covariance, nil)
			want -= normal.LogProb(values)
		}
	}
	kerneltest.Near(t, "the misfit", []float64{at.misfit}, []float64{want}, 1e-8)
}
