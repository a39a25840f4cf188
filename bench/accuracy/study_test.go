package accuracy

import (
	"flag"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx"
	"github.com/gpx/gpx/internal/testbin"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

var (
	seeds     = flag.Int("seeds", 0, "seeds in the full studies; 0 runs a quick subset on generated plants")
	firstSeed = flag.Int("first-seed", 0, "the first of the seeds")
)

const startRows = 100 // of a generated test record

// TestGeneratedPlants compares the default fit with a validated ARX model, on a fresh record of each plant.
func TestGeneratedPlants(t *testing.T) {
	engine, err := narx.NewEngine(testbin.Plugins(t))
	if err != nil {
		t.Fatal(err)
	}
	rows, count, req, chosen := 1000, *seeds, narx.Structure{}, plants
	if count == 0 {
		rows, count, req.Budget = 600, 1, 3
		chosen = slices.DeleteFunc(
			slices.Clone(plants), func(p plant) bool { return p.name != "Hammerstein" && p.name != "long delay" },
		)
	}
	for _, p := range chosen {
		t.Run(p.name, func(t *testing.T) {
			ratios, coverages := make([][]float64, len(p.noise)), make([][]float64, len(p.noise))
			for seed := *firstSeed; seed < *firstSeed+count; seed++ {
				engine.Seed = uint64(seed)
				training, test := p.record(rows, sdk.Key(seed).With(0)), p.record(1000, sdk.Key(seed).With(1))
				m, err := engine.Fit(t.Context(), training, req)
				if err != nil {
					t.Fatal(err)
				}
				forecast := simulate(t, engine, m, test)
				for o, baseline := range validatedARX(training, test) {
					s := forecast.Scores(o)
					ratios[o], coverages[o] = append(
						ratios[o], float64(s.RMSE)/baseline,
					), append(
						coverages[o], float64(s.Coverage95),
					)
					t.Logf("seed %d: RMSE %v, ARX %.4g, coverage %v with %v", seed, s.RMSE, baseline, s.Coverage95,
						m.Describe().Facts)
				}
			}
			for o := range ratios {
				ratio, coverage := median(ratios[o]), median(coverages[o])
				fmt.Printf("| %s, output %d | %.2f | %.2f | %.3f |\n",
					p.name, o+1, ratio, slices.Max(ratios[o]), coverage)
				if ratio > 1.05 || !covers(coverage) {
					t.Errorf("output %d: the RMSE is %.3f times that of ARX, and the band covers %.3f",
						o+1, ratio, coverage)
				}
			}
		})
	}
}

func simulate(t *testing.T, engine narx.Engine, m *narx.Model, test narx.Record) *model.Forecast {
	runner, err := engine.Load(t.Context(), m)
	if err != nil {
		t.Fatal(err)
	}
	forecast, err := runner.Run(t.Context(), model.Request{Data: test, Start: model.Start{Init: new(startRows)}})
	if err != nil {
		t.Fatal(err)
	}
	return forecast
}

// validatedARX chooses orders and a delay by a free run over the last 30% of the training rows, refits on
// all of them, and returns each output's RMSE on the test record.
func validatedARX(training, test narx.Record) []float64 {
	all, held := training.Values.Clone(), test.Values.Clone()
	scales := make([]float64, all.Cols)
	for j := range scales {
		mean, sd := stat.MeanStdDev(training.Column(j), nil)
		for _, m := range []linalg.Matrix{all, held} {
			for i := range m.Rows {
				m.Set(i, j, (m.At(i, j)-mean)/sd)
			}
		}
		scales[j] = sd
	}
	cut := all.Rows * 7 / 10
	best, least := sdk.Layout{}, math.Inf(1)
	for _, n := range []int{1, 2, 3, 4, 6, 8, 12, 16, 20} {
		for delay := range 50 {
			layout := sdk.NewLayout(1, training.Outputs(), n, n, delay)
			if loss := stat.GeometricMean(
				errorsOfARX(layout, all.RowRange(0, cut), all.RowRange(cut-startRows, all.Rows)), nil,
			); loss < least {
				best, least = layout, loss
			}
		}
	}
	rmse := errorsOfARX(best, all, held)
	for o := range rmse {
		rmse[o] *= scales[1+o]
	}
	return rmse
}

// errorsOfARX fits by least squares, and returns each output's RMSE in a free run of the test rows.
func errorsOfARX(layout sdk.Layout, training, test linalg.Matrix) []float64 {
	x, y := layout.Build([]linalg.Matrix{training})
	design := linalg.Wrap(x.Rows, x.Cols+1, slices.Repeat([]float64{1}, x.Rows*(x.Cols+1)))
	design.Slice(0, x.Rows, 0, x.Cols).CopyFrom(x)
	var gram, right, weights mat.Dense
	gram.Mul(design.Dense().T(), design.Dense())
	right.Mul(design.Dense().T(), y.Dense().T())
	if weights.Solve(&gram, &right) != nil {
		return slices.Repeat([]float64{math.Inf(1)}, layout.Outputs)
	}
	run, z, rmse := test.Clone(), design.Row(0), make([]float64, layout.Outputs)
	for t := startRows; t < test.Rows; t++ {
		layout.Fill(z, run, t)
		for o := range rmse {
			run.Set(t, 1+o, mat.Dot(weights.ColView(o), mat.NewVecDense(len(z), z)))
			rmse[o] = math.Hypot(rmse[o], (test.At(t, 1+o)-run.At(t, 1+o))/math.Sqrt(float64(test.Rows-startRows)))
		}
	}
	return rmse
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
