// Package plugintest checks that a component keeps the contract of its interface.
//
// The checks return named results, so the same code serves [Test], on components in this process,
// and the command gpx plugin check, on a running plugin. They use each option at its default,
// apart from a kernel's choices.
package plugintest

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/wire"
)

// Result is the outcome of checking one property.
type Result struct {
	Property string
	Err      error  // nil if the property holds
	Note     string // a measurement, which never fails
}

// Report holds a result for each property that applies to a component.
type Report []Result

// Err joins the failures, each under the name of its property.
func (r Report) Err() error {
	var failures []error
	for _, result := range r {
		if result.Err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", result.Property, result.Err))
		}
	}
	return errors.Join(failures...)
}

// check records a property, and reports whether it holds. A panic is a failure.
func (r *Report) check(property string, holds func() error) bool {
	err := func() (err error) {
		defer wire.Recover(&err)
		return holds()
	}()
	*r = append(*r, Result{Property: property, Err: err})
	return err == nil
}

// T is the part of testing.TB that [Test] uses.
type T interface {
	Helper()
	Context() context.Context
	Errorf(format string, args ...any)
	Logf(format string, args ...any)
}

// Test fails a Go test for each property that one of the components lacks.
func Test(t T, components ...sdk.Component) {
	t.Helper()
	for _, c := range components {
		for _, result := range Check(t.Context(), c) {
			if result.Err != nil {
				t.Errorf("%s: %s: %v", c.Describe().Name, result.Property, result.Err)
			} else if result.Note != "" {
				t.Logf("%s: %s: %s", c.Describe().Name, result.Property, result.Note)
			}
		}
	}
}

// Check checks a component in this process.
func Check(ctx context.Context, c sdk.Component) Report {
	info, err := sdk.Describe(c)
	if err != nil {
		return Report{{Property: "declaration", Err: err}}
	}
	if k, ok := c.(sdk.Kernel); ok {
		return Kernel(ctx, sdk.InProcess(1, k).Terms[0])
	}
	if f, ok := c.(sdk.MeanFunction); ok {
		return Mean(ctx, sdk.MeanInProcess(f))
	}
	return checkOver(ctx, c, info, func() (sdk.Term, error) {
		for _, k := range referenceKernels {
			if Suits(k.Describe(), info) {
				return sdk.InProcess(1, k).Terms[0], nil
			}
		}
		return sdk.Term{}, fmt.Errorf("no reference kernel offers %q", info.Needs)
	})
}

// CheckRemote checks an approximation, simulator or series model in another process. The first two
// call kernel for a running kernel that [Suits] them.
func CheckRemote(ctx context.Context, c sdk.Remote, kernel func() (sdk.Term, error)) Report {
	return checkOver(ctx, c, c.Info, kernel)
}

func checkOver(ctx context.Context, c sdk.Component, info sdk.Info, kernel func() (sdk.Term, error)) Report {
	if info.Kind == sdk.KindSeries {
		return checkSeries(ctx, c.(sdk.SeriesModel), info)
	}
	term, err := kernel()
	if err != nil {
		return Report{{Property: "needs", Err: err}}
	}
	if info.Kind == sdk.KindSimulator {
		return checkSimulator(ctx, c.(sdk.Simulator), info, term)
	}
	r := checkApproximation(ctx, c.(sdk.Approximation), term)
	if info.Has(sdk.Means) {
		r.check("mean function", func() error { return recoversMean(ctx, c.(sdk.Approximation), term) })
	}
	return r
}

// Suits reports whether a kernel can carry the known cases of an approximation or simulator: it has
// what that needs, a variance, and a lengthscale unless it has to be periodic.
func Suits(kernel, user sdk.Info) bool {
	has := func(role sdk.Role) bool {
		return slices.ContainsFunc(kernel.Parameters, func(p sdk.Parameter) bool { return p.Role == role })
	}
	lacks := func(c sdk.Capability) bool { return !kernel.Has(c) }
	return !slices.ContainsFunc(user.Needs, lacks) && has(sdk.RoleVariance) &&
		(has(sdk.RoleLengthscale) || slices.Contains(user.Needs, sdk.Periodic))
}
