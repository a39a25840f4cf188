package response_test

import (
	"cmp"
	"flag"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/host/internal/control/response"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx"
	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/internal/testbin"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

var seeds = flag.Int("seeds", 0, "seeds for each plant in the full study; 0 runs one")

func TestMain(m *testing.M) { testbin.Main(m) }

// transfer is b(q)/a(q), with q the delay of one row and a's leading 1 left out.
type transfer struct{ b, a []float64 }

func (h transfer) at(omega float64) complex128 {
	polynomial := func(c []float64) (sum complex128) {
		for k, v := range c {
			sum += cmplx.Rect(v, -omega*float64(k))
		}
		return sum
	}
	return polynomial(h.b) / polynomial(append([]float64{1}, h.a...))
}

func (h transfer) filter(u []float64) []float64 {
	y := make([]float64, len(u))
	for t := range y {
		for k, b := range h.b[:min(len(h.b), t+1)] {
			y[t] += b * u[t-k]
		}
		for k, a := range h.a[:min(len(h.a), t)] {
			y[t] -= a * y[t-1-k]
		}
	}
	return y
}

// holds returns an input between low and high that jumps at random, once in so many rows on average.
func holds(random *rand.Rand, rows, every int, low, high float64) []float64 {
	u, value := make([]float64, rows), (low+high)/2
	for t := range u {
		if random.IntN(every) == 0 {
			value = low + (high-low)*random.Float64()
		}
		u[t] = value
	}
	return u
}

// logged adds noise, as a share of each output's standard deviation, and drops the start from rest.
func logged(random *rand.Rand, inputs, outputs [][]float64, noise float64) model.Record {
	for _, y := range outputs {
		sd := stat.StdDev(y, nil)
		for t := range y {
			y[t] += noise * sd * random.NormFloat64()
		}
	}
	columns := slices.Concat(inputs, outputs)
	values := linalg.Wrap(len(columns), len(inputs[0]), slices.Concat(columns...)).Transposed()
	inputNames, outputNames := []string{"u", "v"}[:len(inputs)], []string{"y", "z"}[:len(outputs)]
	return model.RecordOf(inputNames, outputNames, values.RowRange(100, values.Rows).Clone())
}

func analyse(
	t *testing.T, session *plugins.Session, r model.Record, s narx.Structure,
) (*response.Analysis, narx.Engine, *narx.Runner) {
	t.Helper()
	e, err := narx.NewEngine(session)
	if err != nil {
		t.Fatal(err)
	}
	m, err := e.Fit(t.Context(), r, s)
	if err != nil {
		t.Fatal(err)
	}
	runner, err := e.Load(t.Context(), m)
	if err != nil {
		t.Fatal(err)
	}
	a, err := response.Analyse(t.Context(), runner, m.Info(), response.Request{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(a.Close)
	return a, e, runner
}

func curves(t *testing.T, a *response.Analysis, kind response.Kind) []response.Curve {
	t.Helper()
	all, err := a.Responses(t.Context(), kind)
	if err != nil {
		t.Fatal(err)
	}
	return all
}

var linearPlants = []struct {
	name  string
	pairs [][]transfer // by output and input
}{
	{"delay", [][]transfer{{{append(make([]float64, 12), 0.2), []float64{-0.9}}}}},
	{"resonance", [][]transfer{{{[]float64{0, 0.3, 0.2}, []float64{-1.6, 0.85}}}}},
	{"inverse response", [][]transfer{{{[]float64{0, -0.4, 0.52}, []float64{-1.45, 0.51}}}}},
	{"two by two", [][]transfer{
		{{[]float64{0, 0.4}, []float64{-0.8}}, {[]float64{0, 0, 0, -0.1}, []float64{-0.9}}},
		{{[]float64{0, 0, 0.3}, []float64{-0.8}}, {[]float64{0, 0.25}, []float64{-0.9}}},
	}},
}

// The error of the frequency response is judged against its peak and, for one input, against the response itself.
// A weak path shares its output's noise with a strong one, and where it is a tenth of its peak that alone can leave
// more than 3%.
func TestTheDefaultFitFindsTheResponsesOfLinearPlants(t *testing.T) {
	count, held, gains := max(*seeds, 1), 0, 0
	for p, plant := range linearPlants {
		var gainError, bodeError, relativeError float64
		heldBefore, gainsBefore := held, gains
		for seed := range count {
			random, rows := sdk.Key(seed).With(p).Rand(), 100+1000*len(plant.pairs[0])
			var inputs, outputs [][]float64
			for range plant.pairs[0] {
				inputs = append(inputs, holds(random, rows, 6, -1, 1))
			}
			for o, row := range plant.pairs {
				outputs = append(outputs, make([]float64, rows))
				for j, h := range row {
					floats.Add(outputs[o], h.filter(inputs[j]))
				}
			}
			a, _, _ := analyse(t, testbin.Plugins(t), logged(random, inputs, outputs, 0.03), narx.Structure{})
			for _, c := range curves(t, a, response.Frequency) {
				h, gain, peak := plant.pairs[c.Output][c.Input], a.Pairs[c.Output][c.Input].Gain, 0.0
				truth := real(h.at(0))
				gains, gainError = gains+1, max(gainError, math.Abs(float64(gain.Estimate)/truth-1))
				if float64(gain.Lower) <= truth && truth <= float64(gain.Upper) {
					held++
				}
				for _, omega := range c.X {
					peak = max(peak, cmplx.Abs(h.at(omega)))
				}
				for k, omega := range c.X {
					got := cmplx.Rect(c.Values[0].Value.Value[k], c.Values[1].Value.Value[k]*math.Pi/180)
					off := cmplx.Abs(got - h.at(omega))
					bodeError = max(bodeError, off/peak)
					if cmplx.Abs(h.at(omega)) > peak/10 {
						relativeError = max(relativeError, off/cmplx.Abs(h.at(omega)))
					}
				}
			}
		}
		fmt.Printf("| %s | %.1f%% | %.1f%% | %.1f%% | %d of %d |\n",
			plant.name, 100*gainError, 100*bodeError, 100*relativeError, held-heldBefore, gains-gainsBefore)
		if !(gainError <= 0.03 && bodeError <= 0.03 && (relativeError <= 0.03 || len(plant.pairs[0]) > 1)) {
			t.Errorf("%s: the gain is off by %.3f, and the frequency response by %.3f of its peak and %.3f of itself",
				plant.name, gainError, bodeError, relativeError)
		}
	}
	if gains >= 40 && float64(held) < 0.85*float64(gains) {
		t.Errorf("the interval holds %d of %d gains", held, gains)
	}
}

func TestTheGainIsFoundThroughADriftingSensor(t *testing.T) {
	random := sdk.Key(1).Rand()
	u := holds(random, 1100, 30, 0, 1)
	y := transfer{[]float64{0, 0, 0.2}, []float64{-0.9}}.filter(u)
	for row := range y {
		y[row] += 0.001 * float64(row)
	}
	a, _, _ := analyse(t, testbin.Plugins(t), logged(random, [][]float64{u}, [][]float64{y}, 0.03), narx.Structure{})
	if g := a.Pairs[0][0].Gain; !(math.Abs(float64(g.Estimate)-2) < 0.03 && g.Upper-g.Lower > 0.002) {
		t.Errorf("the model is %s, with a gain of %+v", a.Stability, g)
	}
}

func TestInputsThatMovedTogetherHaveNoGains(t *testing.T) {
	random := sdk.Key(1).Rand()
	u, v := holds(random, 500, 10, 0, 2), make([]float64, 500)
	for row := range v {
		v[row] = 1 - 0.8*u[row]
	}
	y := transfer{[]float64{0, 0.2}, []float64{-0.8}}.filter(u)
	a, _, _ := analyse(t, testbin.Plugins(t), logged(random, [][]float64{u, v}, [][]float64{y}, 0.03), narx.Structure{})
	hasGain := a.Pairs[0][0].Gain.Estimate.Defined() || a.Pairs[0][1].Gain.Estimate.Defined()
	if hasGain || slices.Contains(curves(t, a, response.Step)[0].Outside, false) {
		t.Errorf("got %+v", a.Pairs)
	}
}

// tank logs h⁺ = h + 1.5u − 0.45·√h, which rests at (u/0.3)².
func tank(rows, seed int) model.Record {
	random := sdk.Key(seed).Rand()
	u, h := holds(random, rows+100, 25, 0.2, 1), make([]float64, rows+100)
	for t := 1; t < len(h); t++ {
		h[t] = h[t-1] + 1.5*u[t-1] - 0.45*math.Sqrt(h[t-1])
	}
	return logged(random, [][]float64{u}, [][]float64{h}, 0.01)
}

func TestTheDefaultFitFindsTheStaticCurveOfATank(t *testing.T) {
	worst := 0.0
	for seed := range max(1, *seeds/4) {
		a, _, _ := analyse(t, testbin.Plugins(t), tank(1000, seed), narx.Structure{})
		c, inside := curves(t, a, response.Static)[0], 0
		for k, u := range c.X {
			if !c.Outside[k] {
				worst, inside = max(worst, math.Abs(c.Values[0].Value.Value[k]/(u*u/0.09)-1)), inside+1
			}
		}
		if inside < 30 || !(worst <= 0.03) {
			t.Errorf("seed %d: the curve is off by %.3f, at %d points inside the training range", seed, worst, inside)
		}
	}
	fmt.Printf("| tank, static curve | %.1f%% | | | |\n", 100*worst)
}

// The three share no code but the kernel: the simulator gives the runs, and the host the linearisation.
func TestLinearisationAndJacobianAreTheSlopeBetweenTwoRuns(t *testing.T) {
	outside := t.TempDir()
	source := filepath.Join(testbin.Root(t), "examples", "plugins", "gpx-kernel-wendland")
	build := exec.Command("go", "build", "-C", source, "-o", outside)
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	session, err := plugins.Open(t.Context(), plugins.Options{Dirs: []string{testbin.Dir(t), outside}})
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	lagged := func(kernel string) narx.Structure {
		return narx.Structure{
			NA:            new(2),
			NB:            new(2),
			NK:            new(1),
			Kernel:        kernel,
			Approximation: "vfe",
			Inducing:      20,
			Uncalibrated:  true,
		}
	}
	for name, s := range map[string]narx.Structure{
		"lags": lagged("matern52"), "outside kernel": lagged("linear + wendland"),
		"hidden states": {Approximation: "statespace(states=1, curves=1)", Uncalibrated: true},
	} {
		const steps, nudge = 8, 0.003
		a, e, runner := analyse(t, session, tank(400, 1), s)
		request := func(first float64) model.Request {
			plan := slices.Repeat(a.U, steps+1)
			plan[1] += first
			data := model.Blank(model.Signals(a.Inputs, a.Outputs), 1, len(plan), 0, nil)
			data.Values.Slice(0, len(plan), 0, 1).CopyFrom(linalg.Wrap(len(plan), 1, plan))
			return model.Request{
				Data:     data,
				Start:    model.Start{From: model.Steady},
				Sampling: model.Sampling{Samples: 400},
			}
		}
		held, errHeld := runner.Run(t.Context(), request(0))
		above, errAbove := runner.Run(t.Context(), request(nudge))
		below, errBelow := runner.Run(t.Context(), request(-nudge))
		if err := cmp.Or(errHeld, errAbove, errBelow); err != nil {
			t.Fatal(err)
		}
		if err := e.Differentiate(t.Context(), runner, request(0), held); err != nil {
			t.Fatal(err)
		}
		l := a.Linear()
		x, linear := slices.Concat(l.B...), l.D[0][0]
		for i := 1; i <= steps; i++ {
			slope := (above.Outputs[0].Mean[i] - below.Outputs[0].Mean[i]) / (2 * nudge)
			jacobian := held.Outputs[0].Jacobian[0].At(i, 1)
			if math.Abs(jacobian-slope) > 0.003 || math.Abs(linear-slope) > 0.03 || i == 3 && slope < 0.5 {
				t.Errorf("%s, step %d: the slope is %.4f, the Jacobian %.4f and the linearisation %.4f",
					name, i, slope, jacobian, linear)
			}
			next := make([]float64, len(x))
			for k := range next {
				next[k] = floats.Dot(l.A[k], x)
			}
			x, linear = next, floats.Dot(l.C[0], x)
		}
	}
}
