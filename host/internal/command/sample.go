package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/present"
	"github.com/gpx/gpx/host/internal/words"
	"github.com/gpx/gpx/host/model"
)

var sampleCommand = job.Command{
	Name:    "qpgp sample",
	Summary: "Draw sample paths: fresh series, or possible futures",
	Step:    true,
	Example: "gpx qpgp sample sales.gpx --samples 5 -o paths.csv\n" +
		"gpx qpgp sample sales.gpx --horizon 12 --samples 1000 -o futures.csv",
	New: func() job.Task { return &Sample{} },
}

// Sample draws sample paths.
type Sample struct {
	Applying
	Samples *int `yaml:"samples" help:"number of paths (default 1)"`
	Length  *int `yaml:"length" help:"rows in a fresh path (default: as many as were trained on)"`
	Horizon *int `yaml:"horizon" help:"draw this many rows after the training series, or after DATA, instead of fresh paths"`
	Planning
	Out string `yaml:"out" flag:"path,out,table,npy,-o" help:"table with a column for each path, or a .npy file (default: standard output)"`
}

// Validate implements job.Validator.
func (s *Sample) Validate() error {
	switch {
	case s.Length != nil && s.Horizon != nil:
		return errors.New("give --length for fresh paths or --horizon for futures, not both")
	case (len(s.Data) > 0 || s.Future != "") && s.Horizon == nil:
		return errors.New("--horizon is missing: the number of rows to draw after DATA")
	}
	return cmp.Or(
		s.validate(false),
		checkCount("samples", s.Samples, maxHorizon),
		checkCount("length", s.Length, maxHorizon),
		checkCount("horizon", s.Horizon, maxHorizon),
	)
}

// Run implements job.Task.
func (s *Sample) Run(ctx context.Context, env job.Env) (job.Result, error) {
	l, err := s.load(ctx, env)
	if err != nil {
		return nil, err
	}
	req := model.Request{Horizon: given(s.Length), Start: model.Start{From: model.Prior}}
	if s.Horizon != nil {
		if req, err = s.after(ctx, env, s.Applying, l.info, *s.Horizon); err != nil {
			return nil, err
		}
	}
	req.Samples, req.Keep = max(given(s.Samples), 1), true
	f, err := l.runner.Run(ctx, req)
	if err != nil {
		return nil, err
	}
	if f.Trajectories == nil {
		return nil, noTrajectories(f)
	}
	defer f.Close()
	summary := present.Joined{sampled{f.Samples, len(f.Rows)}, present.Written{s.Out}, l.provenance()}
	write := func(w io.Writer) error { return present.WriteTrajectories(ctx, w, s.Out, f) }
	return summary, env.Write(cmp.Or(s.Out, "-"), write)
}

type sampled struct {
	Samples int `json:"samples"`
	Steps   int `json:"steps"`
}

func (s sampled) Print(w io.Writer) {
	fmt.Fprintf(w, "Drew %s of %s\n", words.Count(s.Samples, "path"), words.Count(s.Steps, "row"))
}
