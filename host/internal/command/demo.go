package command

import (
	"cmp"
	"context"
	_ "embed" // for the job file
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/store/atomicfile"
	"github.com/gpx/gpx/host/table"
	"github.com/gpx/gpx/sdk"
)

var demoCommand = job.Command{
	Name: "demo", Summary: "Generate a nonlinear plant, fit it, simulate it and plot the result",
	Example: "gpx demo --out demo",
	New:     func() job.Task { return &Demo{} },
}

//go:embed demo.yaml
var demoJob []byte

// Demo writes data and a job file into a folder, and runs the job.
type Demo struct {
	Out string `yaml:"out" flag:"path,-o" help:"folder for the files, all named demo* (default gpx-demo, or the next free name)"`
}

// Run implements job.Task.
func (d *Demo) Run(ctx context.Context, env job.Env) (job.Result, error) {
	dir, err := d.folder()
	if err != nil {
		return nil, fmt.Errorf("cannot make the folder %s: %w", dir, errors.Unwrap(err))
	}
	random, path := sdk.Key(env.Seed).Rand(), filepath.Join(dir, "demo.yaml")
	writeLog := func(name string, rows int) error {
		return atomicfile.Write(filepath.Join(dir, name), func(w io.Writer) error { return measure(w, random, rows) })
	}
	err = cmp.Or(
		writeLog("demo-train.csv", 1500),
		writeLog("demo-test.csv", 400),
		atomicfile.Write(path, func(w io.Writer) error { _, err := w.Write(demoJob); return err }),
	)
	if err != nil {
		return nil, err
	}
	steps, err := job.Load(ctx, path, env, All())
	if err != nil {
		return nil, err
	}
	results, err := job.RunSteps(ctx, env.Host, steps, job.Do)
	return demoResult{results, path}, err
}

// folder makes the one that was named or else the first free one, which no other run can then take.
func (d *Demo) folder() (string, error) {
	if d.Out != "" {
		return d.Out, os.MkdirAll(d.Out, 0o777)
	}
	for name, n := "gpx-demo", 2; ; name, n = fmt.Sprint("gpx-demo-", n), n+1 {
		if err := os.Mkdir(name, 0o777); !errors.Is(err, fs.ErrExist) {
			return name, err
		}
	}
}

// measure logs a mass on a hardening spring, x″ + 0.5x′ + x + 2x³ = force, under forces that jump
// at random. The position has measurement noise.
func measure(w io.Writer, random *rand.Rand, rows int) error {
	const interval, substeps, noise = 0.5, 50, 0.01
	out := table.NewWriter(w)
	out.Text("force")
	out.Text("position")
	out.EndRow()
	var x, velocity, force float64
	for range rows {
		if random.Float64() < 0.12 {
			force = math.Round(300*random.Float64()-150) / 100
		}
		out.Float(force)
		out.Float(math.Round(1e4*(x+noise*random.NormFloat64())) / 1e4)
		out.EndRow()
		for range substeps {
			velocity += interval / substeps * (force - 0.5*velocity - x - 2*x*x*x)
			x += interval / substeps * velocity
		}
	}
	return out.Flush()
}

type demoResult struct {
	job.Results
	path string
}

func (r demoResult) Print(w io.Writer) {
	r.Results.Print(w)
	fmt.Fprintf(w, "\nTo try another kernel or simulator, edit %s and run: gpx run %[1]s\n", r.path)
}
