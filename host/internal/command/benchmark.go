package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/gpx/gpx/host/internal/benchmark"
	"github.com/gpx/gpx/host/internal/benchmark/standings"
	"github.com/gpx/gpx/host/internal/config"
	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/present"
	"github.com/gpx/gpx/host/internal/present/chart"
	"github.com/gpx/gpx/host/internal/present/report"
	"github.com/gpx/gpx/host/internal/resultfile"
)

const benchmarkName = "benchmark"

var benchmarkCommand = job.Command{
	Name: benchmarkName, Summary: "Score and rank methods over data sets and seeds, beside baselines", Step: true,
	Example: `gpx benchmark suite.yaml -o table.csv --latex table.tex --report table.html
gpx benchmark suite.yaml --only dryer --seeds 1
gpx benchmark suite.yaml --shard 1/4 -o 1.part`,
	New: func() job.Task { return &Benchmark{} },
}

// Benchmark runs a suite.
type Benchmark struct {
	Suite string   `yaml:"suite" flag:"arg,path,required" help:"YAML file that lists data sets and methods"`
	Only  []string `yaml:"only" flag:"repeat" help:"a data set or a group to run (default: all)"`
	Seeds *int     `yaml:"seeds" help:"number of seeds for every data set, from --seed on (default: the suite's, or 1)"`
	Cells string   `yaml:"cells" flag:"path" help:"folder that keeps finished cells (default: SUITE.cells)"`
	Ranking
	job.Sharding
}

// Ranking names the files for the table of a benchmark.
type Ranking struct {
	Tabling
	Typesetting
}

// Typesetting names the file for a benchmark's tables in LaTeX.
type Typesetting struct {
	Latex string `yaml:"latex" flag:"path,out" help:"LaTeX file for the tables of a benchmark; - is standard output"`
}

func (r Ranking) validate() error {
	switch {
	case r.Out == "-" && r.Latex == "-":
		return errors.New("only one of --out and --latex can go to standard output")
	case resultfile.Format(r.Out) == ".tex":
		return fmt.Errorf("--out %s would hold CSV; name it with --latex", r.Out)
	case resultfile.NamesTable(r.Latex) || resultfile.Check(r.Latex) != nil:
		return fmt.Errorf("--latex %s would hold LaTeX under the name of another format; end it in .tex", r.Latex)
	}
	return r.Pictures.validate()
}

// Validate implements job.Validator.
func (b *Benchmark) Validate() error {
	return cmp.Or(checkCount("seeds", b.Seeds, benchmark.MaxSeeds), b.Ranking.validate(),
		b.CheckShard(b.Out, b.Merged()))
}

// Merged implements job.Merging.
func (b *Benchmark) Merged() []config.Field { return config.Fields(&b.Ranking) }

// Run implements job.Task.
func (b *Benchmark) Run(ctx context.Context, env job.Env) (job.Result, error) {
	s, err := b.open(ctx, env)
	if err != nil {
		return nil, err
	}
	if b.Shard != "" {
		return b.writePart(ctx, env, s)
	}
	cells, err := s.run(ctx, env, s.plan.Units())
	if err != nil {
		return nil, err
	}
	return b.publish(env, measuredCells{s.plan, s.programs, cells})
}

// measuredCells is all that a table is made of or, in a part, a share of its cells.
type measuredCells struct {
	Plan     benchmark.Plan
	Programs []string
	Cells    []benchmark.Cell
}

// publish writes the files that were asked for, and returns the summary. A cell that failed makes it a
// [job.PartialError].
func (r Ranking) publish(env job.Env, m measuredCells) (job.Result, error) {
	result := standings.Result{Table: m.Plan.Table(m.Cells), Programs: m.Programs}
	page := func() (report.Page, error) { return result.Page(), nil }
	if err := r.draw(page, func() (chart.Figure, error) { return result.Figure(), nil }); err != nil {
		return nil, err
	}
	if err := env.Write(r.Latex, result.WriteLaTeX); err != nil {
		return nil, err
	}
	err := env.WriteTable(r.Out, func(out resultfile.Cells) error {
		result.WriteTable(out)
		return nil
	})
	summary := present.Joined{result, present.Written{r.Out, r.Latex, r.Report, r.Plot}}
	if err == nil && len(result.Failed) > 0 {
		cause := fmt.Sprintf("%d of %d cells failed", len(result.Failed), len(m.Cells))
		return nil, job.PartialError{Result: summary, Cause: cause}
	}
	return summary, err
}
