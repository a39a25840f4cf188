package cuda

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/gp"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
)

// The exponent of |t| and the first bits of its mantissa number its piece, from 2⁻⁶⁴ to 2⁶⁴. On each piece f is a
// quintic in a variable from −½ to ½.
const (
	leastExponent = -64
	octaves       = 128
	order         = 6

	fewestBits, mostBits = 5, 9
	// Errors are shares of the kernel's size. Pieces shrink until they are fine, which at a kink they never are.
	fine, tolerable = 1e-11, 1e-5
)

// profile is a term of a kernel in the form f(t), with t = Σ metric·(x − z)² if it is radial, and else Σ metric·x·z.
// It is found from the term's values alone, so a plugin need declare nothing.
type profile struct {
	radial bool
	metric []float64 // by regressor; 0 for those that the term does not read
	bits   int
	pieces linalg.Matrix // pieces × order, first for t > 0 and then for any t < 0; no rows where f(t) = t
}

// probe asks one term for its values.
type probe struct {
	*kernel.Evaluator
	sdk.Term
	size float64 // the greatest of its values at distances of about a lengthscale
}

// newProfile refuses a term of any other form.
func newProfile(ctx context.Context, expr sdk.KernelExpr, term int, params sdk.Params) (profile, error) {
	k := probe{Term: expr.Terms[term]}
	alone := sdk.KernelExpr{Dim: expr.Dim, Terms: []sdk.Term{k.Term}, Products: [][]int{{0}}}
	var err error
	if k.Evaluator, err = kernel.OpenBound(ctx, alone, params.Values); err != nil {
		return profile{}, err
	}
	defer k.Close()
	p := profile{metric: make([]float64, expr.Dim)}
	if err := k.measure(p.metric, params); err != nil {
		return p, err
	}
	x, z := trialPoints(p.metric)
	want, err := gp.Gram(k.Evaluator, x, z)
	if err != nil {
		return p, err
	}
	k.size = math.Max(math.Abs(want.At(0, 0)), math.Abs(want.At(1, 1)))
	if k.Info.Has(sdk.Bilinear) && p.gives(want, x, z, k.size) {
		return p, nil
	}
	for _, p.radial = range []bool{true, false} {
		if fits, err := k.tabulate(&p); err != nil || fits && p.gives(want, x, z, k.size) {
			return p, err
		}
	}
	return p, fmt.Errorf("it cannot run the kernel %q, which is no smooth function of a distance or of a dot product; "+
		"choose a simulator that runs on the CPU", k.Info.Name)
}

// measure sets the metric: a bilinear term's values at the unit vectors, or else the inverse squares of any
// lengthscales.
func (k probe) measure(metric []float64, params sdk.Params) error {
	if k.Info.Has(sdk.Bilinear) {
		units, err := k.Evaluate(kernel.Query{X: linalg.Identity(len(metric)), Diagonal: true})
		copy(metric, units.Diagonal)
		return err
	}
	lengthscales := []float64{1}
	isLengthscale := func(p sdk.Parameter) bool { return p.Role == sdk.RoleLengthscale }
	if i := slices.IndexFunc(params.Declared, isLengthscale); i >= 0 {
		lengthscales = params.Vector(params.Declared[i].Name)
	}
	for d, column := range k.Columns {
		metric[column] = math.Pow(lengthscales[d%len(lengthscales)], -2)
	}
	return nil
}

// trialPoints returns the origin, and points from a hundredth of a lengthscale to several away from it.
func trialPoints(metric []float64) (x, z linalg.Matrix) {
	const count = 24
	points, random := linalg.New(2*count, len(metric)), sdk.Key(1).Rand()
	for i := range points.Rows {
		length := 4 * math.Pow(400, -float64(i%count)/count) / math.Sqrt(float64(len(metric)))
		for d, weight := range metric {
			if i%count > 0 && weight > 0 {
				points.Set(i, d, length*random.NormFloat64()/math.Sqrt(weight))
			}
		}
	}
	x, z = points.RowRange(0, count), points.RowRange(count, 2*count)
	copy(z.Row(1), x.Row(1))
	return x, z
}

// gives reports whether the profile reproduces a block.
func (p profile) gives(want, x, z linalg.Matrix, size float64) bool {
	for i := range x.Rows {
		for j := range z.Rows {
			var t float64
			for d, weight := range p.metric {
				if a, b := x.At(i, d), z.At(j, d); p.radial {
					t += weight * (a - b) * (a - b)
				} else {
					t += weight * a * b
				}
			}
			if !(math.Abs(p.at(t)-want.At(i, j)) <= tolerable*size) {
				return false
			}
		}
	}
	return true
}

// at returns f(t), as the device does.
func (p profile) at(t float64) float64 {
	if p.pieces.Rows == 0 {
		return t
	}
	fraction, exponent := math.Frexp(max(math.Abs(t), math.Ldexp(1, leastExponent)))
	within, u := math.Modf(math.Ldexp(2*fraction-1, p.bits))
	piece := min((exponent-1-leastExponent)<<p.bits+int(within), octaves<<p.bits-1)
	if t < 0 {
		piece += octaves << p.bits
	}
	return quintic(p.pieces.Row(piece), u-0.5)
}

func quintic(coefficients []float64, u float64) (sum float64) {
	for _, c := range slices.Backward(coefficients) {
		sum = sum*u + c
	}
	return sum
}

// tabulate sets the profile's pieces, and reports whether they follow the term along one axis.
func (k probe) tabulate(p *profile) (fits bool, err error) {
	nodes, powers := make([]float64, order), mat.NewDense(order, order, nil)
	for i := range nodes {
		nodes[i] = math.Cos(math.Pi*(float64(i)+0.5)/order) / 2
		for power := range order {
			powers.Set(i, power, math.Pow(nodes[i], float64(power)))
		}
	}
	checks := []float64{-0.5, 0} // where the error of an interpolant at Chebyshev's nodes peaks
	for p.bits = fewestBits; ; p.bits += 2 {
		values, err := k.along(*p, slices.Concat(nodes, checks))
		if err != nil {
			return false, ignoreOverflow(err)
		}
		var coefficients mat.Dense
		if err := coefficients.Solve(powers, values.Slice(0, values.Rows, 0, order).Dense().T()); err != nil {
			return false, err
		}
		p.pieces = linalg.Wrap(order, values.Rows, coefficients.RawMatrix().Data).Transposed()
		var worst float64
		for piece := range values.Rows {
			for i, want := range values.Row(piece)[order:] {
				missed := math.Abs(quintic(p.pieces.Row(piece), checks[i]) - want)
				worst = max(worst, missed/max(math.Abs(want), k.size, math.SmallestNonzeroFloat64))
			}
		}
		if worst <= fine || p.bits == mostBits {
			return worst <= tolerable, nil
		}
	}
}

// along returns the term's values at some places in each piece: pieces × places.
func (k probe) along(p profile, places []float64) (linalg.Matrix, error) {
	axis, pieces := k.Columns[0], octaves<<p.bits
	other, signs := linalg.New(1, len(p.metric)), 1
	if !p.radial {
		other.Data[axis], signs = 1, 2
	}
	values := linalg.New(signs*pieces, len(places))
	x := linalg.New(len(places)<<p.bits, len(p.metric)) // an octave
	for first := 0; first < values.Rows; first += 1 << p.bits {
		for i := range x.Rows {
			within := float64(i/len(places)) + 0.5 + places[i%len(places)]
			t := math.Ldexp(1+math.Ldexp(within, -p.bits), first%pieces>>p.bits+leastExponent) / p.metric[axis]
			if p.radial {
				t = math.Sqrt(t)
			} else if first >= pieces {
				t = -t
			}
			x.Set(i, axis, t)
		}
		block, err := k.Block(other, x)
		if err != nil {
			return values, err
		}
		copy(values.Data[first*len(places):], block.Data)
	}
	return values, nil
}

// ignoreOverflow takes values that are not finite for a sign of the wrong form.
func ignoreOverflow(err error) error {
	if errors.Is(err, kernel.ErrNotFinite) {
		return nil
	}
	return err
}

// forms returns the rows that give t, but for a radial term's Σ metric·x², from [x; 1].
func (p profile) forms(inducing linalg.Matrix) linalg.Matrix {
	forms := linalg.New(inducing.Rows, inducing.Cols+1)
	for j := range forms.Rows {
		form := forms.Row(j)
		for d, z := range inducing.Row(j) {
			form[d] = p.metric[d] * z
			if p.radial {
				form[inducing.Cols] += form[d] * z
				form[d] *= -2
			}
		}
	}
	return forms
}
