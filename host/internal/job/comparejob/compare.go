// Package comparejob is gpx compare: from files, through package compare, to a table, a plot and a page.
package comparejob

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gpx/gpx/host/internal/compare"
	"github.com/gpx/gpx/host/internal/config"
	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/job/narxjob"
	"github.com/gpx/gpx/host/internal/job/seriesjob"
	"github.com/gpx/gpx/host/table"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/wire"
)

// Command is gpx compare.
var Command = job.Command{
	Name: "compare", Summary: "Compare simulators on a model, kernels and approximations by cross-validation, or periodic kernels on a series", Step: true,
	Example: `gpx compare tank.gpx test.csv --rows :300 --simulator 'tcmc(threshold=1e-4)' --simulator pimc --repeats 10
gpx compare log.csv --inputs valve --outputs level --kernel matern52 --kernel 'linear + matern32' --report kernels.html
gpx compare log.csv --inputs valve --outputs level --approximation vfe --approximation fitc --folds 10
gpx compare sales.csv --column units --kernel general --kernel mackay --holdout 0.2`,
	New: func() job.Task { return &Compare{} },
}

const defaultFolds = 5

// Compare compares simulators or, if it names a kernel or an approximation, models.
type Compare struct {
	Data    []string `yaml:"data" flag:"arg,path,repeat,required" help:"data files, one for each experiment; to compare simulators, the model file comes first"`
	Model   string   `yaml:"model" flag:"path" help:"model file, if it is not the first argument; in a job, the last one fitted unless it is given"`
	Inputs  []string `yaml:"inputs" help:"input columns, by name or number from 1 (default with a model: those of the same name)"`
	Outputs []string `yaml:"outputs" help:"output columns, by name or number from 1 (default with a model: those of the same name)"`

	Simulator []string `yaml:"simulator" flag:"repeat" help:"a simulator to compare, with options or without; in cross-validation, the one for the free runs"`
	Sampled
	narxjob.Drawing

	Kernel        []string `yaml:"kernel" flag:"repeat" help:"a kernel to cross-validate, with each approximation"`
	Approximation []string `yaml:"approximation" flag:"repeat" help:"an approximation to cross-validate, with options or without"`
	Folded

	Column string `yaml:"column" help:"a series on which to compare periodic kernels (default: general and every one installed)"`
	seriesjob.Modelling

	table.Options
	Results
	job.Sharding

	study study
	data  narxjob.Data // that the study reads
}

// Results names the files to write.
type Results struct {
	Out    string `yaml:"out" flag:"path,out,-o" help:"CSV file for the table; - is standard output"`
	Plot   string `yaml:"plot" flag:"path,out" help:"PNG, SVG or PDF file for plots of the table"`
	Report string `yaml:"report" flag:"path,out" help:"HTML file for a page with the table and the plots"`
}

// Sampled holds the settings that only a comparison of simulators has.
type Sampled struct {
	Reference string `yaml:"reference" help:"simulator that distances are to (default: the closed form of a static model, else the defaults' reference)"`
	Repeats   *int   `yaml:"repeats" help:"seeds to average distances over (default 1)"`
	Init      *int   `yaml:"init" help:"leading rows that start a run and are not scored (default: the largest lag)"`
}

// Folded holds the settings that only cross-validation has.
type Folded struct {
	Folds *int `yaml:"folds" help:"blocks of consecutive rows, each held out in turn (default 5)"`
	narxjob.Structure
}

// study is a comparison with its data read and its plugins connected.
type study interface {
	Run(ctx context.Context, u compare.Unit) (compare.Part, error)
}

func (c *Compare) crossValidates() bool { return len(c.Kernel)+len(c.Approximation) > 0 }

// Validate implements job.Validator.
func (c *Compare) Validate() error {
	if err := c.CheckShard(c.Out, config.Fields(&c.Results)); err != nil {
		return err
	}
	for _, names := range [][]string{c.Simulator, c.Kernel, c.Approximation} {
		for i, name := range names {
			if strings.TrimSpace(name) == "" {
				return errors.New("a candidate has no name; give one after each --simulator, --kernel or --approximation")
			}
			if slices.Contains(names[:i], name) {
				return fmt.Errorf("%q is named twice; give each candidate once, or with other options", name)
			}
		}
	}
	if c.comparesSeries() {
		return c.validateSeries()
	}
	if err := refuse(config.Fields(&c.Modelling), "is for a series; name it with --column"); err != nil {
		return err
	}
	if c.crossValidates() {
		return c.validateModels()
	}
	return c.validateSimulators()
}

// refuse names the first of the settings that was given.
func refuse(settings []config.Field, reason string) error {
	if i := slices.IndexFunc(settings, config.Field.IsSet); i >= 0 {
		return errors.New(job.Spelling(settings[i]) + " " + reason)
	}
	return nil
}

func (c *Compare) trials() int {
	if c.crossValidates() {
		return *cmp.Or(c.Folds, new(defaultFolds))
	}
	return *cmp.Or(c.Repeats, new(1))
}

// units lists the independent pieces of a valid task's work. It reads no file.
func (c *Compare) units() []compare.Unit {
	if c.crossValidates() {
		return compare.Units(max(len(c.Kernel), 1)*max(len(c.Approximation), 1), c.trials())
	}
	return compare.Units(1+len(c.Simulator), c.trials())
}

// open reads the data, and checks every candidate.
func (c *Compare) open(ctx context.Context, env job.Env) (err error) {
	open := c.openSimulators
	if c.crossValidates() {
		open = c.openModels
	}
	c.study, err = open(ctx, env)
	return err
}

// runUnits does units one after another, each on all the workers, so that their times compare.
func (c *Compare) runUnits(ctx context.Context, units []compare.Unit) (parts []compare.Part, err error) {
	parts = make([]compare.Part, len(units))
	quiet := wire.WithReporter(ctx, func(sdk.Progress) {})
	for i, unit := range units {
		sdk.Report(ctx, sdk.Progress{Stage: "comparing", Done: int64(i), Total: int64(len(parts))})
		if parts[i], err = c.study.Run(quiet, unit); err != nil {
			return nil, err
		}
	}
	sdk.Report(ctx, sdk.Progress{Stage: "comparing", Done: int64(len(parts)), Total: int64(len(parts))})
	return parts, nil
}

// present turns the parts of all units into the result, and writes the files asked for.
func (c *Compare) present(env job.Env, parts []compare.Part) (job.Result, error) {
	merged, err := compare.Merge(c.units(), parts)
	if err != nil {
		return nil, err
	}
	r := &Result{Table: merged, written: []string{c.Out, c.Plot, c.Report}}
	if err := r.draw(c.Plot, c.Report, env.Section("compare", c)); err != nil {
		return nil, err
	}
	if c.Out == "" {
		return r, nil
	}
	return r, env.Write(c.Out, r.writeCSV)
}

// Run implements job.Task.
func (c *Compare) Run(ctx context.Context, env job.Env) (job.Result, error) {
	if c.comparesSeries() {
		return c.series().Run(ctx, env)
	}
	if c.Shard != "" {
		return c.writePart(ctx, env)
	}
	if err := c.open(ctx, env); err != nil {
		return nil, err
	}
	parts, err := c.runUnits(ctx, c.units())
	if err != nil {
		return nil, err
	}
	return c.present(env, parts)
}

func (c *Compare) pictures() narxjob.Pictures {
	return narxjob.Pictures{Report: c.Report, Plot: c.Plot}
}
