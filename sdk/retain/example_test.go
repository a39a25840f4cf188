package retain_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gpx/gpx/plugins/kernels/radial"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/retain"
)

// A variant of TCMC that retains only the latest uncertain values. A plugin's main would pass it to
// [sdk.Serve].
func ExampleSimulator() {
	size := sdk.Int("size", 10, 1, 1e6, "the most points to retain")
	info := sdk.Info{Name: "window", Version: "1.0.0", Help: "retains the latest values", Options: []sdk.Option{size.Option}}
	window := retain.Simulator(info, func(req sdk.SimulateRequest) retain.Rule {
		most := size.In(req.Options)
		return func(c retain.Candidate) retain.Decision {
			switch {
			case c.Variance <= c.Jitter:
				return retain.Skip()
			case c.Retained.Len() < most:
				return retain.Keep()
			}
			return retain.Replace(0)
		}
	})

	// Three trajectories of y_t = f(y_(t−1)), with f drawn from the prior.
	kernel := sdk.InProcess(1, radial.Matern12)
	resp, err := window.Simulate(context.Background(), sdk.SimulateRequest{
		Job:    sdk.Job{Workers: 1, Options: sdk.Options{size.Set(4)}},
		Kernel: kernel,
		Posteriors: []sdk.Posterior{{
			Params: kernel.Terms[0].Defaults().Values, Jitter: 1e-6,
			Inducing: linalg.New(1, 1), Mean: []float64{0}, Root: linalg.Identity(1),
		}},
		Layout:   sdk.NewLayout(0, 1, 1, 0, 0),
		Segments: []linalg.Matrix{linalg.New(51, 1)},
		Runs:     []sdk.Run{{Start: 1, Steps: 50}},
		Count:    3,
	}, func(b sdk.Block) error {
		fmt.Println(b.Values.Rows, "trajectories,", b.Values.Cols, "steps")
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(resp.Counters[0].Name, resp.Counters[0].Values)
	// Output:
	// 3 trajectories, 50 steps
	// retained [4 4 4]
}
