// Package simulators_test holds what is asked of every shipped simulator, with kernels in process.
package simulators_test

import (
	"math"
	"slices"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gpx/gpx/plugins/kernels/linear"
	"github.com/gpx/gpx/plugins/kernels/radial"
	"github.com/gpx/gpx/plugins/simulators/cimc"
	"github.com/gpx/gpx/plugins/simulators/moments"
	"github.com/gpx/gpx/plugins/simulators/naive"
	"github.com/gpx/gpx/plugins/simulators/pathwise"
	"github.com/gpx/gpx/plugins/simulators/tcmc"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

var (
	samplers = []sdk.Simulator{tcmc.PIMC(), tcmc.TCMC(), tcmc.FCMC(), cimc.Simulator{}, pathwise.Simulator{}}
	all      = slices.Concat(samplers, []sdk.Simulator{naive.CIN(), naive.FCN(), moments.Simulator{}})
)

func forEach(t *testing.T, simulators []sdk.Simulator, test func(*testing.T, sdk.Simulator)) {
	for _, s := range simulators {
		t.Run(s.Describe().Name, func(t *testing.T) { test(t, s) })
	}
}

// newRequest returns one run of a random model with the kernel linear + matern52.
// Its parameters are the slope variance, the Matérn variance and the lengthscales.
func newRequest(layout sdk.Layout, inducing, steps, count int) sdk.SimulateRequest {
	random, dim := sdk.Key(7).Rand(), layout.Dim()
	normals := func(rows, cols int, sd float64) linalg.Matrix {
		m := linalg.New(rows, cols)
		for i := range m.Data {
			m.Data[i] = sd * random.NormFloat64()
		}
		return m
	}
	req := sdk.SimulateRequest{
		Job: sdk.Job{Seed: 3, Workers: 1}, Kernel: sdk.InProcess(dim, linear.Linear, radial.Matern52), Layout: layout,
		Segments: []linalg.Matrix{normals(layout.MaxLag()+steps, layout.Inputs+layout.Outputs, 1)},
		Runs:     []sdk.Run{{Start: layout.MaxLag(), Steps: steps}}, Count: count,
	}
	for output := range layout.Outputs {
		root := normals(inducing, inducing, 0.1/math.Sqrt(float64(inducing)))
		for i := range inducing {
			clear(root.Row(i)[i:])
		}
		root.AddDiagonal(0.4)
		lengthscales := slices.Repeat([]float64{1.2 + float64(output)}, dim)
		req.Posteriors = append(req.Posteriors, sdk.Posterior{
			Params:   append([]float64{0.02 / float64(dim), 0.5}, lengthscales...),
			Jitter:   1e-6,
			Noise:    0.01,
			Inducing: normals(inducing, dim, 1),
			Mean:     normals(1, inducing, 0.7).Data,
			Root:     root,
		})
	}
	return req
}

type result struct {
	sdk.SimulateResponse
	values []linalg.Matrix // for each output, trajectories (or the two moments) × reported steps
}

// simulate fails the test unless each value comes exactly once.
func simulate(t *testing.T, s sdk.Simulator, req sdk.SimulateRequest) result {
	t.Helper()
	rows := req.Count
	if s.Describe().Has(sdk.Moments) {
		req.First, req.Count, rows = 0, 1, 2
	}
	var (
		r   result
		mu  sync.Mutex
		err error
	)
	for range req.Layout.Outputs {
		unset := slices.Repeat([]float64{math.NaN()}, rows*req.Reported())
		r.values = append(r.values, linalg.Wrap(rows, req.Reported(), unset))
	}
	r.SimulateResponse, err = s.Simulate(t.Context(), req, func(b sdk.Block) error {
		mu.Lock()
		defer mu.Unlock()
		for i := range b.Values.Rows {
			to := r.values[b.Output].Row(b.Trajectory - req.First + i)[b.Position:][:b.Values.Cols]
			if slices.ContainsFunc(to, func(v float64) bool { return !math.IsNaN(v) }) {
				t.Errorf("trajectory %d came twice near step %d", b.Trajectory+i, b.Position)
			}
			copy(to, b.Values.Row(i))
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	for output, m := range r.values {
		if floats.HasNaN(m.Data) {
			t.Fatalf("output %d has a missing value or NaN", output)
		}
	}
	return r
}

func denseKernel(p sdk.Posterior, x, z linalg.Matrix) *mat.Dense {
	k := mat.NewDense(x.Rows, z.Rows, nil)
	k.Apply(func(i, j int, _ float64) float64 {
		r := math.Sqrt(5) * floats.Distance(x.Row(i), z.Row(j), 2) / p.Params[2]
		return p.Params[0]*floats.Dot(x.Row(i), z.Row(j)) + p.Params[1]*(1+r+r*r/3)*math.Exp(-r)
	}, k)
	return k
}

// denseMoments returns the posterior at the rows of x: its mean Aᵀμ, and its covariance in two parts,
// AᵀSA and K − AᵀA.
func denseMoments(t *testing.T, p sdk.Posterior, x linalg.Matrix) (mean []float64, inducing, residual *mat.Dense) {
	t.Helper()
	m, prior := p.Inducing.Rows, denseKernel(p, p.Inducing, p.Inducing)
	for i := range m {
		prior.Set(i, i, prior.At(i, i)+p.Jitter)
	}
	var chol mat.Cholesky
	if !chol.Factorize(mat.NewSymDense(m, prior.RawMatrix().Data)) {
		t.Fatal("the prior is not positive definite")
	}
	var (
		l            mat.TriDense
		a, explained mat.Dense
	)
	chol.LTo(&l)
	if err := a.Solve(&l, denseKernel(p, p.Inducing, x)); err != nil {
		t.Fatal(err)
	}
	mean = make([]float64, x.Rows)
	mat.NewVecDense(x.Rows, mean).MulVec(a.T(), mat.NewVecDense(m, p.Mean))
	inducing, residual = new(mat.Dense), denseKernel(p, x, x)
	inducing.Product(a.T(), p.Root.Dense(), p.Root.Dense().T(), &a)
	explained.Mul(a.T(), &a)
	residual.Sub(residual, &explained)
	return mean, inducing, residual
}
