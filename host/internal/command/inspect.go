package command

import (
	"context"
	"fmt"
	"io"
	"strconv"

	"github.com/gpx/gpx/host/internal/config"
	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/present"
	"github.com/gpx/gpx/host/internal/store"
	"github.com/gpx/gpx/host/internal/words"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/table"
)

var inspectCommand = job.Command{
	Name: "inspect", Summary: "Show what a model holds, or how a data file is read", Step: true,
	Example: "gpx inspect tank.gpx\ngpx inspect log.xlsx --sheet run2 --time stamp",
	New:     func() job.Task { return &Inspect{} },
}

// Inspect describes one file. It needs no plugin.
type Inspect struct {
	File string `yaml:"file" flag:"arg,path,required" help:"model file or data file"`
	table.Options
}

// Run implements job.Task.
func (i *Inspect) Run(ctx context.Context, env job.Env) (job.Result, error) {
	if !store.Is(i.File) {
		d, err := table.Describe(ctx, i.File, table.Request{Options: i.Options, Memory: env.MemoryBytes()})
		return dataResult{d}, err
	}
	misplaced := "says how to read a data file, and " + i.File + " is a model"
	if err := job.Refuse(config.Fields(&i.Options), misplaced); err != nil {
		return nil, err
	}
	file, err := store.Open(i.File, "model")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	m, err := model.Decode(file, families...)
	return present.Joined{header{file.Header}, present.Model{Model: m, Detailed: true}}, err
}

// header is shown in JSON alone.
type header struct{ store.Header }

func (header) Print(io.Writer) {}

type dataResult struct{ *table.Description }

func (d dataResult) Print(w io.Writer) {
	fmt.Fprintf(w, "%s: %s, %s\n", d.Source, words.Count(d.Rows, "row"), words.Count(len(d.Columns), "column"))
	header := "none"
	if d.HeaderLine > 0 {
		header = "line " + strconv.Itoa(d.HeaderLine)
	}
	facts := [][]string{{"format", d.Format}}
	for _, fact := range [][]string{{"sheet", d.Sheet}, {"separator", d.Separator}, {"decimal mark", d.Decimal}} {
		if fact[1] != "" {
			facts = append(facts, fact)
		}
	}
	if d.Decimal != "" || d.Sheet != "" { // Only text and sheets are laid out in lines.
		facts = append(facts, []string{"header", header}, []string{"skipped lines", strconv.Itoa(d.SkippedLines)})
	}
	if d.Experiments > 1 {
		facts = append(facts, []string{"experiments", strconv.Itoa(d.Experiments)})
	}
	if t := d.Time; t != nil {
		span := fmt.Sprintf("%s to %s, every %s, %d skipped", t.First, t.Last, t.Step, t.Skipped)
		facts = append(facts, []string{"time", span})
	}
	present.Table(w, facts...)
	fmt.Fprintln(w)
	rows, notes := [][]string{{"#", "name", "unit", "kind", "values", "gaps", "min", "mean", "max"}}, d.Notes
	for j, c := range d.Columns {
		rows = append(rows, []string{
			strconv.Itoa(j + 1), c.Name, c.Unit, c.Kind, strconv.Itoa(c.Count), strconv.Itoa(c.Gaps),
			number(c.Min), number(c.Mean), number(c.Max),
		})
		if c.Problem != "" {
			notes = append(notes, c.Problem)
		}
	}
	present.Table(w, rows...)
	for _, note := range notes {
		fmt.Fprintln(w, note)
	}
}

func number(v *float64) string {
	if v == nil {
		return ""
	}
	return fmt.Sprintf("%.6g", *v)
}
