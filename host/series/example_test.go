package series_test

import (
	"context"
	"fmt"
	"log"
	"testing"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/host/series"
	"github.com/gpx/gpx/internal/testbin"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

func TestMain(m *testing.M) { testbin.Main(m) }

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func Example() {
	ctx := context.Background()
	session, err := plugins.Open(ctx, plugins.Options{})
	check(err)
	defer session.Close()
	engine, err := series.NewEngine(session)
	check(err)

	week, values := []float64{10, 12, 11, 15, 20, 30, 25}, linalg.New(140, 1)
	for i := range values.Data {
		values.Data[i] = week[i%7] + 0.1*sdk.Key(i).Normal()
	}
	fitted, err := engine.Fit(ctx, model.RecordOf(nil, []string{"sales"}, values), series.Spec{})
	check(err)

	runner, err := engine.Load(ctx, fitted)
	check(err)
	forecast, err := runner.Run(ctx, model.Request{Horizon: 7, Start: model.Start{From: model.Training}})
	check(err)
	fmt.Printf("period %d: %.0f\n", fitted.Info().Period, forecast.Prediction(0).Mean)
	// Output: period 7: [10 12 11 15 20 30 25]
}

func ExampleEngine_Forecast() {
	ctx := context.Background()
	session, err := plugins.Open(ctx, plugins.Options{})
	check(err)
	defer session.Close()
	engine, err := series.NewEngine(session)
	check(err)

	// series.Read gives the same from a file.
	values := linalg.New(700, 1)
	for i := range values.Data {
		values.Data[i] = 100 + sdk.Key(i).Normal()
	}
	shops := []series.Series{{ID: "north", Past: model.RecordOf(nil, []string{"sales"}, values)}}
	total, err := series.ParseTotal("4")
	check(err)
	outlooks, err := engine.Forecast(ctx, shops, series.Spec{}, series.Wanted{Horizon: 4, Total: total})
	check(err)

	// Four independent errors add up to twice one of them.
	for _, o := range outlooks {
		fmt.Printf("%s: %.0f ± %.0f a row, ± %.0f in all\n",
			o.ID, o.Ahead.Outputs[0].Mean[0], o.Ahead.Outputs[0].SD[0], o.Totals.SD[0])
	}
	// Output: north: 100 ± 1 a row, ± 2 in all
}
