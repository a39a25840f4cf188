package tally

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

func TestEachValueLiesBetweenItsBinsEdges(t *testing.T) {
	random := sdk.Key(1).Rand()
	values := []int64{0, 1, 127, 128, Core - 1, Core, Farthest}
	for range 10_000 {
		values = append(values, random.Int64N(Farthest)>>random.IntN(31))
	}
	for _, magnitude := range values {
		for _, q := range []int64{magnitude, -magnitude} {
			bin := Bin(q)
			from, to := Edge(bin), Edge(bin+1)
			if bin < 0 || bin >= Bins || float64(q) < from || float64(q) > to || to-from > float64(magnitude+Core)/32 {
				t.Fatalf("%d is in bin %d, from %g to %g", q, bin, from, to)
			}
		}
	}
}

// The sum of these squares is past 2⁶⁴.
func TestMomentsAtTheEndsOfTheRange(t *testing.T) {
	values := make([]float64, 1000)
	for i := range values {
		values[i] = float64(Farthest - i*i*i*4)
	}
	count, mean, variance := Moments(histogramOf(values, make([]bool, len(values)), 0, 1, new([Bins]uint32)))
	wantMean, wantVariance := stat.MeanVariance(values, nil)
	if count != len(values) || mean != wantMean || math.Abs(variance/wantVariance-1) > 1e-12 {
		t.Errorf("got %d, %g and %g; want %g and %g", count, mean, variance, wantMean, wantVariance)
	}
}

// The disturbance is a random walk that starts anew in the second run, so every observation is Gaussian.
func TestCrossingsFollowTheObservationsDistribution(t *testing.T) {
	const count, positions = 40_000, 5
	all := func(v float64) []float64 { return []float64{v, v, v, v, v} }
	req := sdk.TallyRequest{
		SimulateRequest: sdk.SimulateRequest{
			Job: sdk.Job{Seed: 4, Workers: 2}, Count: count, Runs: []sdk.Run{{Steps: 3}, {Start: 1, Steps: 4, Skip: 2}},
		},
		Census: sdk.Census{
			Centre: linalg.New(1, positions), Reach: linalg.Wrap(1, positions, all(9)),
			Limits: []sdk.Limit{{Threshold: 4, Above: true}},
			Observations: []sdk.Observation{{
				Offset: all(1), Gain: all(2), Noise: all(0.5), Doubt: all(0.7),
				Disturbance: sdk.DrivenSystem{
					Transition: linalg.Identity(1), Drive: linalg.Wrap(1, 1, []float64{0.4}),
					Starts: linalg.Wrap(2, 1, []float64{0.1, 0.6}), Readout: []float64{3},
				},
			}},
		},
	}
	got, err := Count(t.Context(), req, func(_, count int, visit func(int, linalg.Matrix) error) error {
		for position := range positions {
			values := linalg.New(1, count)
			for i := range values.Data {
				values.Data[i] = 0.5
			}
			if err := visit(position, values); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	for position, walked := range []float64{0.01, 0.17, 0.33, 0.36, 0.52} {
		want := distuv.Normal{Mu: 2, Sigma: math.Sqrt(0.25 + 0.49 + 9*walked)}.Survival(4)
		if share := float64(
			got.Crossings[0].PerStep[position],
		) / count; math.Abs(
			share-want,
		) > 4*math.Sqrt(
			want/count,
		) {
			t.Errorf("at position %d, %g are beyond the limit, want %g", position, share, want)
		}
	}
}
