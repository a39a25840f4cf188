package command

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/gpx/gpx/host/internal/benchmark"
	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk"
)

// run does cells one after another, each on all the workers, unless the folder has them. One that fails is
// recorded, and is not kept, since its cause may pass.
func (s *suite) run(ctx context.Context, env job.Env, units []benchmark.Unit) ([]benchmark.Cell, error) {
	if err := s.folder.Make(); err != nil {
		return nil, err
	}
	cells, kept := make([]benchmark.Cell, len(units)), 0
	for i, u := range units {
		if cell, ok := s.folder.Load(s.keyOf(u, len(s.trials[u.Set][u.Method].steps))); ok {
			cells[i], kept = cell, kept+1
		}
	}
	if kept > 0 {
		env.Tell(fmt.Sprintf("%d of %d cells are kept from an earlier run", kept, len(units)))
	}
	for i, u := range units {
		sdk.Report(ctx, sdk.Progress{Stage: "cells", Done: int64(i), Total: int64(len(units))})
		if cells[i].Scores != nil {
			continue
		}
		var err error
		if cells[i], err = s.cell(model.Quietly(ctx), env, u); err != nil {
			return nil, err
		}
		if cells[i].Failure != "" {
			env.Tell(s.plan.Failure(u, cells[i]).String())
		}
	}
	sdk.Report(ctx, sdk.Progress{Stage: "cells", Done: int64(len(units)), Total: int64(len(units))})
	for i, u := range units {
		s.noteReaders(env, u, &cells[i])
	}
	return cells, nil
}

// noteReaders tells the run which of its settings a cell read. One from the suite that it did not read gets only
// a caution, since a method may have it for another kind of data set.
func (s *suite) noteReaders(env job.Env, u benchmark.Unit, cell *benchmark.Cell) {
	if cell.Failure != "" { // It may have ended before a component's turn.
		env.NoteReaders(job.ReadersOf(env.Set...))
		return
	}
	env.NoteReaders(cell.Readers)
	for _, step := range s.trials[u.Set][u.Method].steps {
		for _, setting := range step.Set {
			if !cell.Readers.Read(setting) && !slices.Contains(env.Set, setting) {
				caution := fmt.Sprintf("set %q has no effect on %s", setting, s.plan.Sets[u.Set].Methods[u.Method])
				cell.Cautions = append(cell.Cautions, caution)
			}
		}
	}
}

// keyOf identifies the result of a cell's first steps. It does not depend on which seed is the first.
func (s *suite) keyOf(u benchmark.Unit, steps int) string {
	seed := strconv.FormatUint(s.plan.FirstSeed+uint64(u.Seed), 10)
	return benchmark.Key(slices.Concat([]string{seed}, s.programs, s.trials[u.Set][u.Method].keys[:steps])...)
}

// cell runs a trial with one seed. Its error is one that ends the benchmark.
func (s *suite) cell(ctx context.Context, env job.Env, u benchmark.Unit) (cell benchmark.Cell, err error) {
	t := s.trials[u.Set][u.Method]
	in := func(step benchmark.Step) job.Env {
		step.Seed = s.plan.FirstSeed + uint64(u.Seed)
		return job.Env{Common: step.Common, Host: env.Host}
	}
	var fitted benchmark.Cell
	path := ""
	if fit, isPlant := t.steps[0].Task.(*Fit); isPlant {
		path = s.folder.Model(s.keyOf(u, 1))
		if fitted, err = s.fit(ctx, in(t.steps[0]), u, *fit); err != nil || fitted.Failure != "" {
			return fitted, err
		}
	}
	var attempt attempted
	var readers job.Readers
	last := t.steps[len(t.steps)-1]
	seconds, failure := benchmark.Timed(in(last), func(env job.Env) (err error) {
		attempt, err = last.Task.(benchmarked).attempt(ctx, env, path, t.scoring)
		readers = env.Readers()
		return err
	})
	if failure == nil {
		cell, failure = attempt.score()
	}
	cell.Provenance, cell.Readers = attempt.provenance, slices.Concat(fitted.Readers, readers)
	return s.finish(ctx, u, len(t.steps), cell, score.Value(seconds)+fitted.Scores[benchmark.CPU], failure)
}

// fit puts a model in the folder unless it is there, so that cells which differ only in their run share it.
func (s *suite) fit(ctx context.Context, env job.Env, u benchmark.Unit, fit Fit) (benchmark.Cell, error) {
	key := s.keyOf(u, 1)
	fit.Out = s.folder.Model(key)
	if cell, ok := s.folder.Load(key); ok {
		if _, err := model.Open(fit.Out, families...); err == nil {
			return cell, nil
		}
	}
	cell := benchmark.Cell{Scores: benchmark.Scores{}}
	seconds, failure := benchmark.Timed(env, func(env job.Env) error {
		_, err := fit.Run(ctx, env)
		cell.Readers = env.Readers()
		return err
	})
	cell, err := s.finish(ctx, u, 1, cell, score.Value(seconds), failure)
	if errors.Is(err, errChanged) {
		_ = os.Remove(fit.Out) // It is not the model that its key stands for, and there may be none.
	}
	return cell, err
}

var errChanged = errors.New("a program or a file of the suite changed while it ran; run it again")

// finish keeps the result of a cell's first steps, if it is still the one that its key stands for.
func (s *suite) finish(
	ctx context.Context, u benchmark.Unit, steps int, cell benchmark.Cell, seconds score.Value, failure error,
) (benchmark.Cell, error) {
	if err := ctx.Err(); err != nil {
		return cell, err
	}
	t := s.trials[u.Set][u.Method]
	keys, errKeys := s.keysOf(t)
	programs, errPrograms := s.sums.Programs(s.files)
	if errKeys != nil || errPrograms != nil || !slices.Equal(keys, t.keys) || !slices.Equal(programs, s.programs) {
		return cell, errChanged
	}
	if failure != nil {
		path := s.folder.Model(s.keyOf(u, 1)) // A result names no folder.
		return benchmark.Cell{Failure: strings.ReplaceAll(failure.Error(), path, fileName(path))}, nil
	}
	cell.Scores[benchmark.CPU] = seconds
	return cell, s.folder.Save(s.keyOf(u, steps), cell)
}
