package command

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/gpx/gpx/host/internal/config"
	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/series"
	"github.com/gpx/gpx/sdk"
)

// Modelling holds the periods of a series, and the options of its model, which are flags of their own.
type Modelling struct {
	Period    []string `yaml:"period" help:"lengths of the cycles in rows, such as 24,168 or 52.18, or a span A:B for the model to search (default: from the times and the values)"`
	Described config.Extras
}

// Extras implements job.Extensible.
func (m *Modelling) Extras() (sdk.Kind, *config.Extras) { return sdk.KindSeries, &m.Described }

// shared returns the part of a spec that does not name components. A period that is not a list of
// numbers is for the model's own option to read.
func (m Modelling) shared() (s series.Spec) {
	for _, text := range m.Period {
		period, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if s.Periods = append(s.Periods, period); err != nil {
			s = series.Spec{Options: []series.Option{{Name: series.PeriodOption, Value: strings.Join(m.Period, ",")}}}
			break
		}
	}
	for _, e := range m.Described {
		if e.Value != "" {
			s.Options = append(s.Options, series.Option{Name: e.Name, Value: e.Value})
		}
	}
	return s
}

// Specifying says which model of a series to fit.
type Specifying struct {
	Series string `yaml:"series" help:"series model, with options or without (default: the first in the defaults)"`
	Modelling
	Kernel     string   `yaml:"kernel" help:"shape of the cycles: sums and products of periodic kernels such as mackay, or general (default: the model's own)"`
	Regressors []string `yaml:"regressors" help:"columns that help to explain the series, and whose future is known"`
	Holidays   []string `yaml:"holidays" flag:"path,names" help:"code such as US or DE-BY, file of events, or both"`
}

// spec reads any files of events, whose dates are in the same order as the data's.
func (s Specifying) spec(ctx context.Context, dateOrder string) (series.Spec, error) {
	spec := s.shared()
	spec.Model, spec.Kernel = s.Series, s.Kernel
	for _, item := range s.Holidays {
		switch {
		case !config.IsName(item):
			events, err := series.ReadEvents(ctx, item, dateOrder)
			if err != nil {
				return spec, fmt.Errorf("--holidays: %w", err)
			}
			spec.Events = append(spec.Events, events...)
		case spec.Holidays != "":
			return spec, job.Usagef("--holidays takes one code, and has %s and %s; leave one out", spec.Holidays, item)
		default:
			spec.Holidays = item
		}
	}
	return spec, nil
}

// Holding says how a model of a series is checked.
type Holding struct {
	Holdout float64 `yaml:"holdout" help:"share of the series, at the end, on which to score a model fitted without it"`
}
