package plugins

import (
	"context"
	"errors"

	"github.com/gpx/gpx/sdk/wire"
)

// StartError reports a plugin that cannot be started. A file that could be run has been tried twice.
type StartError struct {
	Path    string
	Problem string // a predicate, as in [File]

	silent bool // it used up the time limit
}

func (e *StartError) Error() string { return "plugin " + e.Path + " " + e.Problem }

// Died reports whether err says that a plugin died or could not start, rather than that it refused
// one job. A search may pass over a candidate that was refused, but must end on such an error.
func Died(err error) bool {
	_, unstarted := errors.AsType[*StartError](err)
	return unstarted || crashed(err)
}

func crashed(err error) bool {
	fault, ok := errors.AsType[*Fault](err)
	return ok && fault.Crashed || errors.Is(err, wire.ErrGone)
}

// Retry runs do, and once more if a plugin died in it. To reach the new process, do must itself call
// [Session.Connect] or [Session.Term], and it must pass the errors of its calls to [Session.Explain].
func (s *Session) Retry(ctx context.Context, do func() error) error {
	err := do()
	if !crashed(err) || ctx.Err() != nil {
		return err
	}
	s.log.Info("trying again", "because", err)
	return do()
}
