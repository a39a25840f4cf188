package radial

import (
	"context"
	"math"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernelkit"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// squaredExponential adds to that kernel its moments at a Gaussian point (Girard, Rasmussen, Quiñonero-Candela and
// Murray-Smith, 2003). As a function of ε, each value of a block is exp(c − bᵀε − εᵀAε/2), whose expectation is
//
//	exp(c + bᵀ(I + A)⁻¹b/2) / √det(I + A).
//
// A product of two values has that form too, with the sums of their c, b and A.
type squaredExponential struct{ kernelkit.Radial }

func (k squaredExponential) Describe() sdk.Info {
	info := k.Radial.Describe()
	info.Offers = append(info.Offers, sdk.Expects)
	return info
}

// Expect implements [sdk.Expecter].
func (squaredExponential) Expect(_ context.Context, req sdk.ExpectRequest) (e sdk.Expectations, err error) {
	first, second := exponentsOf(req.First), exponentsOf(req.Second)
	own, err := newTilt(first.a)
	if err != nil {
		return e, err
	}
	other, err := newTilt(second.a)
	if err != nil {
		return e, err
	}
	both, err := newTilt(first.a, second.a)
	if err != nil {
		return e, err
	}
	gains, slopes := own.gains(first.b)
	otherGains, _ := other.gains(second.b)
	e = sdk.Expectations{Diagonal: req.First.Params[0], Mean: make([]float64, len(gains))}
	linalg.Trsm(linalg.Right, linalg.NoTrans, own.root, slopes) // (I + A)⁻¹b
	for i, gain := range gains {
		e.Mean[i] = math.Exp(first.c[i] + gain)
		vec.Scale(slopes.Row(i), -e.Mean[i], slopes.Row(i))
	}
	e.Cross, e.Covariance = slopes.Transposed(), linalg.New(len(gains), len(otherGains))

	left, u := both.gains(first.b)
	right, v := both.gains(second.b)
	linalg.Gemm(linalg.NoTrans, linalg.Trans, 1, u, v, 0, e.Covariance)
	for i := range gains {
		row := e.Covariance.Row(i)
		for j, dot := range row {
			// E kᵢkⱼ = E kᵢ·E kⱼ·exp(excess). This form of their difference neither cancels nor overflows.
			apart := gains[i] + otherGains[j]
			excess := left[i] + right[j] + dot + both.logRoot - apart
			larger := math.Exp(first.c[i] + second.c[j] + apart + max(excess, 0))
			row[j] = math.Copysign(larger*math.Expm1(-math.Abs(excess)), excess)
		}
	}
	return e, nil
}

// exponents holds c and a row of b for each value of a block, and the lower triangle of their common A.
type exponents struct {
	a, b linalg.Matrix
	c    []float64
}

func exponentsOf(block sdk.UncertainBlock) exponents {
	variance, lengthscales := block.Params[0], block.Params[1:]
	root, offsets := block.Root.Clone(), block.Z.Clone()
	for d, l := range lengthscales {
		for i := range root.Rows {
			root.Row(i)[d] /= l
		}
		for i := range offsets.Rows {
			offsets.Set(i, d, (block.Mean[d]-offsets.At(i, d))/l)
		}
	}
	e := exponents{a: linalg.New(root.Rows, root.Rows), b: linalg.New(offsets.Rows, root.Rows)}
	linalg.Syrk(linalg.NoTrans, 1, root, 0, e.a)
	linalg.Gemm(linalg.NoTrans, linalg.Trans, 1, offsets, root, 0, e.b)
	for i := range offsets.Rows {
		e.c = append(e.c, math.Log(variance)-vec.Dot(offsets.Row(i), offsets.Row(i))/2)
	}
	return e
}

// tilt is the factor L of I + A, with log det L.
type tilt struct {
	root    linalg.Matrix
	logRoot float64
}

// newTilt takes A as a sum.
func newTilt(parts ...linalg.Matrix) (tilt, error) {
	t := tilt{root: linalg.Identity(parts[0].Rows)}
	for _, a := range parts {
		vec.Add(t.root.Data, t.root.Data, a.Data)
	}
	err := linalg.Cholesky(t.root)
	for i := range t.root.Rows {
		t.logRoot += math.Log(t.root.At(i, i))
	}
	return t, err
}

// gains returns log E exp(−bᵀε − εᵀAε/2) and L⁻¹b for each row of b.
func (t tilt) gains(b linalg.Matrix) (gains []float64, white linalg.Matrix) {
	white = b.Clone()
	linalg.Trsm(linalg.Right, linalg.Trans, t.root, white)
	for i := range white.Rows {
		gains = append(gains, vec.Dot(white.Row(i), white.Row(i))/2-t.logRoot)
	}
	return gains, white
}
