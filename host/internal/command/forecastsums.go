package command

import (
	"context"
	"errors"
	"io"

	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/present"
	"github.com/gpx/gpx/host/model"
)

// Summing says which series of a forecast add up, and in how many sample paths.
type Summing struct {
	Reconcile []string `yaml:"reconcile" help:"make sums agree with their parts: the total's id, or grouping columns"`
	Samples   *int     `yaml:"samples" help:"number of sample paths for --trajectories"`
}

func (s Summing) validate(id string, d Drawn) error {
	switch {
	case len(s.Reconcile) > 0 && id == "":
		return errors.New("--reconcile needs --id, the column that tells the series apart")
	case d.Trajectories != "" && s.Samples == nil:
		return errors.New("--trajectories needs --samples, the number of paths")
	}
	return checkCount("samples", s.Samples, model.MaxSamples)
}

// Drawn names the file for the sample paths of series.
type Drawn struct {
	Trajectories string `yaml:"trajectories" flag:"path,out,table,npy" help:"table or .npy file for the sample paths"`
}

func (d Drawn) write(ctx context.Context, env job.Env, o present.Outlooks) error {
	if d.Trajectories != "" && o.Good()[0].Paths.Rows == 0 {
		return errors.New("the parts hold no sample paths; run the shards with --samples, or leave out --trajectories")
	}
	return env.Write(d.Trajectories, func(w io.Writer) error { return o.WritePaths(ctx, w, d.Trajectories) })
}
