package export

import (
	"context"
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/gp"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

const (
	// mostInducing keeps a file within about 25 MB, since the variance takes the square of that many numbers.
	mostInducing = 1000
	// meanTolerance is the share of an output's standard deviation by which the tables may move one step.
	meanTolerance = 1e-5
)

// process is a Gaussian process of the regressors z. With k the sum of the products at the inducing inputs, and
// a = Inverse·k, its variance is k(z, z) − |a|² + |Rootᵀa|². Its mean is k·Weights, in which Slopes·z stands for the
// products that are linear.
type process struct {
	Products        []product
	Inducing        int
	Weights, Slopes []float64
	Inverse, Root   triangle
}

// triangle holds the rows of a lower triangular matrix, each up to the diagonal.
type triangle []float64

func triangleOf(m linalg.Matrix) (t triangle) {
	for i := range m.Rows {
		t = append(t, m.Row(i)[:i+1]...)
	}
	return t
}

// newProcess refuses one whose mean the tables do not give, to a share of the output's spread.
func newProcess(ctx context.Context, expr sdk.KernelExpr, p sdk.Posterior, spread float64) (process, error) {
	if p.Inducing.Rows > mostInducing {
		return process{}, fmt.Errorf("it has %d inducing inputs, and the limit is %d; fit it with a smaller --inducing",
			p.Inducing.Rows, mostInducing)
	}
	k, err := kernel.OpenBound(ctx, expr, p.Params)
	if err != nil {
		return process{}, err
	}
	defer k.Close()
	whitener, err := gp.NewWhitener(k, p, 1)
	if err != nil {
		return process{}, err
	}
	own := process{
		Inducing: p.Inducing.Rows, Weights: whitener.Weights(p.Mean), Slopes: make([]float64, expr.Dim),
		Inverse: triangleOf(whitener.Inverse), Root: triangleOf(p.Root),
	}
	trials, terms, names := trialPoints(p.Inducing), make([]product, len(expr.Terms)), []string{}
	for t, params := range expr.Split(p.Params) {
		if terms[t], err = lowerTerm(ctx, expr.Terms[t], params, trials, p.Inducing); err != nil {
			return own, err
		}
		names = append(names, fmt.Sprintf("%q", expr.Terms[t].Info.Name))
	}
	for _, factors := range expr.Products {
		own.add(terms, factors)
	}
	block, err := gp.Gram(k, trials, p.Inducing)
	if err != nil {
		return own, err
	}
	for _, product := range own.Products {
		floats.Sub(block.Data, product.block(trials, p.Inducing.Rows).Data)
	}
	missed := make([]float64, trials.Rows)
	linalg.Gemv(linalg.NoTrans, 1/spread, block, own.Weights, 0, missed)
	if worst := floats.Norm(missed, math.Inf(1)); !(worst <= meanTolerance) {
		return own, fmt.Errorf("tables of %s miss its mean by %.2g standard deviations; "+
			"fit it with a smoother kernel or a larger --jitter", strings.Join(names, " and "), worst)
	}
	return own, nil
}

// add takes in the product of some terms.
func (p *process) add(terms []product, indices []int) {
	joined := product{Amplitude: 1, Linear: len(indices) == 1 && terms[indices[0]].Linear}
	for _, t := range indices {
		joined.Amplitude *= terms[t].Amplitude
		joined.Factors = append(joined.Factors, terms[t].Factors...)
	}
	if p.Products = append(p.Products, joined); joined.Linear {
		f := joined.Factors[0]
		for d, column := range f.Columns {
			p.Slopes[column] += f.Scales[d] * vec.Dot(f.Points.Transposed().Row(d), p.Weights)
		}
	}
}

// trialPoints returns some inducing inputs, and points among and around them.
func trialPoints(inducing linalg.Matrix) linalg.Matrix {
	const count, exact = 64, 8
	points, random := linalg.New(count, inducing.Cols), sdk.Key(1).Rand()
	pick := func() []float64 { return inducing.Row(random.IntN(inducing.Rows)) }
	for i := range count {
		if copy(points.Row(i), pick()); i >= exact {
			share := random.Float64() / 2
			vec.Axpy(share, pick(), points.Row(i))
			vec.Axpy(-share, pick(), points.Row(i))
		}
	}
	return points
}
