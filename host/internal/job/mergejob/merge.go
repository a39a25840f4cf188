// Package mergejob is gpx merge, which hands a whole set of parts to the command that wrote them.
package mergejob

import (
	"context"
	"fmt"

	"github.com/gpx/gpx/host/internal/cluster/shard"
	"github.com/gpx/gpx/host/internal/config"
	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/job/comparejob"
	"github.com/gpx/gpx/host/internal/job/narxjob"
)

// Command is gpx merge.
var Command = job.Command{
	Name: "merge", Summary: "Combine the shards of a simulation or a comparison", Step: true,
	Example: `gpx simulate tank.gpx test.csv --samples 10000 --shard 1/4 -o 1.part    # and 2/4, 3/4 and 4/4
gpx merge *.part -o result.csv --limit 'level>9' --report result.html`,
	New: func() job.Task { return &Merge{} },
}

// Merge combines parts.
type Merge struct {
	Part []string `yaml:"part" flag:"arg,path,repeat,required" help:"the file of each shard, in any order"`
	narxjob.Presenting
}

// Run implements job.Task.
func (m *Merge) Run(ctx context.Context, env job.Env) (job.Result, error) {
	set, err := shard.OpenSet(ctx, m.Part)
	if err != nil {
		return nil, err
	}
	defer set.Close()
	switch command := set[0].Job.Command; command {
	case narxjob.SimulateCommand.Name:
		return m.Merge(ctx, env, set)
	case comparejob.Command.Name:
		unused := m.Presenting
		unused.Out, unused.Pictures = "", narxjob.Pictures{}
		for _, f := range config.Fields(&unused) {
			if f.IsSet() {
				return nil, job.Usagef("%s is for a simulation, and %s is part of a comparison", job.Spelling(f), set[0].Path)
			}
		}
		return comparejob.Results{Out: m.Out, Plot: m.Plot, Report: m.Report}.Merge(env, set)
	default:
		return nil, set[0].Damaged(fmt.Errorf("it names the unknown command %q", command))
	}
}
