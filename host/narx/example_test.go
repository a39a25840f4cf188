package narx_test

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gpx/gpx/host/narx"
	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/internal/testbin"
	"github.com/gpx/gpx/sdk/linalg"
)

func TestMain(m *testing.M) { testbin.Main(m) }

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func Example() {
	ctx := context.Background()
	session, err := plugins.Open(ctx, plugins.Options{})
	check(err)
	defer session.Close()
	engine, err := narx.NewEngine(session)
	check(err)

	// A log of level⁺ = 0.8·level + 0.4·valve, which rests at twice the valve.
	rows, random, level := linalg.New(300, 2), rand.New(rand.NewPCG(1, 2)), 0.0
	for i := range rows.Rows {
		valve := random.Float64()
		copy(rows.Row(i), []float64{valve, level + 0.002*random.NormFloat64()})
		level = 0.8*level + 0.4*valve
	}
	// Whatever the structure leaves open is chosen on held-out rows. An empty one leaves everything open.
	structure := narx.Structure{NA: new(1), NB: new(1), Kernel: "linear", Approximation: "vfe", Inducing: 5}
	fitted, err := engine.Fit(ctx, narx.RecordOf([]string{"valve"}, []string{"level"}, rows), structure)
	check(err)

	runner, err := engine.Load(ctx, fitted)
	check(err)
	plan := linalg.Wrap(40, 1, slices.Repeat([]float64{0.6}, 40))
	forecast, err := runner.Forecast(ctx, rows, plan, narx.Sampling{}, narx.Bands{})
	check(err)
	fmt.Printf("%.1f\n", forecast.Prediction(0).Mean[39])
	// Output: 1.2
}
