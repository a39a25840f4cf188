package bench

import (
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
	numpy := func(samples int) float64 { return peer(b, fmt.Sprintf("numpy_pimc_%d_ms_per_step", samples)) / 1e3 }
	step := func(simulator string, samples int) float64 {
		return best(2, s.gpx.work(b, s.simulate(simulator, samples, testSteps)...)) / float64(scaled(testSteps))
	}
	hundred := numpy(100)
	s.ratio("A step of 100 trajectories, default simulator: speed against PIMC in NumPy", hundred, step("", 100))
	s.ratio("The same with `pimc`", hundred, step("pimc", 100))
	many := step("pimc", 500)
	s.ratio("The same with `pimc` and 500", numpy(500), many)
	s.ratio("`pimc` with 500: time against its floor", many, 500*inducing*inducing/(s.gemmRate(b)*1e9))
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
	took := best(3, call(b, connect("tcmc"), req, &retained))
	full := best(1, call(b, connect("fcmc"), req, nil))

	problem := struct {
		sdk.Posterior
		Layout       sdk.Layout
		Record       linalg.Matrix
		Trajectories int
	}{req.Posteriors[0], req.Layout, req.Segments[0].RowRange(start-lags, start+steps), req.Count}
	numpy := script(b, "numpy and scipy", "tcmc.py", writeFile(b, "problem.json", must(json.Marshal(problem))))
	const from = "%.3g and %.3g s, retaining %.0f and %.0f points"
	other := numpy["seconds"]
	s.add("`tcmc`: speed against NumPy", other/took, "×", from, other, took, numpy["retained"], retained)
	s.ratio("`tcmc`: speed against `fcmc`", full, took)
}

// boundary runs one request through the plugins, and then with their code linked into this process.
func (s *study) boundary(b *testing.B) {
	req, engine := s.request(b, s.test)
	remote := must(engine.Plugins.Connect(b.Context(), sdk.KindSimulator, "pimc"))
	req.Count, req.Runs = 100, []sdk.Run{{Start: lags, Steps: scaled(15_000)}}
	linked := req
	linked.Kernel = sdk.InProcess(2*lags, linear.Linear, radial.Matern52)
	took := bestOfEach(4, call(b, remote, req, nil), call(b, tcmc.PIMC(), linked, nil))
	s.ratio("`pimc` through plugins: time against one process", took...)
}

// workers gives a job one core and one worker, and then two of each.
func (s *study) workers(b *testing.B) {
	compare := func(job string, args []string) {
		on := func(cpus, workers string) func() {
			confined := slices.Concat(program{"taskset", "-c", cpus}, s.gpx)
			return confined.work(b, slices.Concat(args, []string{"--workers", workers})...)
		}
		s.ratio(job+": speed of two workers against one", bestOfEach(2, on("0", "1"), on("0,1", "2"))...)
	}
	forecast, _ := monthly(b)
	compare("An automatic fit", plants(b, "two_tanks")[0].fit(b, s.result+".gpx"))
	compare("A simulation", s.simulate("", 200, testSteps))
	compare("Many series", forecast)
}
