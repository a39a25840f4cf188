package command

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
	"github.com/gpx/gpx/host/internal/present"
	"github.com/gpx/gpx/host/internal/present/chart"
	"github.com/gpx/gpx/host/internal/present/comparison"
	"github.com/gpx/gpx/host/internal/present/report"
	"github.com/gpx/gpx/host/internal/resultfile"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/table"
	"github.com/gpx/gpx/sdk"
)

var compareCommand = job.Command{
	Name:    "compare",
	Summary: "Compare simulators on a model, kernels and approximations by cross-validation, or models of a series",
	Step:    true,
	Example: `gpx compare tank.gpx test.csv --rows :300 --simulator 'tcmc(threshold=1e-4)' --simulator pimc --repeats 10
gpx compare log.csv --inputs valve --outputs level --kernel matern52 --kernel 'linear + matern32' --report kernels.html
gpx compare log.csv --inputs valve --outputs level --approximation vfe --approximation fitc --folds 10
gpx compare sales.csv --column units --kernel general --kernel mackay --holdout 0.2`,
	New: func() job.Task { return &Compare{} },
}

const defaultFolds = 5

// Compare compares simulators; or models of a plant, if it names a kernel or an approximation; or models
// of a series, if it names a column.
type Compare struct {
	Data    []string `yaml:"data" flag:"arg,path,repeat,required" help:"data files, one for each experiment; to compare simulators, the model file comes first"`
	Model   string   `yaml:"model" flag:"path" help:"model file, if it is not the first argument; in a job, the last one fitted unless it is given"`
	Inputs  []string `yaml:"inputs" help:"input columns, by name or number from 1 (default with a model: those of the same name)"`
	Outputs []string `yaml:"outputs" help:"output columns, by name or number from 1 (default with a model: those of the same name)"`

	Simulator []string `yaml:"simulator" flag:"repeat" help:"a simulator to compare, with options or without; in cross-validation, the one for the free runs"`
	Sampled
	Drawing

	Kernel        []string `yaml:"kernel" flag:"repeat" help:"a kernel to cross-validate, with each approximation"`
	Approximation []string `yaml:"approximation" flag:"repeat" help:"an approximation to cross-validate, with options or without"`
	Folded

	Column string   `yaml:"column" help:"a series on which to compare periodic kernels (default: general and every one installed)"`
	Series []string `yaml:"series" flag:"repeat" help:"a series model to compare on that column, with options or without"`
	Modelling
	Holding

	table.Options
	Tabling
	job.Sharding

	study study
	data  model.Record // that the study reads
	model model.Model  // that it runs, if it fits none
}

// Tabling names the files for a comparison.
type Tabling struct {
	Out string `yaml:"out" flag:"path,out,table,-o" help:"CSV, xlsx or Parquet file for the table; - is standard output"`
	Pictures
}

// Sampled holds the settings that only a comparison of simulators has.
type Sampled struct {
	Reference string `yaml:"reference" help:"simulator that distances are to (default: the closed form of a static model, else the defaults' reference)"`
	Repeats   *int   `yaml:"repeats" help:"seeds to average distances over (default 1)"`
	Initialising
}

// Folded holds the settings that only cross-validation has.
type Folded struct {
	Folds *int `yaml:"folds" help:"blocks of consecutive rows, each held out in turn (default 5)"`
	Structure
}

// study is a comparison with its data read and its plugins connected.
type study interface {
	Run(ctx context.Context, u compare.Unit) (compare.Part, error)
}

func (c *Compare) crossValidates() bool { return len(c.Kernel)+len(c.Approximation) > 0 }

// Validate implements job.Validator.
func (c *Compare) Validate() error {
	if err := c.CheckShard(c.Out, config.Fields(&c.Tabling)); err != nil {
		return err
	}
	for _, names := range [][]string{c.Simulator, c.Kernel, c.Approximation, c.Series} {
		for i, name := range names {
			if strings.TrimSpace(name) == "" {
				return errors.New(
					"a candidate has no name; give one after each --simulator, --kernel, --approximation or --series",
				)
			}
			if slices.Contains(names[:i], name) {
				return fmt.Errorf("%q is named twice; give each candidate once, or with other options", name)
			}
		}
	}
	if err := cmp.Or(c.Options.Validate(), c.Pictures.validate()); err != nil {
		return err
	}
	if c.comparesSeries() {
		return c.validateSeries()
	}
	if err := job.Refuse(c.seriesSettings(), "is for a series; name it with --column"); err != nil {
		return err
	}
	if c.crossValidates() {
		return c.validateModels()
	}
	return c.validateSimulators()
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
	quiet := model.Quietly(ctx)
	for i, unit := range units {
		sdk.Report(ctx, sdk.Progress{Stage: "comparing", Done: int64(i), Total: int64(len(parts))})
		if parts[i], err = c.study.Run(quiet, unit); err != nil {
			return nil, err
		}
	}
	sdk.Report(ctx, sdk.Progress{Stage: "comparing", Done: int64(len(parts)), Total: int64(len(parts))})
	return parts, nil
}

// merged turns the parts of all units into the result.
func (c *Compare) merged(env job.Env, parts []compare.Part) (job.Result, error) {
	table, err := compare.Merge(c.units(), parts)
	if err != nil {
		return nil, err
	}
	return c.present(env, &comparison.Result{Table: table})
}

// compared is the result of any kind of comparison.
type compared interface {
	present.Summary
	Page(config string) report.Page
	Figure() chart.Figure
	WriteTable(resultfile.Cells)
}

// present writes the files that were asked for, and returns the summary.
func (c *Compare) present(env job.Env, r compared) (job.Result, error) {
	page := func() (report.Page, error) { return r.Page(withoutFolders(env.Section("compare", c))), nil }
	if err := c.draw(page, func() (chart.Figure, error) { return r.Figure(), nil }); err != nil {
		return nil, err
	}
	err := env.WriteTable(c.Out, func(out resultfile.Cells) error {
		r.WriteTable(out)
		return nil
	})
	return present.Joined{r, present.Written{c.Out, c.Plot, c.Report}}, err
}

// Run implements job.Task.
func (c *Compare) Run(ctx context.Context, env job.Env) (job.Result, error) {
	if c.comparesSeries() {
		return c.runSeries(ctx, env)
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
	return c.merged(env, parts)
}
