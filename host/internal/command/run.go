package command

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/gpx/gpx/host/internal/cluster/slurm"
	"github.com/gpx/gpx/host/internal/config"
	"github.com/gpx/gpx/host/internal/install"
	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/sdk/suggest"
)

var runCommand = job.Command{
	Name:    "run",
	Summary: "Run the steps of a job file, here or on Slurm",
	Example: "gpx run job.yaml --seed 3\n" +
		"gpx run job.yaml --executor slurm --shards 40 --partition short --time 30 --mem 2G",
	New: func() job.Task { return &runTask{} },
}

type runTask struct {
	Job string `yaml:"job" flag:"arg,path,required" help:"YAML file with a section for each command, whose keys are its flags"`
	placement
}

// placement says where a job runs. Its flags are also keys at the top of the job file.
type placement struct {
	Executor string `yaml:"executor" help:"where simulations and comparisons run: local or slurm (default local)"`
	slurm.Options
}

func (r *runTask) Run(ctx context.Context, env job.Env) (job.Result, error) {
	var p placement
	steps, err := job.Load(ctx, r.Job, env, All(), config.Fields(&p)...)
	if err != nil {
		return nil, err
	}
	if err := config.Override(config.Fields(&p), config.Fields(&r.placement), env.Given); err != nil {
		return nil, err
	}
	if err := checkLock(ctx, env, r.Job); err != nil {
		return nil, err
	}
	execute, err := r.executor(p, steps)
	if err != nil {
		return nil, err
	}
	results, err := job.RunSteps(ctx, env.Host, steps, execute)
	if err == nil {
		err = job.CheckRead(env.Host, steps)
	}
	return results, err
}

// checkLock refuses to run with other plugins than those of the lock beside a job or a suite, if there is one.
func checkLock(ctx context.Context, env job.Env, file string) error {
	lock, err := install.ReadLock(filepath.Join(filepath.Dir(file), install.LockName))
	if err != nil || len(lock.Plugins) == 0 {
		return err
	}
	session, err := env.Plugins(ctx)
	if err != nil {
		return err
	}
	return lock.Check(session)
}

func (r *runTask) executor(p placement, steps []job.Step) (job.Executor, error) {
	if err := p.Validate(); err != nil {
		return nil, job.UsageError{Err: err}
	}
	switch strings.ToLower(p.Executor) {
	case "":
		if p.Options != (slurm.Options{}) { // Guessing local would run a large study on a login node.
			return nil, job.Usagef(
				"shards, partition, time and mem are for Slurm; add --executor slurm, or --executor local to run here",
			)
		}
		return job.Do, nil
	case "local":
		return job.Do, nil
	case "slurm":
		program, err := os.Executable()
		if err != nil {
			return nil, err
		}
		cluster := slurm.Executor{
			Options: p.Options,
			Program: program,
			Merge:   config.Fields(&Merge{}),
			Folder:  strings.TrimSuffix(r.Job, filepath.Ext(r.Job)) + ".shards",
		}
		return cluster.Do, cluster.Check(steps)
	}
	return nil, job.UsageError{Err: suggest.Unknown("executor", p.Executor, []string{"local", "slurm"})}
}
