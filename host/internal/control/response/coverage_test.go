package response_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx"
	"github.com/gpx/gpx/internal/testbin"
	"github.com/gpx/gpx/sdk"
)

var (
	plants     = flag.Int("plants", 6, "generated plants in the study of the process models' intervals")
	firstPlant = flag.Int("first-plant", 0, "seed of the first of them")
)

// lagged is gain·exp(−delay·s) ÷ (1 + long·s)(1 + short·s), in continuous time. short may be 0.
type lagged struct{ gain, delay, long, short float64 }

func (p lagged) step(t float64) float64 {
	if t -= p.delay; t <= 0 {
		return 0
	}
	return p.gain * (1 - (p.long*math.Exp(-t/p.long)-p.short*math.Exp(-t/p.short))/(p.long-p.short))
}

// drawLagged returns a plant and its log of steps. Half of the logs have a coloured disturbance besides white noise.
func drawLagged(random *rand.Rand, order int) (lagged, model.Record) {
	between := func(low, high float64) float64 { return low * math.Pow(high/low, random.Float64()) }
	p := lagged{gain: math.Copysign(between(0.5, 2), random.NormFloat64()), long: between(3, 20)}
	if p.delay = p.long * random.Float64(); order == 2 {
		p.short = p.long * (0.15 + 0.7*random.Float64())
	}
	u := holds(random, 100+int(between(400, 1000)), int(2*p.long), -1, 1)
	y := make([]float64, len(u))
	for from := 1; from < len(u); from++ {
		for t := from; u[from] != u[from-1] && t < len(u); t++ {
			y[t] += (u[from] - u[from-1]) * p.step(float64(t-from))
		}
	}
	size, pole, x := stat.StdDev(y, nil)*between(0.03, 0.3)*float64(random.IntN(2)), math.Exp(-1/p.long), 0.0
	for t := range y {
		x = pole*x + math.Sqrt(1-pole*pole)*random.NormFloat64()
		y[t] += size * x
	}
	return p, logged(random, [][]float64{u}, [][]float64{y}, between(0.01, 0.2))
}

func TestTheIntervalsOfProcessModelsHoldTheTruth(t *testing.T) {
	session := testbin.Plugins(t)
	counts, held := map[string]int{}, map[string][3]int{}
	for seed := *firstPlant; seed < *firstPlant+*plants; seed++ {
		order := 1 + seed%2
		p, log := drawLagged(sdk.Key(seed).Rand(), order)
		a, _, _ := analyse(t, session, log, narx.Structure{Approximation: "paths", Uncalibrated: true})
		m := a.Pairs[0][0].Process
		if m == nil {
			t.Fatalf("seed %d: %+v has no process model", seed, p)
		}
		var long score.Interval // A form without one has missed it.
		if len(m.TimeConstants) > 0 {
			long = m.TimeConstants[0]
		}
		for _, group := range []string{"all", fmt.Sprintf("order %d as %s", order, m.Form)} {
			tally, truths := held[group], []float64{p.gain, p.long, p.delay}
			for k, figure := range []score.Interval{m.Gain, long, m.DeadTime} {
				if float64(figure.Lower) <= truths[k] && truths[k] <= float64(figure.Upper) {
					tally[k]++
				}
			}
			held[group], counts[group] = tally, counts[group]+1
		}
	}
	for group, tally := range held {
		fmt.Printf("| %s | %d | %d | %d | %d |\n", group, counts[group], tally[0], tally[1], tally[2])
	}
	// The aim is 90%. Three standard errors allow for a small study.
	n := float64(*plants)
	for k, name := range []string{"gain", "time constant", "dead time"} {
		if count := held["all"][k]; float64(count) < 0.9*n-3*math.Sqrt(0.9*0.1*n) {
			t.Errorf("the interval of the %s holds %d of %d", name, count, *plants)
		}
	}
}
