package slurm

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/gpx/gpx/host/internal/cluster/shard"
	"github.com/gpx/gpx/host/internal/config"
	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/store"
)

// Executor runs a job's divisible steps on the cluster, and its other steps here.
// The nodes must see the files and the programs under the same paths as this machine.
type Executor struct {
	Options
	Program string         // gpx
	Merge   []config.Field // the settings that gpx merge takes
	Folder  string         // gets a folder of scripts, logs and parts for each step
}

// Check refuses, before any step runs, a job that the cluster cannot be given.
func (e Executor) Check(steps []job.Step) error {
	divisible := false
	for _, s := range steps {
		if _, ok := s.Task.(job.Divisible); !ok {
			continue
		}
		divisible = true
		for _, f := range config.Fields(s.Task) {
			if f.Name == "shard" && f.IsSet() {
				return job.Usagef(
					"%s: on Slurm gpx makes the shards itself; leave out shard, and give their number as shards",
					s.Name,
				)
			}
			if f.Is("path") && slices.Contains(f.Items(), "-") {
				return job.Usagef("%s: %s is -, but a task on Slurm has no standard input or output; name a file",
					s.Name, f.Name)
			}
		}
	}
	if !divisible {
		return job.Usagef("the job has no step that can be divided, such as simulate, forecast, compare or " +
			"benchmark, and only those run on Slurm; use --executor local")
	}
	if _, err := exec.LookPath("sbatch"); err != nil {
		return errors.New(
			"sbatch is not on the PATH; run this on a node that submits to Slurm, or use --executor local",
		)
	}
	return nil
}

// Do is a job.Executor.
func (e Executor) Do(ctx context.Context, env job.Env, task job.Task) (job.Result, error) {
	divisible, ok := task.(job.Divisible)
	if !ok {
		return job.Do(ctx, env, task)
	}
	if err := job.Check(env, task); err != nil {
		return nil, err
	}
	id, units, err := divisible.Divide(ctx, env)
	if err != nil {
		return nil, err
	}
	if units == 0 {
		fmt.Fprintf(env.Stderr, "%s: this step cannot be divided, so it runs here\n", id.Command)
		return task.Run(ctx, env)
	}
	s, err := e.prepare(ctx, env, task, id, min(units, *cmp.Or(e.Shards, new(defaultShards))))
	if err != nil {
		return nil, err
	}
	defer env.Cleanups.Hold()() // A busy controller can take many seconds over sbatch and scancel.
	result, err := s.run(ctx)
	if ctx.Err() != nil && !errors.Is(context.Cause(ctx), job.ErrHangup) {
		if err := s.queue.cancel(ctx); err != nil {
			s.say("%v; cancel the jobs named %s yourself", err, s.queue.name)
		}
	}
	if err != nil {
		return nil, err
	}
	return result, s.noteParts(env.Host)
}

// noteParts tells the run which settings the shards read.
func (s *study) noteParts(host *job.Host) error {
	for i := 1; i <= s.count; i++ {
		part, err := store.Open(s.part(i), shard.Kind)
		if err != nil {
			return err
		}
		_, err = host.NotePart(part)
		part.Close()
		if err != nil {
			return err
		}
	}
	return nil
}

// prepare makes a step's folder and scripts.
func (e Executor) prepare(ctx context.Context, env job.Env, task job.Task, id shard.Job, count int) (*study, error) {
	engine, err := env.Engine(ctx)
	if err != nil {
		return nil, err
	}
	here, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	workers := max(env.Workers, 1)
	drawn, merged := e.split(task)
	s := &study{id: id, count: count, log: env.Stderr, resources: e.resources(workers, engine.Memory)}
	programs := []string{e.Program}
	for _, f := range engine.Plugins.Files() {
		if len(f.Components) > 0 {
			programs = append(programs, f.Path)
		}
	}
	if err := s.locate(e.Folder, drawn, programs); err != nil {
		return nil, err
	}
	env.Workers = workers
	everywhere := slices.Concat(config.Fields(&env.Common), config.Fields(&env.Global))
	s.shardScript = script(here, s.shardCommand(e.Program, slices.Concat(drawn, everywhere)))
	env.Set = nil // Those are for the shards.
	s.mergeScript = script(here, s.mergeCommands(e.Program, slices.Concat(merged, everywhere)))
	return s, nil
}

// split parts a task's settings into those of its shards and those of their merge.
func (e Executor) split(task job.Task) (drawn, merged []config.Field) {
	if merging, ok := task.(job.Merging); ok {
		e.Merge = merging.Merged()
	}
	for _, f := range config.Fields(task) {
		if slices.ContainsFunc(e.Merge, func(m config.Field) bool { return m.Name == f.Name }) {
			merged = append(merged, f)
		} else {
			drawn = append(drawn, f)
		}
	}
	return drawn, merged
}

// locate names the study's folder after all that its parts depend on, so that a changed job never finds
// them. Beyond a part's own identity, that is the names that label results, and the programs, which a
// plugin's author rebuilds without a new version. The model's name is left out: a fit may take a new one.
func (s *study) locate(parent string, drawn []config.Field, programs []string) error {
	named := slices.DeleteFunc(slices.Clone(drawn), func(f config.Field) bool { return f.Name == "model" })
	entries := []store.Entry{
		store.JSON("job", s.id),
		store.JSON("shards", s.count),
		store.JSON("settings", config.Format(named, "")),
	}
	for _, program := range programs {
		entries = append(entries, store.Entry{Write: func(w io.Writer) error { return copyFile(w, program) }})
	}
	key, err := shard.Digest("", entries...)
	if err != nil {
		return err
	}
	if s.folder, err = filepath.Abs(filepath.Join(parent, s.id.Command+"-"+key.Value[:12])); err != nil {
		return err
	}
	// The same job in another folder must have another name in the queue.
	s.queue = queue{
		name:    fmt.Sprintf("gpx-%s-%.6x", s.id.Command, sha256.Sum256([]byte(s.folder))),
		endings: map[taskID]string{},
	}
	if err := os.MkdirAll(s.folder, 0o777); err != nil {
		return fmt.Errorf("cannot make the folder %s: %w", s.folder, errors.Unwrap(err))
	}
	return nil
}

func copyFile(w io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(w, file)
	return err
}
