package bench

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/plugins/kernels/linear"
	"github.com/gpx/gpx/plugins/kernels/radial"
	"github.com/gpx/gpx/plugins/simulators/tcmc"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

func (s *study) pimc(b *testing.B) {
	var step float64 // milliseconds
	for _, samples := range []int{100, 500} {
		baseline := fmt.Sprintf("numpy_pimc_%d_ms_per_step", samples)
		numpy, tuned := peer(b, baseline), tunedPeer(b, baseline)
		took := best(2, s.gpx.work(b, s.simulate("pimc", samples, testSteps)...))
		step = 1e3 * took / float64(scaled(testSteps))
		s.add(fmt.Sprintf("`gpx simulate`, `pimc`, %d trajectories: speed against NumPy", samples), numpy/step, "×",
			"%.3g s: %.3g ms a step, NumPy %.3g", took, step, numpy)
		s.add("the same, with NumPy's allocator tuned", tuned/step, "×", "NumPy %.3g ms a step", tuned)
	}
	floor := 500 * inducing * inducing / (s.gemmRate(b) * 1e6)
	s.add(
		"`pimc` at 500: time against the floor",
		step/floor,
		"×",
		"floor %.3g ms a step, at NumPy's %.0f GFLOP/s",
		floor,
		s.gemmRate(b),
	)
}

// call returns a simulation to be timed. It sets retained, if the simulator counts that.
func call(b *testing.B, simulator sdk.Simulator, req sdk.SimulateRequest, retained *float64) func() {
	return func() {
		resp, err := simulator.Simulate(b.Context(), req, func(sdk.Block) error { return nil })
		if err != nil {
			b.Fatal(err)
		}
		if retained != nil {
			*retained = stat.Mean(resp.Counters[0].Values, nil)
		}
	}
}

// tcmc runs a stretch in which the input leaves the training range, so that a tenth of the steps are retained.
func (s *study) tcmc(b *testing.B) {
	const start, steps = 20_005, 1000
	req, engine := s.request(b, s.test)
	req.Count, req.Runs = scaled(100), []sdk.Run{{Start: start, Steps: steps}}
	connect := func(name string) sdk.Simulator {
		return must(engine.Plugins.Connect(b.Context(), sdk.KindSimulator, name))
	}
	var retained float64
	took := bestOfEach(3, call(b, connect("tcmc"), req, &retained), call(b, connect("pimc"), req, nil))
	full := best(1, call(b, connect("fcmc"), req, nil))

	problem := struct {
		sdk.Posterior
		Layout       sdk.Layout
		Record       linalg.Matrix
		Trajectories int
	}{req.Posteriors[0], req.Layout, req.Segments[0].RowRange(start-lags, start+steps), req.Count}
	numpy := script(b, "numpy and scipy", "tcmc.py", writeFile(b, "problem.json", must(json.Marshal(problem))))
	s.add(
		fmt.Sprintf("`tcmc`, %d trajectories of 1,000 steps: speed against NumPy", req.Count),
		numpy["seconds"]/took[0],
		"×",
		"%.3g s and %.3g s, retaining %.0f and %.0f points a trajectory",
		numpy["seconds"],
		took[0],
		numpy["retained"],
		retained,
	)
	s.ratio("the same: speed against `fcmc`", []float64{full, took[0]})
	s.ratio("the same: time against `pimc`", took)
}

func (s *study) simulators(b *testing.B) {
	names := []string{"pimc", "cimc", "pathwise", "cin"}
	var works []func()
	for _, name := range names {
		works = append(works, s.gpx.work(b, s.simulate(name, 100, testSteps)...))
	}
	took := bestOfEach(2, works...)
	for i, name := range names[1:] {
		s.ratio(fmt.Sprintf("`%s`: time against `pimc` with 100 trajectories", name), []float64{took[i+1], took[0]})
	}
}

// boundary runs one request through the plugins, and then with their code linked into this process.
func (s *study) boundary(b *testing.B) {
	req, engine := s.request(b, s.test)
	remote := must(engine.Plugins.Connect(b.Context(), sdk.KindSimulator, "pimc"))
	for _, req.Count = range []int{100, 500} {
		req.Runs = []sdk.Run{{Start: lags, Steps: scaled(1_500_000 / req.Count)}}
		linked := req
		linked.Kernel = sdk.InProcess(2*lags, linear.Linear, radial.Matern52)
		took := bestOfEach(4, call(b, remote, req, nil), call(b, tcmc.PIMC(), linked, nil))
		s.ratio(fmt.Sprintf("`pimc` through plugins, %d trajectories: time against one process", req.Count), took)
	}
}

// workers gives a job one core and one worker, and then two of each.
func (s *study) workers(b *testing.B) {
	forecast, _ := monthly(b)
	for _, job := range []struct {
		name string
		runs int
		args []string
	}{
		{"an automatic fit", 2, plants(b, "two_tanks")[0].fit(b, s.result+".gpx")},
		{"a simulation", 3, s.simulate("", 200, testSteps)},
		{"many series", 3, forecast},
	} {
		on := func(cpus, workers string) outcome {
			runs := make([]outcome, repeats(job.runs))
			for i := range runs {
				runs[i] = slices.Concat(
					program{"taskset", "-c", cpus}, s.gpx,
				).run(
					b,
					slices.Concat(job.args, []string{"--workers", workers})...)
			}
			return slices.MinFunc(runs, func(a, b outcome) int { return cmp.Compare(a.wall, b.wall) })
		}
		one, two := on("0", "1"), on("0,1", "2")
		s.ratio(job.name+": speed of two workers against one", []float64{one.wall, two.wall})
		// With s seconds of work on one core and p on both, wall = s + p/2 and cpu = s + p.
		s.add(
			"the share of its work during which one core is idle",
			100*(2*two.wall-two.cpu)/two.cpu,
			"%",
			"%.3g s of CPU in %.3g s",
			two.cpu,
			two.wall,
		)
	}
}
