package qpgp

import (
	"math"
	"slices"
	"testing"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/plugintest"
)

func TestComponentsKeepTheContract(t *testing.T) {
	t.Parallel()
	plugintest.Test(t, Components()[1:]...) // Package plugintest tries the first.
}

func TestOnlyManyCyclesWithoutACalendarAreWeighed(t *testing.T) {
	wave := func(cycles int) (values []float64) {
		for i := range 20 * cycles {
			values = append(values, math.Sin(math.Pi*float64(i)/10)+0.1*sdk.Key(i).Normal())
		}
		return values
	}
	var slow []float64
	for _, v := range wave(8) {
		slow = append(slow, v, v, v)
	}
	for name, c := range map[string]struct {
		sdk.SeriesFitRequest
		want bool
	}{
		"many":          {sdk.SeriesFitRequest{Series: wave(30)}, true},
		"within a day":  {sdk.SeriesFitRequest{Series: wave(30), Periods: []float64{8640}}, true},
		"few":           {sdk.SeriesFitRequest{Series: slow}, false},
		"half a day":    {sdk.SeriesFitRequest{Series: wave(30), Periods: []float64{40, 280}}, false},
		"a given cycle": {sdk.SeriesFitRequest{Series: wave(30), Periods: []float64{200}, PeriodsGiven: true}, false},
	} {
		if _, got := trialOf(c.SeriesFitRequest); got != c.want {
			t.Errorf("%s: weighed is %v", name, got)
		}
	}
}

func TestALongSeriesGetsTheSameForecastFromAnyWorkers(t *testing.T) {
	t.Parallel()
	var values []float64
	for i := range 2500 {
		values = append(values, 10+math.Abs(math.Sin(math.Pi*float64(i)/17))+0.1*sdk.Key(i).Normal())
	}
	var means [][]float64
	for _, workers := range []int{1, 3} {
		job := sdk.Job{Workers: workers, Memory: 1 << 30}
		fit, err := Additive{}.FitSeries(t.Context(), sdk.SeriesFitRequest{Job: job, Series: values})
		if err != nil || fit.Period != 17 {
			t.Fatalf("period %d, error %v", fit.Period, err)
		}
		past := sdk.SeriesRequest{Job: job, Fit: fit, History: values}
		f, err := Additive{}.Forecast(t.Context(), sdk.ForecastRequest{
			SeriesRequest: past, Origins: []int{2400, 2500}, Horizon: 5,
		})
		if err != nil {
			t.Fatal(err)
		}
		means = append(means, f.Mean.Data)
	}
	if !slices.Equal(means[0], means[1]) {
		t.Errorf("one worker gives %v, and three %v", means[0], means[1])
	}
}
