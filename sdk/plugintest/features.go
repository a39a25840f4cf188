package plugintest

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// features requires the mean of Σ φ(a)·φ(b) over many draws to lie within five standard errors of k(a, b).
func (b *bound) features() error {
	const draws, points = 200, 5
	x := Points(5, points, b.Expr.Dim)
	products, phi := linalg.New(points*points, draws), make([][]float64, points)
	for draw := range draws {
		bases, err := b.Features(128, sdk.Key(draw))
		if err != nil {
			return err
		}
		for i := range phi {
			phi[i] = featuresAt(phi[i][:0], bases, x.Row(i))
		}
		for pair := range products.Rows {
			products.Set(pair, draw, floats.Dot(phi[pair/points], phi[pair%points]))
		}
	}
	k, err := b.block(x, x)
	if err != nil {
		return err
	}
	largest := floats.Max(k.Data)
	for pair, want := range k.Data {
		mean, deviation := stat.MeanStdDev(products.Row(pair), nil)
		standardError := deviation / math.Sqrt(draws)
		// Features too noisy to be told from wrong ones fail as well.
		if !(math.Abs(mean-want) <= 5*standardError+1e-12*largest) || standardError > 0.05*largest {
			return fmt.Errorf("the features give a covariance of %.5g ± %.2g, and the kernel %.5g",
				mean, standardError, want)
		}
	}
	return nil
}

// featuresAt appends the value at x of every feature.
func featuresAt(values []float64, bases []sdk.Basis, x []float64) []float64 {
	for _, b := range bases {
		form := func(row int) float64 { return floats.Dot(b.Slopes.Row(row), x) + b.Offsets[row] }
		for i, value := range b.Amplitudes {
			if b.Degree == 0 {
				value *= math.Cos(form(i))
			}
			for k := range b.Degree {
				value *= form(k*len(b.Amplitudes) + i)
			}
			values = append(values, value)
		}
	}
	return values
}
