// Command controller uses gpx as a library. It learns a tank from a log, saves and loads the model,
// and then holds the level near a target: at each sample it forecasts a few valve settings, and takes
// the best one whose band stays below the rim. The plugins start once, and stay.
//
//	make build && cd examples/controller && go run . -plugins ../../bin
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"os/signal"
	"slices"
	"time"

	"github.com/gpx/gpx/host/narx"
	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

const (
	target, rim = 4.0, 5.0
	horizon     = 3
)

func main() {
	log.SetFlags(0)
	dir := flag.String("plugins", "", "folder of the gpx-* programs (default: $GPX_PLUGIN_PATH)")
	path := flag.String("model", "tank.gpx", "model file to write")
	period := flag.Duration("period", 10*time.Second, "time allowed for each decision")
	flag.Parse()
	if err := run(*dir, *path, *period); err != nil {
		log.Fatal(err)
	}
}

func run(dir, path string, period time.Duration) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	session, err := plugins.Open(ctx, plugins.Options{Dirs: []string{dir}})
	if err != nil {
		return err
	}
	defer session.Close()
	engine, err := narx.NewEngine(session)
	if err != nil {
		return err
	}

	plant := &tank{random: rand.New(rand.NewPCG(1, 2))}
	fitted, err := engine.Fit(ctx, narx.RecordOf([]string{"valve"}, []string{"level"}, plant.log(400)),
		narx.Structure{Layout: sdk.NewLayout(1, 1, 1, 1, 1), Kernel: "linear + matern52", Inducing: 20})
	if err != nil {
		return err
	}
	if err := fitted.Save(path); err != nil {
		return err
	}

	model, err := narx.Open(path)
	if err != nil {
		return err
	}
	runner, err := engine.Load(ctx, model)
	if err != nil {
		return err
	}
	plant.level = 1
	valve := 0.0
	for range 20 {
		level := plant.measure()
		next, err := decide(ctx, runner, level, period)
		switch {
		case errors.Is(err, context.DeadlineExceeded):
			fmt.Print("late, so holding: ") // The runner is still good for the next sample.
		case err != nil:
			return err
		default:
			valve = next
		}
		fmt.Printf("level %.2f valve %.1f\n", level, valve)
		plant.step(valve)
	}
	return nil
}

// decide returns the safe valve setting that, if held, ends nearest the target.
func decide(ctx context.Context, runner *narx.Runner, level float64, period time.Duration) (float64, error) {
	ctx, cancel := context.WithTimeout(ctx, period)
	defer cancel()
	best, least := 0.0, math.Inf(1)
	for tenths := range 11 {
		valve := float64(tenths) / 10
		past := linalg.Wrap(1, 2, []float64{valve, level}) // The valve acts on the next row's level.
		plan := linalg.Wrap(horizon, 1, slices.Repeat([]float64{valve}, horizon))
		forecast, err := runner.Forecast(ctx, past, plan, narx.Sampling{Samples: 50}, narx.Bands{})
		if err != nil {
			return 0, err
		}
		p := forecast.Prediction(0)
		if miss := math.Abs(p.Mean[horizon-1] - target); miss < least && slices.Max(p.Upper) < rim {
			best, least = valve, miss
		}
	}
	return best, nil
}

// tank stands in for the plant: it fills through the valve, and drains by Torricelli's law.
type tank struct {
	level  float64
	random *rand.Rand
}

func (t *tank) step(valve float64) { t.level = max(0, t.level+1.5*valve-0.45*math.Sqrt(t.level)) }

func (t *tank) measure() float64 { return t.level + 0.02*t.random.NormFloat64() }

// log returns rows of the valve and the level, under settings that jump at random.
func (t *tank) log(rows int) linalg.Matrix {
	values, valve := linalg.New(rows, 2), 0.0
	for i := range rows {
		if i%6 == 0 {
			valve = t.random.Float64()
		}
		copy(values.Row(i), []float64{valve, t.measure()})
		t.step(valve)
	}
	return values
}
