package paths

import (
	"flag"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/internal/testlog"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/plant"
)

var logs = flag.Int("logs", 0, "number of logs drawn from the model, for the coverage of its intervals")

// drawn returns a log of one of the first shapes under a disturbance, all drawn about their priors, and the path's
// answer to a unit step.
func drawn(random *rand.Rand, rows int) (log linalg.Matrix, step []float64) {
	form := firstOrder + random.IntN(3)
	p := started(form, false, 1+8*random.Float64(), 4*math.Exp(2*random.Float64()), 0.4*random.NormFloat64())
	delays, gain := lags{least: 1, most: 20}, math.Copysign(0.5+random.Float64(), random.NormFloat64())
	u, y := testlog.Steps(random, rows, 25), make([]float64, rows)
	p.respond(y, u, delays)

	var colour plant.Colour
	for i, prior := range plant.ColourPriors(rows, false) {
		colour[i] = prior.Centre + min(prior.SD, 1.5)*random.NormFloat64()
	}
	d := colour.Disturbance(rows).Times(0.03)
	var state plant.DisturbanceState
	log = linalg.New(rows, 2)
	for t := -rows; t < rows; t++ {
		state = d.Next(state)
		state[0] += math.Sqrt(d.Drive) * random.NormFloat64()
		state[2] += math.Sqrt(d.Drift) * random.NormFloat64()
		if t >= 0 {
			copy(log.Row(t), []float64{u[t], gain*y[t] + state.Error() + math.Sqrt(d.White)*random.NormFloat64()})
		}
	}
	step = p.step(200, delays)
	floats.Scale(gain, step)
	return log, step
}

func TestIntervalsHoldAsOftenAsTheySay(t *testing.T) {
	if *logs == 0 {
		t.Skip("this takes minutes: run make accuracy")
	}
	held := map[int]float64{}
	for seed := range *logs {
		log, step := drawn(sdk.Key(seed).Rand(), 400)
		f := fit(t, log)
		for _, rows := range []int{20, 150} {
			if math.Abs(f.change(*f.system, 0, 1, rows)-step[rows]) <= 1.96*f.doubt(rows) {
				held[rows] += 1 / float64(*logs)
			}
		}
	}
	for _, rows := range []int{20, 150} {
		t.Logf("%d rows after a step, the 95%% interval holds %.3f", rows, held[rows])
		if math.Abs(held[rows]-0.95) > 0.02 {
			t.Fail()
		}
	}
}
