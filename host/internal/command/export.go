package command

import (
	"context"
	"fmt"
	"io"

	"github.com/gpx/gpx/host/internal/control/export"
	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/present"
	"github.com/gpx/gpx/host/model"
)

var exportCommand = job.Command{
	Name: "export", Summary: "Write a model of a plant as C, an FMU or a Python module, to run without gpx", Step: true,
	Example: `gpx export tank.gpx -o tank.c
gpx export tank.gpx -o tank.fmu
gpx export tank.gpx -o tank.py    # for NumPy and CasADi`,
	New: func() job.Task { return &Export{} },
}

// Export writes a model as code.
type Export struct {
	Model string `yaml:"model" flag:"arg,path,required" help:"model file; in a job, the last one fitted by default"`
	Out   string `yaml:"out" flag:"path,out,required,-o" help:"file to write, whose name ends in .c, .fmu or .py"`
}

// Validate implements job.Validator.
func (e *Export) Validate() error { return export.Replaceable(e.Out) }

// Run implements job.Task.
func (e *Export) Run(ctx context.Context, env job.Env) (job.Result, error) {
	l, err := Applying{Model: e.Model}.load(ctx, env)
	if err != nil {
		return nil, err
	}
	exporter, ok := l.runner.(model.Exporter)
	if !ok {
		return nil, fmt.Errorf("cannot export %s: it is a model of a series, and only those of plants export; "+
			"gpx serve runs it for other programs", e.Model)
	}
	var f export.File
	equations, err := exporter.Equations()
	if err == nil {
		f, err = export.Export(ctx, e.Out, l.info, equations)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot export %s: %w", e.Model, err)
	}
	if f.NoBinary != "" {
		env.Tell("the FMU has sources and no binary, since " + f.NoBinary + "; set CC, or let the importer build it")
	}
	summary := present.Joined{exported{f.Name, f.Format, f.Platform}, present.Written{e.Out}}
	return summary, env.Write(e.Out, func(w io.Writer) error {
		_, err := w.Write(f.Content)
		return err
	})
}

type exported struct {
	Name     string        `json:"name"`
	Format   export.Format `json:"format"`
	Platform string        `json:"binary,omitempty"`
}

func (e exported) Print(w io.Writer) {
	switch {
	case e.Format == export.C:
		fmt.Fprintf(w, "C99, with %[1]s_start, %[1]s_rest, %[1]s_step, %[1]s_predict and %[1]s_observe\n", e.Name)
	case e.Format == export.Python:
		fmt.Fprintln(w, "A module for NumPy and CasADi, with start, rest, step, predict and observe")
	case e.Platform != "":
		fmt.Fprintf(w, "FMI 2.0 for co-simulation, with sources and a binary for %s\n", e.Platform)
	default:
		fmt.Fprintln(w, "FMI 2.0 for co-simulation, with sources")
	}
}
