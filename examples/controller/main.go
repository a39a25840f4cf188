// Command controller uses gpx as a library. It learns a tank from a log, saves and loads the model, and
// then controls the level: through steps of the target, one of them too close to the rim to be safe, and
// through a step of a load that it cannot see. The plugins start once, and stay.
//
//	make build && cd examples/controller && go run . -plugins ../../bin
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/signal"
	"slices"
	"time"

	"github.com/gpx/gpx/host/narx"
	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/sdk/linalg"
)

const rim = 5.0

// scenario gives, for so many samples each, the target and the load.
var scenario = []struct {
	samples      int
	target, load float64
}{{25, 3, 0}, {40, 3, 0.1}, {25, 4, 0.1}, {25, 5, 0.1}}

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

	plant := &tank{level: 3, random: rand.New(rand.NewPCG(1, 2))}
	history := plant.log(1000)
	// A tank has one state, and one curve for its outflow. An empty Structure would search for them.
	known := narx.Structure{Approximation: "statespace(states=1, curves=1)"}
	fitted, err := engine.Fit(ctx, narx.RecordOf([]string{"valve"}, []string{"level"}, history), known)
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
	c := &controller{engine, runner, rim, slices.Repeat([]float64{0.5}, horizon)}
	return control(ctx, c, plant, history, period)
}

func control(ctx context.Context, c *controller, plant *tank, past linalg.Matrix, period time.Duration) error {
	valve := past.At(past.Rows-1, 0)
	for _, stage := range scenario {
		plant.load = stage.load
		for range stage.samples {
			deadline, cancel := context.WithTimeout(ctx, period)
			next, risk, err := c.decide(deadline, past, stage.target)
			switch cancel(); {
			case errors.Is(err, context.DeadlineExceeded):
				fmt.Print("late, so holding: ") // The runner is still good for the next sample.
			case err != nil:
				return err
			default:
				valve = next
			}
			level := plant.measure()
			fmt.Printf("target %.1f level %.3f valve %.3f risk %.2f\n", stage.target, level, valve, risk)
			past = linalg.Wrap(past.Rows, 2, append(past.Data[2:], valve, level))
			plant.step(valve)
		}
	}
	return nil
}
