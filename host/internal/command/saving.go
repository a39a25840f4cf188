package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/present"
	"github.com/gpx/gpx/host/internal/store/atomicfile"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx"
	"github.com/gpx/gpx/host/table"
)

// readTraining reads the columns to learn from, and notes how it did.
func readTraining(
	ctx context.Context, env job.Env, paths, inputs, outputs []string, o table.Request,
) (r model.Record, reading model.Reading, err error) {
	if r, reading, err = readColumns(ctx, env, paths, inputs, outputs, o); err != nil {
		return r, reading, err
	}
	return r, reading, checkDistinct(r)
}

func readColumns(
	ctx context.Context, env job.Env, paths, inputs, outputs []string, req table.Request,
) (r model.Record, reading model.Reading, err error) {
	columns := slices.Concat(inputs, outputs)
	if len(columns) > narx.MaxColumns {
		return r, reading, fmt.Errorf("%d columns are named, and the limit for a model is %d",
			len(columns), narx.MaxColumns)
	}
	req.Columns, req.Inputs, req.Memory = columns, len(inputs), env.MemoryBytes()
	t, err := table.Read(ctx, paths, req)
	if err != nil {
		return r, reading, err
	}
	env.Tell(t.Notes...)
	return model.NewRecord(t, len(inputs)), model.ReadingOf(t, req.Options), nil
}

// asSeries returns how to read a series with so many regressors.
func asSeries(o table.Options, regressors int) table.Request {
	req := table.Request{Options: o, Unheld: true}
	if regressors == 0 {
		req.Spacing = table.EvenIfMeant
	}
	return req
}

func checkDistinct(r model.Record) error {
	names := model.Names(r.Signals)
	for j, name := range names {
		if slices.Contains(names[:j], name) {
			return r.Errorf(
				"column %q is named twice among the inputs and outputs; give each once, and each its own name",
				name,
			)
		}
	}
	return nil
}

// Saving says where a fit's results go.
type Saving struct {
	Pictures
	Out string `yaml:"out" flag:"path,out,model,-o" help:"model file to write (default: model.gpx, or the next free name)"`
}

func (s Saving) validate() error {
	if s.Out == "-" {
		return errors.New("a model cannot go to standard output; name a file")
	}
	return s.Pictures.validate()
}

// save writes a model as soon as it exists, and only then checks it, so that no failure loses the fit.
// failure is one that the fit itself met after it had a model. check returns the rest of the summary.
func (s Saving) save(
	m model.Model, failure error, check func(path string) (present.Joined, error),
) (job.Result, error) {
	path, err := s.Out, error(nil)
	if path == "" {
		path, err = atomicfile.WriteNew("model", ".gpx", m.Encode)
	} else {
		err = model.Save(path, m)
	}
	if err != nil {
		return nil, err
	}
	var rest present.Joined
	if failure == nil {
		rest, failure = check(path)
	}
	if failure != nil {
		return nil, fmt.Errorf("the model is saved as %s, but %w", path, failure)
	}
	summary := slices.Concat(present.Joined{present.Model{Model: m}}, rest, present.Joined{savedAs{path}})
	return fitted{summary, path}, nil
}

// fitted is the summary of a fit.
type fitted struct {
	present.Joined
	path string
}

// Saved implements job.Saver.
func (f fitted) Saved() string { return f.path }

// savedAs is shown in JSON alone.
type savedAs struct {
	Model string `json:"model"`
}

func (savedAs) Print(io.Writer) {}
