package seriesjob

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/gpx/gpx/host/job"
	"github.com/gpx/gpx/host/report"
	"github.com/gpx/gpx/host/series"
	"github.com/gpx/gpx/sdk"
)

// CompareCommand is gpx qpgp compare.
var CompareCommand = job.Command{
	Name: "qpgp compare", Summary: "Fit a series with several periodic kernels, and score them side by side", Step: true,
	Example: `gpx qpgp compare sales.csv --column units --holdout 0.2
gpx qpgp compare tide.csv --column level --kernel general --kernel mackay --kernel 'periodic-matern(nu=5/2)'`,
	New: func() job.Task { return &Compare{} },
}

// Compare fits one series with several kernels.
type Compare struct {
	Training
	Kernel []string `yaml:"kernel" flag:"repeat" help:"a kernel to try; repeat it (default: general and every periodic kernel installed)"`
}

// Validate implements job.Validator.
func (c *Compare) Validate() error { return c.Training.validate() }

// Run implements job.Task.
func (c *Compare) Run(ctx context.Context, env job.Env) (job.Result, error) {
	engine, err := env.Engine(ctx)
	if err != nil {
		return nil, err
	}
	data, err := series.Read(ctx, c.Data, c.Column, c.Options)
	if err != nil {
		return nil, err
	}
	kernels, training := c.Kernel, c.Training
	if len(kernels) == 0 {
		kernels = []string{series.General}
		for _, info := range engine.Plugins.Components(sdk.KindKernel) {
			if info.Has(sdk.Periodic) {
				kernels = append(kernels, info.Name)
			}
		}
	}
	if training.Series == "" { // Carried innovations replace the kernel, which is what is compared.
		training.Carry = cmp.Or(training.Carry, "off")
	}
	candidates, err := series.Compare(ctx, engine, data, training.spec(), kernels)
	return comparison(candidates), usage(err)
}

type comparison []series.Candidate

func (c comparison) fitted() comparison {
	return slices.DeleteFunc(slices.Clone(c), func(k series.Candidate) bool { return k.Err != nil })
}

func (c comparison) best() series.Candidate {
	return slices.MinFunc(c.fitted(), func(a, b series.Candidate) int { return cmp.Compare(a.Score(), b.Score()) })
}

func (c comparison) MarshalJSON() ([]byte, error) {
	candidates := make([]object, len(c))
	for i, k := range c {
		if k.Err != nil {
			candidates[i] = object{member("kernel", k.Kernel), member("error", k.Err.Error())}
		} else {
			candidates[i] = Description{k.Model}.members(holdoutMember(k.Holdout)...)
		}
	}
	return object{member("best", c.best().Kernel), member("candidates", candidates)}.MarshalJSON()
}

// telling lists the scalars that every fit has, and on which they differ.
func (c comparison) telling() sdk.State {
	return slices.DeleteFunc(Description{c[0].Model}.shown(), func(q sdk.Quantity) bool {
		differs := false
		for _, k := range c {
			values := k.Model.Fit.State.Array(q.Name)
			if q.Array || len(values) != 1 {
				return true
			}
			differs = differs || values[0] != q.Values[0]
		}
		return !differs
	})
}

func (c comparison) Print(w io.Writer) {
	fitted, best := c.fitted(), c.best()
	telling, header := fitted.telling(), []string{"kernel", "period", "RMSE"}
	if best.Holdout != nil {
		header = append(header, "held-out RMSE", "in 95% band")
	}
	for _, q := range telling {
		header = append(header, q.Name)
	}
	rows := [][]string{header}
	for _, k := range fitted {
		row := []string{k.Kernel, periodWords(k.Model), k.Model.RMSE.String()}
		if h := k.Holdout; h != nil {
			row = append(row, h.RMSE.String(), report.Percent(float64(h.Coverage95)))
		}
		for _, q := range telling {
			row = append(row, figure(k.Model.Fit.State.Scalar(q.Name)))
		}
		rows = append(rows, row)
	}
	fmt.Fprintf(w, "Kernels for %q, scored one step ahead\n", best.Model.Column)
	job.PrintTable(w, rows...)
	for _, k := range c {
		if k.Err != nil {
			fmt.Fprintf(w, "%s failed: %v\n", k.Kernel, k.Err)
		}
	}
	if best.Holdout != nil {
		fmt.Fprintf(w, "%s has the lowest held-out RMSE.\n", best.Kernel)
	} else {
		fmt.Fprintf(w, "%s has the lowest RMSE on the rows trained on, which favours flexible kernels; add --holdout 0.2 for a fair test.\n", best.Kernel)
	}
}
