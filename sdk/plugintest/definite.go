package plugintest

import (
	"context"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernel"
)

// IndefiniteError says that a kernel gave a covariance matrix with a negative eigenvalue.
type IndefiniteError struct{ error }

// Definite makes only the check of positive semi-definiteness, in the cases of [Kernel]. It returns an
// [IndefiniteError], or the failure to evaluate the kernel.
func Definite(ctx context.Context, term sdk.Term) error {
	return eachCase(term, func(c KernelCase) Report { return Report{{Err: c.definite(ctx)}} })[0].Err
}

func (c KernelCase) definite(ctx context.Context) (err error) {
	b := c.withPoints()
	if b.Evaluator, err = kernel.OpenBound(ctx, c.Expr, c.Params); err != nil {
		return err
	}
	defer b.Close()
	if b.gram, err = b.block(b.z, b.z); err != nil {
		return err
	}
	if err := b.semiDefinite(); err != nil {
		return IndefiniteError{err}
	}
	return nil
}
