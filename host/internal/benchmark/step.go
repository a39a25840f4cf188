package benchmark

import (
	"context"
	"slices"

	"github.com/gpx/gpx/host/internal/config"
	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/table"
)

var (
	// unused are the keys, besides files to write, that a benchmark sets itself or that change no score.
	unused = []string{"model", "seed", "workers", "shard", "future", "total", "level", "limit", "alarm", "bootstrap"}
	// scored are the keys, besides those of reading a file, that say which values are scored.
	scored = []string{
		"data", "outputs", "column", "id", "horizon", "backtest", "holdout", "steps", "start-from", "first-row", "init",
	}
	// training are those of them that mean something else in a fit.
	training = []string{"init", "holdout"}
)

// Step is one command of a data set, with the keys of a method.
type Step struct {
	Name string
	Task job.Task
	job.Common
}

// Step lays a method's keys over those of one of the data set's commands. An empty value takes a key away.
func (d DataSet) Step(ctx context.Context, env job.Env, c job.Command, m Method) (s Step, err error) {
	s = Step{c.Name, c.New(), env.Common}
	keys, err := keysOf(d.Sections[c.Name])
	if err != nil {
		return s, err
	}
	over, err := m.keysFor(c.Name)
	if err != nil {
		return s, err
	}
	if err := job.Extend(ctx, env.Host, s.Task); err != nil {
		return s, err
	}
	keys = slices.DeleteFunc(keys, func(e config.Entry) bool {
		return slices.ContainsFunc(over, func(o config.Entry) bool { return o.Key == e.Key })
	})
	s.Set = nil // The command line wins, and so its settings come last.
	fields := slices.Concat(config.Fields(s.Task), config.Fields(&s.Common))
	for i, e := range slices.Concat(m.Shared, keys, over) {
		at := slices.IndexFunc(fields, func(f config.Field) bool { return f.Name == e.Key })
		switch {
		case at >= 0 && (fields[at].Is("out") || slices.Contains(unused, e.Key)):
			return s, e.Errorf("%s: %s has no use in a benchmark; leave it out", c.Name, e.Key)
		case at >= 0 && e.IsEmpty() && i >= len(m.Shared)+len(keys):
		default:
			if err := assign(e, fields); err != nil {
				return s, err
			}
		}
	}
	given := func(name string) bool { return name == "set" || env.Given != nil && env.Given(name) }
	return s, config.Override(config.Fields(&s.Common), config.Fields(&env.Common), given)
}

// keysFor returns the method's keys for a command. It may not change what the methods are scored on.
func (m Method) keysFor(command string) ([]config.Entry, error) {
	section, has := m.Sections[command]
	if !has {
		return nil, nil
	}
	keys, err := keysOf(section)
	reading := config.Fields(&table.Options{})
	for _, e := range keys {
		reads := slices.ContainsFunc(reading, func(f config.Field) bool { return f.Name == e.Key })
		if reads || slices.Contains(scored, e.Key) && (command != "fit" || !slices.Contains(training, e.Key)) {
			return nil, e.Errorf("%s: %s belongs to a data set, since all methods are scored on the same rows",
				command, e.Key)
		}
	}
	return keys, err
}

// assign is [config.Entry.Assign], with paths that may start at a folder in the environment.
func assign(e config.Entry, fields []config.Field, others ...string) (err error) {
	if slices.ContainsFunc(fields, func(f config.Field) bool { return f.Name == e.Key && f.Is("path") }) {
		if e, err = e.Expanded(); err != nil {
			return err
		}
	}
	return e.Assign(fields, others...)
}
