package job

import (
	"context"
	"slices"
	"strings"
)

// noteUse records that a component was given its settings.
func (h *Host) noteUse(component string) { h.used.Store(strings.ToLower(component), true) }

func (h *Host) isRead(setting string) bool {
	component, _, _ := strings.Cut(setting, ".")
	_, read := h.used.Load(strings.ToLower(strings.TrimSpace(component)))
	return read
}

// checkRead refuses the first of some values of --set that no component has read.
func (h *Host) checkRead(settings []string) error {
	if i := slices.IndexFunc(settings, func(s string) bool { return !h.isRead(s) }); i >= 0 {
		return Usagef("set %q has no effect: that component takes no part here, or is part of a saved model; "+
			"choose the component too, or leave the setting out", settings[i])
	}
	return nil
}

// OnlyRead returns the environment without the settings that no component has read so far, such as those that
// a job file makes for its other steps.
func (e Env) OnlyRead() Env {
	e.Set = slices.DeleteFunc(slices.Clone(e.Set), func(s string) bool { return !e.isRead(s) })
	return e
}

// Piece is a task that may be a piece of a larger job. It gets all that job's settings, and need not read them.
type Piece interface {
	IsPiece() bool
}

// IsPiece implements [Piece].
func (s Sharding) IsPiece() bool { return s.Shard != "" }

func isPiece(task Task) bool {
	piece, ok := task.(Piece)
	return ok && piece.IsPiece()
}

// DoAlone is [Do] for a step that is the whole run. It refuses a setting that no component reads, before it
// writes a result. A model is saved all the same, so that no fit is lost.
func DoAlone(ctx context.Context, env Env, task Task) (Result, error) {
	if isPiece(task) {
		return Do(ctx, env, task)
	}
	env.mustRead = env.Set
	result, err := Do(ctx, env, task)
	if err != nil {
		return nil, err
	}
	return result, env.checkRead(env.Set)
}

// CheckRead refuses a setting that no component has read in any of the steps, which have all run here.
func CheckRead(host *Host, steps []Step) error {
	for _, s := range steps {
		if err := host.checkRead(s.Set); err != nil && !isPiece(s.Task) {
			return s.entry.Errorf("%s: %w", s.Name, err)
		}
	}
	return nil
}
