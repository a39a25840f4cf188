package export

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/gp"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
)

// form says what a factor's table is a function of, for scaled points x and z.
type form string

const (
	radial   form = "radial"   // r ÷ (r + 1), with r = |x − z|, so that a table covers every distance
	dot      form = "dot"      // x·z
	periodic form = "periodic" // |sin(x − z)|, of one regressor
)

// kernelTolerance is near rounding, since the weights of a mean are large and cancel.
const kernelTolerance = 1e-13

// product is Amplitude times its factors. If it is Linear, it is x·z of its one factor.
type product struct {
	Amplitude float64
	Linear    bool
	Factors   []factor
}

// factor reads some regressors, each times a scale.
type factor struct {
	Form    form
	Columns []int
	Scales  []float64
	Points  linalg.Matrix // inducing × Columns, scaled
	Table   table
}

func newFactor(f form, columns []int, scales []float64, inducing linalg.Matrix) factor {
	own := factor{Form: f, Columns: columns, Scales: scales}
	own.Points = own.scaled(inducing)
	return own
}

func (f factor) scaled(x linalg.Matrix) linalg.Matrix {
	points := linalg.New(x.Rows, len(f.Columns))
	for i := range x.Rows {
		for d, column := range f.Columns {
			points.Set(i, d, f.Scales[d]*x.At(i, column))
		}
	}
	return points
}

func (f factor) at(x, z []float64) float64 {
	switch f.Form {
	case radial:
		r := floats.Distance(x, z, 2)
		return f.Table.at(r / (r + 1))
	case dot:
		return f.Table.at(floats.Dot(x, z))
	}
	return f.Table.at(math.Abs(math.Sin(x[0] - z[0])))
}

// block returns the product's values as the templates compute them: rows of x × inducing.
func (p product) block(x linalg.Matrix, inducing int) linalg.Matrix {
	block := linalg.Wrap(x.Rows, inducing, slices.Repeat([]float64{p.Amplitude}, x.Rows*inducing))
	for _, f := range p.Factors {
		points := f.scaled(x)
		for i := range x.Rows {
			for j := range inducing {
				block.Row(i)[j] *= f.at(points.Row(i), f.Points.Row(j))
			}
		}
	}
	return block
}

// probe asks one term of a kernel for its values.
type probe struct {
	*kernel.Evaluator
	sdk.Term
	params   sdk.Params
	inducing linalg.Matrix
}

// lowerTerm finds a term's form from its values at some points, so a plugin need declare nothing.
func lowerTerm(ctx context.Context, t sdk.Term, params sdk.Params, trials, inducing linalg.Matrix) (product, error) {
	const exact, tolerable = 1e-11, 1e-4 // shares of the term's size
	alone := sdk.KernelExpr{Dim: inducing.Cols, Terms: []sdk.Term{t}, Products: [][]int{{0}}}
	e, err := kernel.OpenBound(ctx, alone, params.Values)
	if err != nil {
		return product{}, err
	}
	defer e.Close()
	want, err := gp.Gram(e, trials, inducing)
	if err != nil {
		return product{}, err
	}
	k := probe{e, t, params, inducing}
	forms := []func() (product, error){k.asConstant, k.asRadial, k.asDot}
	if t.Info.Has(sdk.Bilinear) {
		forms = []func() (product, error){k.asLinear}
	} else if t.Info.Has(sdk.Periodic) {
		forms = append([]func() (product, error){k.asPeriodic}, forms...)
	}
	var best product
	size, least := floats.Norm(want.Data, math.Inf(1)), math.Inf(1)
	for i := 0; i < len(forms) && least > exact*size; i++ {
		p, err := forms[i]()
		if errors.Is(err, kernel.ErrNotFinite) { // a sign of the wrong form
			continue
		} else if err != nil {
			return p, err
		}
		if missed := floats.Distance(p.block(trials, inducing.Rows).Data, want.Data, math.Inf(1)); missed < least {
			best, least = p, missed
		}
	}
	if least > tolerable*size {
		return best, fmt.Errorf("the kernel %q is no smooth function of a distance, a dot product or a phase, "+
			"so it has no table; fit the model with another", t.Info.Name)
	}
	return best, nil
}

// along returns the term's values between two points on one regressor's axis, the second at each of some places.
func (k probe) along(column int, first float64, places []float64) ([]float64, error) {
	x, z := linalg.New(len(places), k.inducing.Cols), linalg.New(1, k.inducing.Cols)
	z.Data[column] = first
	for i, place := range places {
		x.Set(i, column, place)
	}
	block, err := gp.Gram(k.Evaluator, x, z)
	return block.Data, err
}

// tabulate sets a factor's table from values along its first axis. place gives the second point, scaled.
func (k probe) tabulate(f *factor, low, high, first float64, place func(t float64) float64) (err error) {
	f.Table, err = tabulate(low, high, kernelTolerance, func(arguments []float64) ([]float64, error) {
		for i, t := range arguments {
			arguments[i] = place(t) / f.Scales[0]
		}
		return k.along(f.Columns[0], first/f.Scales[0], arguments)
	})
	return err
}

// scales returns, for each of the term's regressors, a number over the parameter in a role, or over 1 without one.
func (k probe) scales(role sdk.Role, number float64) []float64 {
	values, scales := []float64{1}, make([]float64, len(k.Columns))
	if i := slices.IndexFunc(k.params.Declared, func(p sdk.Parameter) bool { return p.Role == role }); i >= 0 {
		values = k.params.Vector(k.params.Declared[i].Name)
	}
	for d := range scales {
		scales[d] = number / values[d%len(values)]
	}
	return scales
}

func (k probe) asConstant() (product, error) {
	values, err := k.along(0, 0, []float64{0})
	if err != nil {
		return product{}, err
	}
	return product{Amplitude: values[0]}, nil
}

func (k probe) asRadial() (product, error) {
	const middle, end = 2, 0.998 // Half of the table is within two lengthscales, and it ends at a thousand.
	f := newFactor(radial, k.Columns, k.scales(sdk.RoleLengthscale, 1.0/middle), k.inducing)
	err := k.tabulate(&f, 0, end, 0, func(t float64) float64 { return t / (1 - t) })
	return product{Amplitude: 1, Factors: []factor{f}}, err
}

func (k probe) asDot() (product, error) {
	const reach = 8 // times the distance of the farthest inducing input from the origin
	f, longest := newFactor(dot, k.Columns, k.scales(sdk.RoleLengthscale, 1), k.inducing), 1.0
	for i := range f.Points.Rows {
		longest = max(longest, floats.Dot(f.Points.Row(i), f.Points.Row(i)))
	}
	err := k.tabulate(&f, -reach*longest, reach*longest, 1, func(t float64) float64 { return t })
	return product{Amplitude: 1, Factors: []factor{f}}, err
}

func (k probe) asLinear() (product, error) {
	units, err := k.Evaluate(kernel.Query{X: linalg.Identity(k.inducing.Cols), Diagonal: true})
	if err != nil {
		return product{}, err
	}
	var scales []float64
	for _, column := range k.Columns {
		scales = append(scales, math.Sqrt(units.Diagonal[column]))
	}
	f := newFactor(dot, k.Columns, scales, k.inducing)
	f.Table = table{Density: 1, Pieces: linalg.Wrap(1, order, []float64{1: 1, order - 1: 0})}
	return product{Amplitude: 1, Linear: true, Factors: []factor{f}}, nil
}

// asPeriodic has a factor for each regressor, which is 1 at a whole period.
func (k probe) asPeriodic() (product, error) {
	p, err := k.asConstant()
	scales := k.scales(sdk.RolePeriod, math.Pi)
	for d := 0; err == nil && d < len(scales); d++ {
		f := newFactor(periodic, k.Columns[d:d+1], scales[d:d+1], k.inducing)
		err = k.tabulate(&f, 0, 1, 0, math.Asin)
		floats.Scale(1/p.Amplitude, f.Table.Pieces.Data)
		p.Factors = append(p.Factors, f)
	}
	return p, err
}
