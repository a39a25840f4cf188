package kernel_test

import (
	"context"
	"errors"
	"testing"

	"github.com/gpx/gpx/internal/kerneltest"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
)

func TestOnlyASoundPoolIsLentAgain(t *testing.T) {
	expr, x := sdk.InProcess(1, small("a", dot)), linalg.Identity(1)
	borrow := func(ctx context.Context, p float64) *kernel.Loan {
		t.Helper()
		l, err := kernel.Borrow(ctx, expr, []float64{p}, 1)
		if err != nil {
			t.Fatal(err)
		}
		kerneltest.Near(t, "block", kerneltest.Block(t, l.Pool[0], x, x).Data, []float64{p}, 0)
		return l
	}
	borrow(t.Context(), 2).Return(nil)

	ended, end := context.WithCancel(t.Context())
	first := borrow(ended, 2)
	first.Return(nil)
	end()
	other, again, beside := borrow(t.Context(), 3), borrow(t.Context(), 2), borrow(t.Context(), 2)
	if other == first || again != first || beside == first {
		t.Error("an idle pool should go to one borrower with its parameters")
	}

	for name, spoil := range map[string]func(l *kernel.Loan, cancel func()) error{
		"failed":    func(*kernel.Loan, func()) error { return errors.New("failed") },
		"cancelled": func(_ *kernel.Loan, cancel func()) error { cancel(); return nil },
		"rebound":   func(l *kernel.Loan, _ func()) error { return l.Bind([]float64{7}) },
		"closed":    func(l *kernel.Loan, _ func()) error { l.Close(); return nil },
	} {
		ctx, cancel := context.WithCancel(t.Context())
		spoilt := borrow(ctx, 2)
		spoilt.Return(spoil(spoilt, cancel))
		cancel()
		if borrow(t.Context(), 2) == spoilt {
			t.Errorf("a pool that was %s was lent again", name)
		}
	}
}
