package command

import (
	"context"
	"fmt"

	"github.com/gpx/gpx/host/internal/cluster/shard"
	"github.com/gpx/gpx/host/internal/config"
	"github.com/gpx/gpx/host/internal/job"
)

var mergeCommand = job.Command{
	Name: "merge", Summary: "Combine the shards of a job", Step: true,
	Example: `gpx simulate tank.gpx test.csv --samples 10000 --shard 1/4 -o 1.part    # and 2/4, 3/4 and 4/4
gpx merge *.part -o result.csv --limit 'level>9' --report result.html`,
	New: func() job.Task { return &Merge{} },
}

// Merge hands a whole set of parts to the command that wrote them.
type Merge struct {
	Part []string `yaml:"part" flag:"arg,path,repeat,required" help:"the file of each shard, in any order"`
	Presenting
	Decomposing
	Typesetting
	AllowUnread bool `yaml:"allow-unread" help:"merge even if the shards had a --set that none of them read"`
}

// Run implements job.Task.
func (m *Merge) Run(ctx context.Context, env job.Env) (job.Result, error) {
	set, err := shard.OpenSet(ctx, m.Part)
	if err != nil {
		return nil, err
	}
	defer set.Close()
	if err := m.checkSettings(env, set); err != nil {
		return nil, err
	}
	command := set[0].Job.Command
	if m.Components != "" && command != forecastCommand.Name {
		return nil, job.Usagef("--components is for a forecast, and %s is a part of gpx %s", set[0].Path, command)
	}
	if m.Latex != "" && command != benchmarkName {
		return nil, job.Usagef("--latex is for a benchmark, and %s is a part of gpx %s", set[0].Path, command)
	}
	unused := m.Presenting
	unused.Out, unused.Pictures = "", Pictures{}
	if command == forecastCommand.Name {
		unused.Trajectories = ""
	}
	reason := "is for a simulation, and " + set[0].Path + " is a part of gpx " + command
	if err := job.Refuse(config.Fields(&unused), reason); err != nil && command != simulateCommand.Name {
		return nil, err
	}
	switch command {
	case forecastCommand.Name:
		p := Publishing{m.Out, m.Decomposing, Drawn{m.Trajectories}, m.Pictures}
		if err := p.validate(); err != nil {
			return nil, err
		}
		return mergeForecast(ctx, env, p, set)
	case simulateCommand.Name:
		return mergeSimulation(ctx, env, m.Presenting, set)
	case compareCommand.Name:
		return mergeComparison(env, Tabling{m.Out, m.Pictures}, set)
	case periodName, smoothName:
		if err := m.Pictures.validate(); err != nil {
			return nil, err
		}
		return mergeRhythms(ctx, env, Tabling{m.Out, m.Pictures}, set)
	case benchmarkName:
		return mergeBenchmark(env, Ranking{Tabling{m.Out, m.Pictures}, m.Typesetting}, set)
	default:
		return nil, set[0].Damaged(fmt.Errorf("it names the unknown command %q", command))
	}
}

// checkSettings refuses a setting of the shards that none of them read.
func (m *Merge) checkSettings(env job.Env, set shard.Set) error {
	var settings []string
	for _, part := range set {
		own, err := env.NotePart(part.Reader)
		if err != nil {
			return err
		}
		settings = append(settings, own...)
	}
	if err := env.Readers().Check(settings); err != nil && !m.AllowUnread {
		return fmt.Errorf("the shards' %w; to merge them as they are, give --allow-unread", err)
	}
	return nil
}
