package model_test

import (
	"context"
	"fmt"
	"log"
	"testing"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx"
	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/host/series"
	"github.com/gpx/gpx/internal/testbin"
)

func TestMain(m *testing.M) { testbin.Main(m) }

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// One piece of code serves a model of any family.
func ExampleOpen() {
	ctx := context.Background()
	session, err := plugins.Open(ctx, plugins.Options{})
	check(err)
	defer session.Close()
	engine, err := model.NewEngine(session)
	check(err)

	m, err := model.Open("../../testdata/models/series-1.gpx", narx.Family, series.Family)
	check(err)
	runner, err := m.Load(ctx, engine)
	check(err)
	forecast, err := runner.Run(ctx, model.Request{Horizon: 3, Start: model.Start{From: model.Training}})
	check(err)
	fmt.Println(m.Info().Outputs[0].Name, len(forecast.Prediction(0).Mean))
	// Output: units 3
}
