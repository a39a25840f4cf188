package auto

import (
	"math"
	"testing"

	"github.com/gpx/gpx/host/narx"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

func TestNoFoldTrainsOnTheRowsThatItScores(t *testing.T) {
	for seed := range 200 {
		random := sdk.Key(seed).Rand()
		rows := 1 + random.IntN(9000)
		join := random.IntN(rows)
		r := narx.Record{Signals: make([]narx.Signal, 1), Values: linalg.New(rows, 1), Experiments: []narx.Span{{To: join}, {From: join, To: rows}}}
		for range random.IntN(20) {
			r.Values.Set(random.IntN(rows), 0, math.NaN())
		}
		d := division{lead: random.IntN(40), rows: 4000, scored: 500, scattered: seed%3 == 0}
		v := d.divide(r)
		if v.rows > 2*d.rows || rows > 1000 && len(v.folds) < fewestFolds {
			t.Fatalf("seed %d: %d of %d rows in %d folds", seed, v.rows, rows, len(v.folds))
		}
		scored := make([]bool, rows)
		for _, f := range v.folds {
			for _, run := range f.runs.Experiments {
				if total(f.training.Within(narx.Span{From: run.From + d.lead, To: run.To}).Experiments) > 0 {
					t.Fatalf("seed %d: run %v is trained on", seed, run)
				}
				if whole := r.Within(run).Segments(); len(whole) != 1 || whole[0] != run {
					t.Fatalf("seed %d: run %v spans a gap or two experiments", seed, run)
				}
				for row := run.From + d.lead; row < run.To; row++ {
					if scored[row] {
						t.Fatalf("seed %d: row %d is scored twice", seed, row)
					}
					scored[row] = true
				}
			}
		}
	}
}
