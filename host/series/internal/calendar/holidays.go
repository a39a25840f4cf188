package calendar

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rickar/cal/v2"

	"github.com/gpx/gpx/sdk"
)

// Holidays are the public holidays of a region.
type Holidays []*cal.Holiday

// HolidaysOf takes a code such as US or DE-BY, in either case.
func HolidaysOf(region string) (Holidays, error) {
	if holidays, known := regions[strings.ToUpper(region)]; known {
		return holidays, nil
	}
	return nil, fmt.Errorf("unknown country %q; give one of %s", region, strings.Join(slices.Sorted(maps.Keys(regions)), ", "))
}

// Regressors returns three for each holiday. One is 1 at the times that stand for the holiday, or for
// the day off in its place, and the others at the times just before and just after. A time stands
// for its day or, if the step is longer, for the days or months from it to the next. The step is in seconds.
func (h Holidays) Regressors(times []time.Time, step float64) []sdk.SeriesRegressor {
	unit, span := Day, max(int(step/day+0.5), 1)
	if span > 28 {
		unit, span = Month, int(step/(year/12)+0.5)
	}
	places := make([]int, len(times))
	for i, t := range times {
		places[i] = unit.Of(t)
	}
	var regressors []sdk.SeriesRegressor
	for _, holiday := range h {
		var dates []int
		for year := times[0].Year() - 1; year <= times[len(times)-1].Year()+1; year++ {
			if actual, observed := holiday.Calc(year); !actual.IsZero() {
				dates = append(dates, unit.Of(actual), unit.Of(observed))
			}
		}
		mark := func(shift int) []float64 {
			values := make([]float64, len(times))
			for _, date := range dates {
				for i, _ := slices.BinarySearch(places, date+shift-span+1); i < len(places) && places[i] <= date+shift; i++ {
					values[i] = 1
				}
			}
			return values
		}
		on, before, after := mark(0), mark(-span), mark(span)
		for i := range on {
			before[i], after[i] = before[i]*(1-on[i]), after[i]*(1-on[i])
		}
		regressors = append(regressors,
			sdk.SeriesRegressor{Name: holiday.Name, Group: "holidays", Values: on},
			sdk.SeriesRegressor{Name: "before " + holiday.Name, Group: "before_holidays", Values: before},
			sdk.SeriesRegressor{Name: "after " + holiday.Name, Group: "after_holidays", Values: after})
	}
	return regressors
}
