package linear

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/internal/kerneltest"
	"github.com/gpx/gpx/sdk"
)

func TestLinear(t *testing.T) {
	expr, params := sdk.InProcess(3, Linear), []float64{0.6}
	kerneltest.Check(t, expr, params, func(a, b, p []float64) float64 { return p[0] * floats.Dot(a, b) })
}

func TestConstant(t *testing.T) {
	expr, params := sdk.InProcess(3, Constant), []float64{0.6}
	kerneltest.Check(t, expr, params, func(_, _, p []float64) float64 { return p[0] })
}

func TestPolynomial(t *testing.T) {
	for degree := 1; degree <= 4; degree++ {
		t.Run(fmt.Sprint(degree), func(t *testing.T) {
			expr, params := sdk.InProcess(3, Polynomial), []float64{0.2, 0.7}
			expr.Terms[0].Options = sdk.Options{Degree.Set(degree)}
			kerneltest.Check(t, expr, params, func(a, b, p []float64) float64 {
				return math.Pow(p[1]+p[0]*floats.Dot(a, b), float64(degree))
			})
		})
	}
}

func BenchmarkKernels(b *testing.B) { kerneltest.Benchmark(b, Kernels()...) }
