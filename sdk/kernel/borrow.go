package kernel

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/internal/recent"
)

// An idle pool holds a thread and a slot in each kernel's process, so few are kept, and not for long.
const (
	mostIdle    = 32
	longestIdle = time.Minute
)

// Identity is equal for expressions that the same processes evaluate alike. A kernel that has been
// started anew has another address, and so another identity.
type Identity string

// Identify returns the identity of an expression with its parameters.
func Identify(expr sdk.KernelExpr, params []float64) Identity {
	text := fmt.Appendln(nil, expr.Dim, expr.Products, params)
	for _, t := range expr.Terms {
		text = fmt.Appendf(text, "%q %q %q %v %#v\n", t.Address, t.Info.Name, t.Info.Offers, t.Columns, t.Options)
	}
	return Identity(text)
}

// Loan is a bound pool for the length of one call.
type Loan struct {
	Pool
	key    loanKey
	hangUp context.CancelFunc // fails every call on the pool, for good
	detach func() bool        // from the borrower's context
	expiry *time.Timer        // while it is idle
}

type loanKey struct {
	Identity
	workers int
}

var idle struct {
	sync.Mutex
	loans []*Loan // the oldest first
}

// Borrow is [OpenPool] and Bind, except that it takes the pool of an earlier call where one is idle.
func Borrow(ctx context.Context, expr sdk.KernelExpr, params []float64, workers int) (_ *Loan, err error) {
	key := loanKey{Identify(expr, params), workers}
	if l := takeIdle(func(l *Loan) bool { return l.key == key }); l != nil {
		l.detach = context.AfterFunc(ctx, l.hangUp)
		return l, nil
	}
	life, hangUp := context.WithCancel(context.Background())
	l := &Loan{key: key, hangUp: hangUp, detach: context.AfterFunc(ctx, hangUp)}
	if l.Pool, err = OpenPool(life, expr, workers); err == nil {
		err = l.Bind(params)
	}
	if err != nil {
		l.Return(err)
		return nil, err
	}
	return l, nil
}

// Return ends the loan, given how the call ended. The pool stays open only if nothing failed and the
// same one has been borrowed before, which in a search it seldom has.
func (l *Loan) Return(failure error) {
	_, before := recent.Get[struct{}](l.key)
	recent.Put(l.key, struct{}{}, 0, 0)
	changed := slices.ContainsFunc(l.Pool, func(e *Evaluator) bool { return e.binds != 1 || e.terms == nil })
	if !l.detach() || failure != nil || !before || changed {
		l.end()
		return
	}
	idle.Lock()
	defer idle.Unlock()
	l.expiry = time.AfterFunc(longestIdle, func() {
		if takeIdle(func(other *Loan) bool { return other == l }) != nil {
			l.end()
		}
	})
	if idle.loans = append(idle.loans, l); len(idle.loans) > mostIdle {
		idle.loans[0].expiry.Stop()
		idle.loans[0].end()
		idle.loans = slices.Delete(idle.loans, 0, 1)
	}
}

func (l *Loan) end() {
	l.Close()
	l.hangUp()
}

func takeIdle(matches func(*Loan) bool) *Loan {
	idle.Lock()
	defer idle.Unlock()
	for i, l := range slices.Backward(idle.loans) {
		if matches(l) {
			l.expiry.Stop()
			idle.loans = slices.Delete(idle.loans, i, i+1)
			return l
		}
	}
	return nil
}
