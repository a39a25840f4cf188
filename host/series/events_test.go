package series_test

import (
	"context"
	"fmt"
	"time"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/host/series"
	"github.com/gpx/gpx/host/table"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

func ExampleEvent() {
	ctx := context.Background()
	session, err := plugins.Open(ctx, plugins.Options{})
	check(err)
	defer session.Close()
	engine, err := series.NewEngine(session)
	check(err)

	first, values := time.Date(2024, time.March, 1, 0, 0, 0, 0, time.UTC), linalg.New(100, 1)
	for i := range values.Data {
		values.Data[i] = 10 + 0.1*sdk.Key(i).Normal()
	}
	// series.ReadEvents gives the same from a file.
	sale := series.Event{Name: "sale", Dates: []time.Time{first.AddDate(0, 0, 101)}}
	for _, day := range []int{12, 31, 77} {
		values.Data[day] += 5
		sale.Dates = append(sale.Dates, first.AddDate(0, 0, day))
	}
	record := model.RecordOf(nil, []string{"sales"}, values)
	record.Time = table.Clock{First: float64(first.Unix()), Days: 1, Layout: time.DateOnly}.Axis()
	fitted, err := engine.Fit(ctx, record, series.Spec{Events: []series.Event{sale}})
	check(err)

	runner, err := engine.Load(ctx, fitted)
	check(err)
	forecast, err := runner.Run(ctx, model.Request{Horizon: 3, Start: model.Start{From: model.Training}})
	check(err)
	fmt.Printf("%.0f\n", forecast.Prediction(0).Mean)
	// Output: [10 15 10]
}
