package bench

import (
	"math"
	"runtime"
	"testing"

	"github.com/gpx/gpx/internal/testbin"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// vfeGradient returns a function that computes one objective with its whole gradient, inducing inputs
// included. It is a whole call to the plugin, so it includes sending the rows and the posterior.
func vfeGradient(b *testing.B, rows int) func() {
	const dim = 2 * lags
	session, expr := testbin.Plugins(b), sdk.KernelExpr{Dim: dim, Products: [][]int{{0}, {1}}}
	for _, name := range []string{"linear", "matern52"} {
		term, err := session.Term(b.Context(), name, dim)
		if err != nil {
			b.Fatal(err)
		}
		expr.Terms = append(expr.Terms, term)
	}
	vfe, err := session.Connect(b.Context(), sdk.KindApproximation, "vfe")
	if err != nil {
		b.Fatal(err)
	}
	layout, rng := sdk.NewLayout(1, 1, lags, lags, 1), sdk.Key(0).Rand()
	record := linalg.New(rows+layout.MaxLag(), 2)
	for i := range record.Data {
		record.Data[i] = rng.NormFloat64()
	}
	z, _ := layout.Build([]linalg.Matrix{record.RowRange(0, inducing+layout.MaxLag())})
	req := sdk.FitRequest{
		Job: sdk.Job{Workers: runtime.NumCPU()}, Kernel: expr, Layout: layout, Segments: []linalg.Matrix{record},
		Params: expr.Hypers(), Jitter: 1e-6, Start: []sdk.Posterior{{Noise: 0.1, Inducing: z}}, Hold: true, WantGradient: true,
	}
	return func() {
		response, err := vfe.Fit(b.Context(), req)
		if err != nil {
			b.Fatal(err)
		}
		if g := response.Outputs[0].Gradient.Inducing; g.Rows != inducing || math.IsNaN(g.At(0, 0)) {
			b.Fatal("no gradient for the inducing inputs")
		}
	}
}
