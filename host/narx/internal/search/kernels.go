package search

import (
	"slices"
	"strings"

	"github.com/gpx/gpx/host/internal/expr"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx/internal/lags"
	"github.com/gpx/gpx/sdk"
)

// weakened returns the kernel with a ceiling on the variance of its nonlinear part.
func weakened(installed []sdk.Info, k expr.Kernel, ceiling float64) expr.Kernel {
	return withNonlinearArgs(installed, k, func(info sdk.Info) (args []expr.Arg) {
		for _, p := range info.Parameters {
			if p.Role == sdk.RoleVariance && ceiling > 2*p.Min {
				args = append(args, expr.Bounded(p.Name, p.Min, ceiling))
			}
		}
		return args
	})
}

// narrowed returns the kernel with a nonlinear part that reads only the latest lag of each output, as
// that of a stiffening spring or a draining tank does.
func narrowed(installed []sdk.Info, k expr.Kernel, l sdk.Layout, signals []model.Signal) expr.Kernel {
	var latest []expr.Lagged
	for column := l.Inputs; column < len(signals); column++ {
		if own := lags.OfColumn(l, column); len(own) > 0 {
			latest = append(latest, expr.Lagged{Column: signals[column].Name, Lag: own[0].Lag})
		}
	}
	if len(latest) == 0 || len(latest) == l.Dim() {
		return k
	}
	return withNonlinearArgs(installed, k, func(sdk.Info) []expr.Arg { return []expr.Arg{expr.Reading(latest)} })
}

// withNonlinearArgs gives more arguments to the terms that have lengthscales.
func withNonlinearArgs(installed []sdk.Info, k expr.Kernel, more func(sdk.Info) []expr.Arg) expr.Kernel {
	return k.WithArgs(func(term expr.Call) []expr.Arg {
		for _, info := range installed {
			if strings.EqualFold(info.Name, term.Name) && slices.ContainsFunc(info.Parameters, func(p sdk.Parameter) bool { return p.Role == sdk.RoleLengthscale }) {
				return more(info)
			}
		}
		return nil
	})
}
