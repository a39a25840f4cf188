package main

import (
	"context"

	"github.com/gpx/gpx/host/job"
)

func runCommand() job.Command {
	return job.Command{
		Name: "run", Summary: "Run the steps of a job file",
		Example: "gpx run job.yaml --seed 3",
		New:     func() job.Task { return &runTask{} },
	}
}

type runTask struct {
	Job string `yaml:"job" flag:"arg,path,required" help:"YAML file with a section for each command, whose keys are its flags"`
}

func (r *runTask) Run(ctx context.Context, env job.Env) (job.Result, error) {
	steps, err := job.Load(r.Job, env, commands())
	if err != nil {
		return nil, err
	}
	return job.RunSteps(ctx, env.Host, steps, job.Do)
}
