package job

import (
	"context"
	"slices"
	"strings"
)

// Readers names the components that were given their settings, in lower case.
type Readers []string

// ReadersOf returns the components that some values of --set are for.
func ReadersOf(settings ...string) (r Readers) {
	for _, setting := range settings {
		component, _, _ := strings.Cut(setting, ".")
		r = append(r, strings.ToLower(strings.TrimSpace(component)))
	}
	return r
}

// Read reports whether a value of --set is for one of them.
func (r Readers) Read(setting string) bool { return slices.Contains(r, ReadersOf(setting)[0]) }

// Check refuses the first of some values of --set that none of them has read.
func (r Readers) Check(settings []string) error {
	if i := slices.IndexFunc(settings, func(s string) bool { return !r.Read(s) }); i >= 0 {
		return Usagef("set %q has no effect: that component takes no part here, or is part of a saved model; "+
			"choose the component too, or leave the setting out", settings[i])
	}
	return nil
}

func (h *Host) noteUse(component string) { h.used.Store(strings.ToLower(component), true) }

// NoteReaders adds those of work that was done for this run elsewhere, or earlier.
func (h *Host) NoteReaders(r Readers) {
	for _, component := range r {
		h.noteUse(component)
	}
}

// Readers returns those of the run so far.
func (h *Host) Readers() (r Readers) {
	for component := range h.used.Range {
		r = append(r, component.(string))
	}
	slices.Sort(r)
	return r
}

// OnlyRead returns the environment without the settings that no component has read so far, such as those that
// a job file makes for its other steps.
func (e Env) OnlyRead() Env {
	readers := e.Readers()
	e.Set = slices.DeleteFunc(slices.Clone(e.Set), func(s string) bool { return !readers.Read(s) })
	return e
}

func (s Sharding) isShard() bool { return s.Shard != "" }

// isShard tells a task that need not read its settings, since another shard may. Their merge checks them.
func isShard(task Task) bool {
	sharding, ok := task.(interface{ isShard() bool })
	return ok && sharding.isShard()
}

// DoAlone is [Do] for a step that is the whole run. It refuses a setting that no component reads, before it
// writes a result. A model is saved all the same, so that no fit is lost.
func DoAlone(ctx context.Context, env Env, task Task) (Result, error) {
	if isShard(task) {
		return Do(ctx, env, task)
	}
	env.mustRead = env.Set
	result, err := Do(ctx, env, task)
	if err != nil {
		return nil, err
	}
	return result, env.Readers().Check(env.Set)
}

// CheckRead refuses a setting that no component has read in any of the steps, which have all run.
func CheckRead(host *Host, steps []Step) error {
	for _, s := range steps {
		if err := host.Readers().Check(s.Set); err != nil && !isShard(s.Task) {
			return s.entry.Errorf("%s: %w", s.Name, err)
		}
	}
	return nil
}
