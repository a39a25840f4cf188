package folds

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

func TestNoFoldTrainsOnTheRowsThatItScores(t *testing.T) {
	for seed := range 200 {
		random := sdk.Key(seed).Rand()
		rows := 1 + random.IntN(9000)
		join := random.IntN(rows)
		r := model.Record{
			Signals:     make([]model.Signal, 2),
			Inputs:      1,
			Values:      linalg.New(rows, 2),
			Experiments: []model.Span{{To: join}, {From: join, To: rows}},
		}
		for range random.IntN(20) {
			r.Values.Set(random.IntN(rows), random.IntN(2), math.NaN())
		}
		d := Division{Lead: random.IntN(40), Rows: 4000, Scored: 500, Scattered: seed%3 == 0}
		v := d.Divide(r)
		if v.Rows > 2*d.Rows || rows > 1000 && len(v.Folds) < fewestFolds {
			t.Fatalf("seed %d: %d of %d rows in %d folds", seed, v.Rows, rows, len(v.Folds))
		}
		scored := make([]bool, rows)
		for _, f := range v.Folds {
			for _, run := range f.Held.Experiments {
				if Total(f.Training.Within(model.Span{From: run.From + d.Lead, To: run.To}).Experiments) > 0 {
					t.Fatalf("seed %d: run %v is trained on", seed, run)
				}
				if whole := r.Within(run).Experiments; len(whole) != 1 || floats.HasNaN(r.Column(0)[run.From:run.To]) {
					t.Fatalf("seed %d: run %v spans a gap in the input, or two experiments", seed, run)
				}
				for row := run.From + d.Lead; row < run.To; row++ {
					if scored[row] {
						t.Fatalf("seed %d: row %d is scored twice", seed, row)
					}
					scored[row] = true
				}
			}
		}
	}
}
