package additive

import (
	"math"
	"testing"

	"github.com/gpx/gpx/sdk"
)

func TestSiblingsTeachASeasonOnlyIfTheyShareOne(t *testing.T) {
	const long, short, horizon, teachers = 140, 5, 14, 10
	week := func(t, shift float64) float64 { return 1 + 0.4*wave(t+shift, 7) }
	taught := func(shift func(sibling int) float64) (*Model, Data) {
		spec := Spec{Shape: Rough{}, Periods: []float64{7}}
		for i := range teachers {
			values := noisy(i, long, 1, func(t float64) float64 { return float64(20+5*i) * week(t, shift(i)) })
			lesson, err := Teach(t.Context(), Data{Covariates: days(long), Values: values}, spec)
			if err != nil {
				t.Fatal(err)
			}
			spec.Siblings = append(spec.Siblings, lesson)
		}
		d := Data{Covariates: days(short + horizon)}
		d.Values = noisy(teachers, short, 1, func(t float64) float64 { return 100 * week(t, 0) })
		m, err := Fit(t.Context(), d, spec)
		if err == nil {
			m, err = FromState(m.State(), Rough{})
		}
		if err != nil {
			t.Fatal(err)
		}
		return m, d
	}

	m, d := taught(func(int) float64 { return 0 })
	for h, mean := range forecast(t, m, d, horizon).mean {
		if want := 100 * week(float64(short+h), 0); math.Abs(mean-want) > 5 {
			t.Errorf("lead %d: the forecast is %.1f, and not %.1f", h, mean, want)
		}
	}
	if m, _ := taught(func(i int) float64 { return 7 * sdk.Key(i).Rand().Float64() }); len(m.Shared.Seasons) > 0 {
		t.Error("weeks that peak on any day were taken for one")
	}
}
