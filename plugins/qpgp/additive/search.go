package additive

import (
	"context"
	"math"
)

// search changes the structure until the innovations show nothing more, and reports whether it did.
// Imposed cycles stay as they are.
func (t *trial) search(ctx context.Context, imposed bool) (changed bool, err error) {
	if imposed {
		return t.refine(ctx)
	}
	suggested := *t
	dropped, err := t.dropIdleCycles()
	if err != nil {
		return false, err
	}
	shortened, err := t.shortenCycle()
	if err != nil {
		return false, err
	}
	plain := *t
	found, err := t.findCycles(ctx)
	if err != nil {
		return false, err
	}
	if changed, err = t.refine(ctx); err == nil && changed && dropped && !found {
		err = t.reconsider(ctx, suggested)
	}
	if err != nil || !found || len(t.Lines) < 2 {
		return dropped || shortened || found || changed, err
	}
	// Lines that lie close together, as in a tide, pass for one drifting cycle, which then hides the weaker of them.
	if _, err := plain.refine(ctx); err != nil {
		return false, err
	}
	if _, err := plain.findCycles(ctx); err != nil {
		return false, err
	}
	if plain.worth() > t.worth() {
		*t = plain
	}
	return true, nil
}

// reconsider tries the cycles of an earlier trial again, if events have been found since that may have hidden them.
func (t *trial) reconsider(ctx context.Context, earlier trial) error {
	if t.events() == earlier.events() {
		return nil
	}
	own := *t
	own.Periods, own.standard = earlier.Periods, make([]float64, len(earlier.standard))
	if err := own.refit(ctx); err != nil {
		return err
	}
	if own.evidence > t.evidence {
		*t = own
	}
	return nil
}

// worth is the evidence per value, less the price of searching for each period.
func (t *trial) worth() float64 {
	n := float64(t.Observed)
	return (t.evidence - math.Log(n)*float64(len(t.Periods)+len(t.Lines))) / n
}

// refine adds lines and terms, and drops those that are idle.
func (t *trial) refine(ctx context.Context) (changed bool, err error) {
	for round := range searchRounds {
		t.tuneLines()
		support, tuned := t.weighed(), t.tuneRushes()
		lines := round < searchRounds-1 && t.findLines()
		terms := round < termRounds && !tuned && t.findTerms() > 0
		if dropped := t.dropIdleBlocks(support); !dropped && !lines && !terms && !tuned {
			break
		}
		if changed, err = true, t.refit(ctx); err != nil {
			return false, err
		}
	}
	return changed, nil
}

func (t *trial) findCycles(ctx context.Context) (found bool, err error) {
	for {
		more, err := t.findCycle(ctx)
		// An earlier cycle may only have stood in for a later one.
		if err == nil && !more && found && len(t.Periods) > 1 {
			_, err = t.dropIdleCycles()
		}
		if err != nil || !more {
			return found, err
		}
		found = true
	}
}
