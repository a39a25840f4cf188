package simulators_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/plugins/kernels/linear"
	"github.com/gpx/gpx/plugins/kernels/periodic"
	"github.com/gpx/gpx/plugins/kernels/radial"
	"github.com/gpx/gpx/plugins/simulators/cimc"
	"github.com/gpx/gpx/plugins/simulators/moments"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/plugintest"
)

// withKernel gives a request one kernel, at parameters that differ between the outputs.
func withKernel(req sdk.SimulateRequest, k sdk.Kernel) sdk.SimulateRequest {
	req.Kernel = sdk.InProcess(req.Layout.Dim(), k)
	for o := range req.Posteriors {
		p := &req.Posteriors[o]
		p.Params, p.Jitter = nil, 1e-3
		for i, h := range req.Kernel.Hypers() {
			p.Params = append(p.Params, h.Nearest(h.Value*(0.6+0.1*float64(i+2*o))))
		}
	}
	return req
}

// girard returns, by the paper's formulas, the mean and the variance of a posterior with the kernel rbf at
// x ~ N(u, sigma), and its covariance with x.
func girard(t *testing.T, p sdk.Posterior, u *mat.VecDense, sigma *mat.Dense) (float64, float64, *mat.VecDense) {
	dim, m, scale := u.Len(), p.Inducing.Rows, p.Params[0]
	inverse := func(a mat.Matrix) *mat.Dense {
		var b mat.Dense
		if err := b.Inverse(a); err != nil {
			t.Fatal(err)
		}
		return &b
	}
	// bump returns N(a − b; 0, share·Λ + s) over the peak of N(0, share·Λ), and that covariance's inverse times a − b.
	bump := func(a, b mat.Vector, share float64, s *mat.Dense) (float64, *mat.VecDense) {
		sum, volume := mat.DenseCopyOf(s), 1.0
		for d, l := range p.Params[1:] {
			sum.Set(d, d, sum.At(d, d)+share*l*l)
			volume *= share * l * l
		}
		var apart, pull mat.VecDense
		apart.SubVec(a, b)
		pull.MulVec(inverse(sum), &apart)
		return math.Sqrt(volume/mat.Det(sum)) * math.Exp(-mat.Dot(&apart, &pull)/2), &pull
	}
	z, certain := p.Inducing.Dense(), mat.NewDense(dim, dim, nil)
	prior, second := mat.NewSymDense(m, nil), mat.NewDense(m, m, nil)
	for i := range m {
		for j := range m {
			var middle mat.VecDense
			middle.AddVec(z.RowView(i), z.RowView(j))
			middle.ScaleVec(0.5, &middle)
			k, _ := bump(z.RowView(i), z.RowView(j), 1, certain)
			near, _ := bump(&middle, u, 0.5, sigma)
			prior.SetSym(i, j, scale*k)
			second.Set(i, j, scale*scale*math.Sqrt(k)*near)
		}
	}
	for i := range m {
		prior.SetSym(i, i, prior.At(i, i)+p.Jitter)
	}
	var (
		chol                  mat.Cholesky
		l                     mat.TriDense
		beta, cross           mat.VecDense
		spread, shrink, total mat.Dense
		mean                  float64
	)
	chol.Factorize(prior)
	chol.LTo(&l)
	beta.MulVec(inverse(&l).T(), mat.NewVecDense(m, p.Mean))
	slope := mat.NewVecDense(dim, nil)
	for i := range m {
		k, pull := bump(z.RowView(i), u, 1, sigma)
		mean += beta.AtVec(i) * scale * k
		slope.AddScaledVec(slope, beta.AtVec(i)*scale*k, pull)
	}
	cross.MulVec(sigma, slope)
	spread.Product(inverse(&l).T(), p.Root.Dense(), p.Root.Dense().T(), inverse(&l))
	shrink.Sub(inverse(prior), &spread)
	total.Mul(&shrink, second)
	return mean, scale - mat.Trace(&total) + mat.Inner(&beta, second, &beta) - mean*mean, &cross
}

func TestMomentsMatchTheClosedFormOfRBF(t *testing.T) {
	const lags, steps = 3, 25
	req := withKernel(newRequest(sdk.NewLayout(1, 1, lags, 1, 0), 12, steps, 1), radial.RBF)
	req.WantCovariance = true
	got := simulate(t, moments.Simulator{}, req)
	u, sigma := mat.NewVecDense(1+lags, nil), mat.NewDense(1+lags, 1+lags, nil) // the input, then the lags
	req.Layout.Fill(u.RawVector().Data, req.Segments[0], lags)
	for step := range steps {
		u.SetVec(0, req.Segments[0].At(lags+step, 0))
		mean, variance, cross := girard(t, req.Posteriors[0], u, sigma)
		have, want := []float64{got.values[0].At(0, step), got.values[0].At(1, step)}, []float64{mean, variance}
		for lag := 1; lag <= min(lags, step); lag++ {
			have, want = append(have, got.Covariances[0].At(step, step-lag)), append(want, cross.AtVec(lag))
		}
		if err := plugintest.Near("the mean, the variance and the covariances", have, want, 1e-8); err != nil {
			t.Fatalf("step %d: %v", step, err)
		}
		next := mat.NewDense(1+lags, 1+lags, nil)
		for i := lags; i > 1; i-- {
			u.SetVec(i, u.AtVec(i-1))
			next.Set(1, i, cross.AtVec(i-1))
			next.Set(i, 1, cross.AtVec(i-1))
			for j := 2; j <= lags; j++ {
				next.Set(i, j, sigma.At(i-1, j-1))
			}
		}
		u.SetVec(1, mean)
		next.Set(1, 1, variance)
		sigma = next
	}
}

// The second step of cimc reads an exactly Gaussian point, so its moments are those to match.
func TestMomentsMatchMonteCarloOneStepAheadWithEveryKernel(t *testing.T) {
	const count = 100_000
	for _, c := range slices.Concat(radial.Kernels(), linear.Kernels(), periodic.Kernels()) {
		t.Run(c.Describe().Name, func(t *testing.T) {
			req := withKernel(newRequest(sdk.NewLayout(1, 2, 1, 1, 0), 6, 2, count), c.(sdk.Kernel))
			req.WantCovariance = true
			got, samples := simulate(t, moments.Simulator{}, req), simulate(t, cimc.Simulator{}, req)
			for o, own := range got.values {
				steps, products := samples.values[o].Transposed(), linalg.New(2, count)
				for i, y := range steps.Row(1) {
					products.Set(0, i, (y-own.At(0, 1))*(y-own.At(0, 1)))
					products.Set(1, i, (y-own.At(0, 1))*(steps.At(0, i)-own.At(0, 0)))
				}
				values := []float64{own.At(0, 1), own.At(1, 1), got.Covariances[o].At(1, 0)}
				for i, draws := range [][]float64{steps.Row(1), products.Row(0), products.Row(1)} {
					want, sd := stat.MeanStdDev(draws, nil)
					if margin := 4.5 * sd / math.Sqrt(count); math.Abs(values[i]-want) > margin {
						t.Errorf("output %d: moment %d is %.5f, want %.5f ± %.5f", o, i, values[i], want, margin)
					}
				}
			}
		})
	}
}

// Over eight uncertain lags the rule is scattered points. The closed form says how good they are.
func TestQuadratureFollowsTheClosedFormOverManyLags(t *testing.T) {
	req := withKernel(newRequest(sdk.NewLayout(1, 2, 4, 1, 0), 12, 20, 1), radial.RBF)
	want := simulate(t, moments.Simulator{}, req)
	req.Kernel.Terms[0].Info.Offers = nil
	for o, got := range simulate(t, moments.Simulator{}, req).values {
		if err := plugintest.Near("the moments", got.Data, want.values[o].Data, 0.01); err != nil {
			t.Error(err)
		}
		if slices.Equal(got.Data, want.values[o].Data) {
			t.Error("the closed form was not used")
		}
	}
}

// A small doubt about the linear part acts to first order, and lasts through the run as it does in a trajectory.
func TestMomentsCarryTheDoubtAboutAWiring(t *testing.T) {
	req := newRequest(sdk.NewLayout(1, 1, 0, 1, 0), 4, 8, 20_000)
	req.WantCovariance, req.Posteriors[0].Params = true, []float64{1e-6, 1e-4, 1}
	req.States, req.Wiring = linalg.FromRows([][]float64{{2}}), &sdk.Wiring{
		M: linalg.FromRows([][]float64{{0.8, 0.5, 0.1}, {1, 0.2, 0}}), P: linalg.FromRows([][]float64{{1, 0.3, 0}}),
		B: linalg.FromRows([][]float64{{1}, {0.5}}), Gain: linalg.New(1, 1), Noise: []float64{0.01},
		Spread:  linalg.FromRows([][]float64{{0.004, 0, 0, 0, 0.01, 0}, {0, 0.01, 0.005, 0.003, 0, 0}}),
		Visited: linalg.FromRows([][]float64{{-1}, {1}}),
	}
	for range 2 { // with its curve, and without
		got := simulate(t, moments.Simulator{}, req)
		checkSamples(t, simulate(t, cimc.Simulator{}, req).values[0], got.values[0].Row(0), got.Covariances[0].Dense())
		req.Posteriors, req.Wiring.P, req.Wiring.B = nil, linalg.New(0, 3), linalg.New(2, 0)
	}
}
