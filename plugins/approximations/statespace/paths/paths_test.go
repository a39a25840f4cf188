package paths

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/internal/testlog"
	"github.com/gpx/gpx/plugins/kernels/linear"
	"github.com/gpx/gpx/plugins/kernels/radial"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/plant"
)

// fitted is a model of a log whose last column is its output.
type fitted struct {
	sdk.WiredFit
	layout sdk.Layout
	system *plant.System
}

func request(logs ...linalg.Matrix) sdk.FitRequest {
	expr := sdk.InProcess(1, radial.Matern32)
	return sdk.FitRequest{
		Job: sdk.Job{
			Workers: 2,
		},
		Kernel:     expr,
		Params:     expr.Hypers(),
		Layout:     sdk.NewLayout(logs[0].Cols-1, 1, 0, 1, 1),
		Segments:   logs,
		Noise:      sdk.Hyper{Max: math.Inf(1)},
		Inducing:   40,
		LongestLag: 20,
	}
}

func fit(t *testing.T, logs ...linalg.Matrix) fitted {
	t.Helper()
	req := request(logs...)
	resp, err := Approximation{}.Fit(t.Context(), req)
	if err != nil {
		t.Fatal(err)
	}
	f := fitted{WiredFit: resp.Wired[0], layout: req.Layout}
	f.layout.Regressors = f.Regressors
	if f.system, err = plant.Open(t.Context(), req.Kernel, f.Wiring, f.Curves); err != nil {
		t.Fatal(err)
	}
	return f
}

// change returns what a step of the first input has done after some rows.
func (f fitted) change(system plant.System, from, to float64, rows int) float64 {
	const before = 300
	last := func(value float64) float64 {
		log := linalg.New(before+rows+1, f.layout.Inputs+1)
		for t := range log.Rows {
			if log.Set(t, 0, from); t >= before {
				log.Set(t, 0, value)
			}
		}
		var course plant.Course
		system.Run(&course, make([]float64, system.States()), plant.RowsOf(f.layout, log, 20, log.Rows))
		return course.Outputs.At(log.Rows-21, 0)
	}
	return last(to) - last(from)
}

// doubt returns the standard deviation that the wiring's spread gives the answer to a unit step.
func (f fitted) doubt(rows int) (sd float64) {
	const small = 1e-3
	for k := range f.Wiring.Spread.Rows {
		moved := *f.system
		moved.M = moved.M.Clone()
		floats.AddScaled(moved.M.Data, small, f.Wiring.Spread.Row(k))
		sd = math.Hypot(sd, (f.change(moved, 0, 1, rows)-f.change(*f.system, 0, 1, rows))/small)
	}
	return sd
}

// loop logs a plant x⁺ = pole·x + gain·(u two rows ago + load) under PI control. The load is a random walk.
func loop(random *rand.Rand, rows int, pole, gain, reset float64) linalg.Matrix {
	log := linalg.New(rows, 2)
	var x, load, integral float64
	for t, target := range testlog.Steps(random, rows, 80) {
		y := x + 0.02*random.NormFloat64()
		integral += reset * (target - y)
		copy(log.Row(t), []float64{target - y + integral, y})
		load += 0.03 * random.NormFloat64()
		x = pole*x + gain*(log.At(max(t-2, 0), 0)+load)
	}
	return log
}

func TestEveryShapeIsWiredAsItWasTrained(t *testing.T) {
	const rows = 60
	for shape := firstOrder; shape < len(shapes); shape++ {
		for _, curved := range []bool{false, true} {
			in := newInput(0, lags{least: 1, most: 9}, []float64{-1, 1})
			m := model{paths: []path{started(shape, curved, 2.3, 6, 0.7)}}
			mode := draw{model: m, coefficients: []float64{0, 0, 1, 0, 0, 0}}
			r := (&posterior{data: &data{inputs: []input{in}, size: 1}, mode: mode}).route(0, 0)
			width := r.states() + len(r.regressors()) + 1
			c := canvas{linalg.New(r.states()+1, width+1), r.states(), r.regressors()}
			r.draw(c)
			v, next, got := make([]float64, c.Cols), make([]float64, c.Rows), make([]float64, rows)
			for row := range got {
				for _, read := range c.regressors {
					v[c.place(read)] = min(max(float64(row-read.Lag+1), 0), 1)
				}
				linalg.Gemv(linalg.NoTrans, 1, c.Matrix, v, 0, next)
				got[row] = next[copy(v, next[:c.states])]
			}
			if want := r.path.step(rows, in.lags); !floats.EqualApprox(got, want, 1e-9) {
				t.Errorf("shape %d, curved %t: got %.4f, want %.4f", shape, curved, got, want)
			}
		}
	}
}

func TestTheBandHoldsAStepResponseUnderFeedbackAndALoad(t *testing.T) {
	const logs, rows = 40, 20
	want, held, squares := 0.8*(1-math.Pow(0.9, rows-2)), 0, 0.0
	for seed := range logs {
		f := fit(t, loop(sdk.Key(seed).Rand(), 500, 0.9, 0.08, 0.08))
		z := (f.change(*f.system, 0, 1, rows) - want) / f.doubt(rows)
		if squares += z * z; math.Abs(z) < 1.96 {
			held++
		}
	}
	// For a true band, each limit is passed with a chance of under 1%.
	if size := math.Sqrt(squares / logs); held < 34 || size < 0.7 || size > 1.3 {
		t.Errorf("%d of %d bands hold the truth, and the errors are %.2f standard deviations", held, logs, size)
	}
}

func TestAnIntegratorIsFoundThoughItSumsALoad(t *testing.T) {
	for seed := range 3 {
		f := fit(t, loop(sdk.Key(seed).Rand(), 1200, 1, 0.05, 0.02))
		if rate := (f.change(*f.system, 0, 1, 500) - f.change(*f.system, 0, 1, 400)) / 100; math.Abs(
			rate-0.05,
		) > 0.008 {
			t.Errorf("seed %d: long after a step it rises by %.4f a row", seed, rate)
		}
	}
}

// open logs y = a first-order lag on curve(first input) + drift·t + noise. The second input does nothing.
func open(first []float64, curve func(float64) float64, drift float64) linalg.Matrix {
	random, x := sdk.Key(7).Rand(), 0.0
	log := linalg.New(len(first), 3)
	for t, idle := range testlog.Steps(random, log.Rows, 10) {
		copy(log.Row(t), []float64{first[t], idle, x + drift*float64(t) + 0.02*random.NormFloat64()})
		x = 0.8*x + 0.2*curve(first[t])
	}
	return log
}

func TestACurveIsLearntAndAnIdleInputLeftOut(t *testing.T) {
	f := fit(t, open(testlog.Steps(sdk.Key(1).Rand(), 800, 12), math.Exp, 0))
	for _, from := range []float64{-0.6, 0.4} {
		if got, want := f.change(
			*f.system,
			from,
			from+0.2,
			60,
		), math.Exp(
			from+0.2,
		)-math.Exp(
			from,
		); math.Abs(
			got/want-1,
		) > 0.05 {
			t.Errorf("a step from %g gives %.4f, want %.4f", from, got, want)
		}
	}
	if slices.ContainsFunc(f.Regressors, func(r sdk.Regressor) bool { return r.Column == 1 }) || f.Drifts[0] != 0 {
		t.Errorf("it reads %v, and drifts by %g", f.Regressors, f.Drifts)
	}
}

func TestTwoLevelsGiveAStraightPathAndADriftIsFollowed(t *testing.T) {
	u := testlog.Steps(sdk.Key(1).Rand(), 800, 12)
	for row, value := range u {
		u[row] = math.Copysign(1, value)
	}
	f := fit(t, open(u, math.Exp, 1e-3))
	if gain := f.change(
		*f.system,
		0,
		1,
		60,
	); len(f.Curves) > 0 || math.Abs(gain-math.Sinh(1)) > 0.01 ||
		f.doubt(60) > 0.01 {
		t.Errorf("%d curves, and a gain of %.3f ± %.3f", len(f.Curves), gain, f.doubt(60))
	}
	if math.Abs(f.Drifts[0]-1e-3) > 1e-4 {
		t.Errorf("the drift is %g", f.Drifts[0])
	}
}

func TestTheUnitsOfTheOutputDoNotMatter(t *testing.T) {
	const factor = 1e9
	log := loop(sdk.Key(1).Rand(), 400, 0.9, 0.08, 0.08)
	small := fit(t, log)
	for row := range log.Rows {
		log.Row(row)[1] *= factor
	}
	if ratio := fit(t, log).doubt(20) / small.doubt(20) / factor; math.Abs(ratio-1) > 0.2 {
		t.Errorf("the band is %g times as wide", ratio)
	}
}

// With three values in a piece, its starting state all but fits them.
func TestManyShortPiecesGiveAnHonestBand(t *testing.T) {
	log := open(testlog.Steps(sdk.Key(1).Rand(), 800, 12), func(u float64) float64 { return 2 * u }, 0)
	var pieces []linalg.Matrix
	for row := range log.Rows {
		if row%10 != 0 {
			log.Set(row, 2, math.NaN())
		}
		if row%40 == 0 {
			pieces = append(pieces, log.RowRange(row, row+21))
		}
	}
	f := fit(t, pieces...)
	if gain, sd := f.change(*f.system, 0, 1, 60), f.doubt(60); math.Abs(gain-2) > 3*sd || sd > 0.3 {
		t.Errorf("the gain is %.3f ± %.3f", gain, sd)
	}
}

func TestTheRowsInUseHoldTheMovesOfEveryInput(t *testing.T) {
	log := open(testlog.Steps(sdk.Key(1).Rand(), 3000, 12), math.Exp, 0)
	for row := 100; row < log.Rows; row++ {
		log.Set(row, 1, 0)
	}
	pieces := piecesOf([]linalg.Matrix{log.RowRange(2000, 3000), log.RowRange(0, 2000)}, 2, 400)
	if moves := column(pieces, 1); len(moves) != 400 || floats.Norm(moves, 1) == 0 {
		t.Errorf("%d rows, in which the second input has the norm %g", len(moves), floats.Norm(moves, 1))
	}
}

func TestAKernelThatCannotFollowTheCurveIsRefused(t *testing.T) {
	req := request(open(testlog.Steps(sdk.Key(1).Rand(), 500, 12), math.Exp, 0))
	req.Kernel = sdk.InProcess(1, linear.Linear)
	req.Params = req.Kernel.Hypers()
	if _, err := (Approximation{}).Fit(
		t.Context(),
		req,
	); err == nil ||
		!strings.Contains(err.Error(), "cannot follow") {
		t.Errorf("got %v", err)
	}
}

// One row in 25 is off by 15 times the noise, which makes a normal law's estimate of the noise three times too large.
func TestSpikesGetNoWeight(t *testing.T) {
	random := sdk.Key(1).Rand()
	log := open(testlog.Steps(random, 800, 30), func(u float64) float64 { return u }, 0)
	clean := fit(t, log)
	for row := 10; row < log.Rows; row += 25 {
		log.Row(row)[log.Cols-1] += math.Copysign(15, random.NormFloat64()) * math.Sqrt(clean.Wiring.Noise[0])
	}
	f := fit(t, log)
	noise, doubt := f.Wiring.Noise[0]/clean.Wiring.Noise[0], f.doubt(100)/clean.doubt(100)
	if noise > 1.2 || doubt > 1.5 {
		t.Errorf("spikes raise the noise's variance %.2f times, and the gain's doubt %.2f times", noise, doubt)
	}
}
