package plugins

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/wire"
)

// Fault is a failure that a plugin caused or reported.
type Fault struct {
	Component sdk.Info
	Plugin    string // the program's name
	Cause     string
	Crashed   bool   // the process is gone, and Connect or Term will start another
	Log       string // its last lines, worded to follow the cause
}

func (f *Fault) Error() string {
	return fmt.Sprintf("%s %q (plugin %s %s): %s%s",
		f.Component.Kind, f.Component.Name, f.Plugin, f.Component.Version, f.Cause, f.Log)
}

// Explain turns the error of a call to a component, or of an evaluation of kernels in this process,
// into a [Fault] of the plugin to blame. An error of the host's own passes through, and so does nil.
func (s *Session) Explain(ctx context.Context, called sdk.Info, err error) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	_, reported := errors.AsType[*wire.Failure](err)
	failure := wire.FailureOf(err)
	if !reported && failure.Kernel == "" && failure.Code != wire.Gone {
		return err
	}
	for _, kind := range []sdk.Kind{sdk.KindKernel, sdk.KindMean} { // Both are called through a slot.
		if callee, _, ok := s.lookup(kind, failure.Kernel); ok {
			return s.fault(callee, failure.Message, failure.Code == wire.Gone)
		}
	}
	return s.fault(called, failure.Error(), failure.Code == wire.Gone)
}

// Blame reports that a component returned something that breaks its contract.
func (s *Session) Blame(component sdk.Info, cause error) error {
	return s.fault(component, cause.Error(), false)
}

func (s *Session) fault(component sdk.Info, cause string, crashed bool) *Fault {
	_, file, _ := s.lookup(component.Kind, component.Name)
	f := &Fault{Component: component, Plugin: file.Name(), Cause: cause, Crashed: crashed}
	s.mu.Lock()
	p, replaced := s.running[file.Path], s.dead[file.Path]
	s.mu.Unlock()
	switch {
	case crashed && p != nil && p.awaitExit():
		f.Cause = p.death()
	case crashed && replaced != nil: // Another goroutine has already started it anew.
		p, f.Cause = replaced, replaced.death()
	case p == nil:
		return f
	default:
		time.Sleep(20 * time.Millisecond) // Its last log lines travel apart from its reply.
	}
	f.Log = p.log.String()
	return f
}

func (p *process) death() string { return fmt.Sprintf("it died in mid-call (%s)", p.exitState()) }
