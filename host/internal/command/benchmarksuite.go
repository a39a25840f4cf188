package command

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpx/gpx/host/internal/benchmark"
	"github.com/gpx/gpx/host/internal/config"
	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/sdk/suggest"
)

// suite is a benchmark that is checked, and ready to run.
type suite struct {
	plan     benchmark.Plan
	trials   [][]trial // by data set and method, as in the plan
	folder   benchmark.Folder
	sums     benchmark.Sums
	files    []plugins.File
	programs []string
}

// trial is a method on a data set.
type trial struct {
	steps   []benchmark.Step // the last is scored
	scoring benchmark.Scoring
	keys    []string // of each step
}

// open reads the suite, and checks all that can be checked without a fit.
func (b *Benchmark) open(ctx context.Context, env job.Env) (*suite, error) {
	file, err := benchmark.Read(b.Suite, suiteCommands())
	if err == nil {
		file.Sets, err = b.chosen(file.Sets)
	}
	if err != nil {
		return nil, job.UsageError{Err: err}
	}
	if err := checkLock(ctx, env, b.Suite); err != nil {
		return nil, err
	}
	engine, err := env.Engine(ctx)
	if err != nil {
		return nil, err
	}
	s := &suite{sums: benchmark.Sums{}, files: engine.Plugins.Files()}
	s.plan = benchmark.Plan{Suite: fileName(b.Suite), Reference: file.Reference, FirstSeed: env.Seed}
	s.folder = benchmark.Folder(cmp.Or(b.Cells, strings.TrimSuffix(b.Suite, filepath.Ext(b.Suite))+".cells"))
	for _, d := range file.Sets {
		d.Seeds = cmp.Or(b.Seeds, d.Seeds, file.Seeds, new(1))
		if err := s.add(ctx, env, d, file.Methods); err != nil {
			return nil, job.UsageError{Err: err}
		}
	}
	if err := b.checkResults(s); err != nil {
		return nil, err
	}
	s.programs, err = s.sums.Programs(s.files)
	return s, err
}

// chosen returns the data sets to run, each with its group.
func (b *Benchmark) chosen(sets []benchmark.DataSet) ([]benchmark.DataSet, error) {
	var names []string
	for i, d := range sets {
		k, err := kindOf(d)
		if err != nil {
			return nil, err
		}
		sets[i].Group = cmp.Or(d.Group, k.group)
		names = append(names, d.Entry.Key, sets[i].Group)
	}
	for _, name := range b.Only {
		if !slices.Contains(names, name) {
			return nil, suggest.Unknown("data set or group", name, slices.Compact(slices.Sorted(slices.Values(names))))
		}
	}
	return slices.DeleteFunc(sets, func(d benchmark.DataSet) bool {
		return len(b.Only) > 0 && !slices.Contains(b.Only, d.Entry.Key) && !slices.Contains(b.Only, d.Group)
	}), nil
}

func kindOf(d benchmark.DataSet) (dataKind, error) {
	has := slices.Sorted(maps.Keys(d.Sections))
	for _, k := range dataKinds() {
		if !slices.Equal(has, k.names()) {
			continue
		}
		for _, f := range config.Fields(&d.Scoring) {
			if f.IsSet() && !slices.Contains(k.scoring, f.Name) {
				return k, d.Entry.Errorf("%s: %s has no use in scoring %s", d.Entry.Key, f.Name, has[len(has)-1])
			}
		}
		return k, nil
	}
	return dataKind{}, d.Entry.Errorf("%s needs fit with simulate or with predict, or else one of forecast, "+
		"qpgp fit, period and smooth; it has %q", d.Entry.Key, has)
}

// add plans a data set with the methods that apply to it.
func (s *suite) add(ctx context.Context, env job.Env, d benchmark.DataSet, methods []benchmark.Method) error {
	k, err := kindOf(d)
	if err != nil {
		return err
	}
	planned := benchmark.Planned{
		Name: d.Entry.Key, Group: d.Group, Measure: k.measure, Scale: *cmp.Or(d.Scale, new(1.0)), Seeds: *d.Seeds,
		Quoted: d.Quoted,
	}
	stepsOf := func(m benchmark.Method) (steps []benchmark.Step, err error) {
		for _, c := range k.commands {
			step, err := d.Step(ctx, env, c, m)
			if err != nil {
				return nil, err
			}
			steps = append(steps, step)
		}
		return steps, nil
	}
	own, err := stepsOf(benchmark.Method{})
	if err != nil {
		return err
	}
	var trials []trial
	for _, m := range methods {
		if !m.AppliesTo(d) {
			continue
		}
		t := trial{scoring: d.Scoring}
		if t.steps, err = stepsOf(m); err != nil {
			return err
		}
		if err = t.settle(env, own[0].Task, s.sums); err == nil {
			t.keys, err = s.keysOf(t)
		}
		if err != nil {
			return d.Entry.Errorf("%s, with the method %s: %w", d.Entry.Key, m.Entry.Key, err)
		}
		planned.Methods, trials = append(planned.Methods, m.Entry.Key), append(trials, t)
	}
	s.plan.Sets, s.trials = append(s.plan.Sets, planned), append(s.trials, trials)
	return nil
}

// keysOf identifies each step as its files now are. The last has the scoring too.
func (s *suite) keysOf(t trial) (keys []string, err error) {
	for i, step := range t.steps {
		var scoring []config.Field
		if i == len(t.steps)-1 {
			scoring = config.Fields(&t.scoring)
		}
		key, err := s.sums.Identify(step, scoring...)
		if err != nil {
			return nil, err
		}
		keys = append(keys, key)
	}
	return keys, nil
}

// checkResults refuses a result that would replace a file that the suite reads.
func (b *Benchmark) checkResults(s *suite) error {
	var read []config.Field
	for _, t := range slices.Concat(s.trials...) {
		read = append(read, config.Fields(&t.scoring)...)
		for _, step := range t.steps {
			read = slices.Concat(read, config.Fields(step.Task), config.Fields(&step.Common))
		}
	}
	return job.CheckSpares(b.Merged(), read, "the suite")
}
