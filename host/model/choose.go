package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gpx/gpx/sdk"
)

// Choice is a running component that suits a job, with the settings of its calls.
type Choice struct {
	sdk.Remote
	Job sdk.Job
}

// UnsuitedError says why a component cannot do a job: it lacks a capability, or needs another kernel or
// more memory.
type UnsuitedError struct{ error }

// Need is a capability that a model asks of a component.
type Need struct {
	Capability sdk.Capability
	To         string // what cannot be done without it, as in "run a model with hidden states"
}

// Choose returns the named component or, with no name, the first installed candidate that meets the needs, suits
// the kernel and fits in memory. A named one that does not is refused, with that candidate as the way out.
func (e Engine) Choose(
	ctx context.Context,
	kind sdk.Kind,
	name string,
	candidates []string,
	kernel sdk.KernelExpr,
	size sdk.SizeRequest,
	needs ...Need,
) (chosen Choice, _ error) {
	defer func() { e.use(chosen.Info.Name) }()
	var refusal, first error
	if name != "" {
		c, err := e.try(ctx, kind, name, kernel, size, needs)
		if !isUnsuited(err) {
			return c, err
		}
		refusal = err
	}
	installed, err := e.Installed(ctx, kind, candidates)
	if err != nil {
		return Choice{}, cmp.Or(refusal, err)
	}
	for _, candidate := range installed {
		c, err := e.try(ctx, kind, candidate.Text, kernel, size, needs)
		switch {
		case isUnsuited(err):
			first = cmp.Or(first, err)
		case refusal == nil:
			return c, err // Going on after a crash would change the result in silence.
		case err == nil:
			return Choice{}, fmt.Errorf("%w; --%s %s can do this job", refusal, kind, candidate.Text)
		}
	}
	if err := cmp.Or(ctx.Err(), refusal, first); err != nil {
		return Choice{}, err
	}
	return e.try(ctx, kind, candidates[0], kernel, size, needs) // None is installed, which its error says.
}

func isUnsuited(err error) bool {
	_, unsuited := errors.AsType[UnsuitedError](err)
	return unsuited
}

// try judges a component by what one worker needs, against the whole limit, so that neither the number
// of workers nor what runs beside it can change the choice. It then takes as many workers as fit.
func (e Engine) try(
	ctx context.Context,
	kind sdk.Kind,
	name string,
	kernel sdk.KernelExpr,
	size sdk.SizeRequest,
	needs []Need,
) (Choice, error) {
	remote, options, err := e.connect(ctx, kind, name)
	if err != nil {
		return Choice{}, err
	}
	c := Choice{remote, e.Job(options)}
	for _, need := range needs {
		if !c.Info.Has(need.Capability) {
			return c, UnsuitedError{fmt.Errorf("%s %q does not offer %q, so it cannot %s",
				kind, c.Info.Name, need.Capability, need.To)}
		}
	}
	if i := slices.IndexFunc(c.Info.Needs, func(need sdk.Capability) bool { return !kernel.Has(need) }); i >= 0 {
		const format = "%s %q needs a kernel that offers %q, and this one does not"
		return c, UnsuitedError{fmt.Errorf(format, kind, c.Info.Name, c.Info.Needs[i])}
	}
	for ; ; c.Job.Workers /= 2 {
		size.Job = c.Job
		need, err := c.Size(ctx, size)
		if err != nil || need <= c.Job.Memory {
			return c, e.Plugins.Explain(ctx, c.Info, err)
		}
		if c.Job.Workers > 1 {
			continue
		}
		work := fmt.Sprintf("%d rows", size.Rows)
		if size.Steps > 0 {
			work = fmt.Sprintf("%d steps", size.Steps)
		}
		c.Job.Memory = need
		return c, e.CheckMemory(fmt.Sprintf("%s %q", kind, c.Info.Name), need, work)
	}
}
