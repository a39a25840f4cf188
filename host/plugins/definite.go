package plugins

import (
	"context"
	"errors"
	"fmt"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/plugintest"
)

// CheckDefinite refuses a kernel that gpx plugin check finds indefinite. It is for a model that does not factorise
// the kernel's own matrix, and so would not notice. A kernel that has passed is not checked again.
func (s *Session) CheckDefinite(ctx context.Context, term sdk.Term) error {
	if _, passed := s.definite.Load(term.Info.Name); passed {
		return nil
	}
	err := plugintest.Definite(ctx, term)
	if _, indefinite := errors.AsType[plugintest.IndefiniteError](err); indefinite {
		return s.Blame(term.Info, fmt.Errorf("it is not positive semi-definite: %w; see gpx plugin check", err))
	}
	if err == nil {
		s.definite.Store(term.Info.Name, true)
	}
	return s.Explain(ctx, term.Info, err)
}
