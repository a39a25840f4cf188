package paper

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/plugins/qpgp/estimate"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
)

// family presents a kernel plugin to the estimators. The kernel sees the lags as fractions of a
// period of 1, and data of unit variance; κ is its value times unit.
type family struct {
	estimate.Family
	pool  kernel.Pool
	lags  linalg.Matrix // 0 … p/2, over p
	unit  float64
	fixed []float64 // the kernel's parameter vector, where no knob sets it
	knobs []knob
}

// knob is one searched parameter.
type knob struct {
	name, help string
	index      int // in the kernel's parameter vector; −1 for a factor on a kernel with no variance
	term       int
	log        bool
	variance   bool    // it has the data's units
	start      float64 // on the searched scale
	given      bool
}

func openFamily(
	ctx context.Context, req sdk.SeriesFitRequest, p int, unit float64, workers int,
) (f *family, err error) {
	f = &family{lags: linalg.New(p/2+1, 1), unit: unit}
	for d := range f.lags.Data {
		f.lags.Data[d] = float64(d) / float64(p)
	}
	if err := f.declare(req.Kernel, req.Params); err != nil {
		return nil, err
	}
	f.Kappa, f.Starts = f.kappa, f.starts
	f.pool, err = kernel.OpenPool(ctx, req.Kernel, workers)
	return f, err
}

func (f *family) close() {
	if f != nil {
		f.pool.Close()
	}
}

// declare sorts the kernel's parameters into fixed and searched. A product needs one variance.
func (f *family) declare(expr sdk.KernelExpr, hypers []sdk.Hyper) error {
	scaled := make([]bool, len(expr.Products))
	for t, term := range expr.Terms {
		product := slices.IndexFunc(expr.Products, func(factors []int) bool { return slices.Contains(factors, t) })
		for _, p := range term.Info.Parameters {
			h := hypers[len(f.fixed)]
			k := knob{name: expr.TermName(t) + "." + p.Name, help: p.Help, index: len(f.fixed), term: t}
			switch {
			case p.Role == sdk.RolePeriod && h.Given:
				return fmt.Errorf("%s cannot be set in the kernel; give it with --period", k.name)
			case p.Role == sdk.RolePeriod:
				h.Value, h.Fixed = 1, true
			case p.Role == sdk.RoleVariance && scaled[product]:
				h.Fixed = true
			case p.Role == sdk.RoleVariance:
				scaled[product], k.variance = true, true
				if h.Given {
					h.Value /= f.unit
				}
			}
			f.fixed = append(f.fixed, h.Value)
			if !h.Fixed {
				f.add(k, h)
			}
		}
	}
	if slices.Contains(scaled, false) {
		f.add(knob{name: "scale", help: "factor on the kernel", index: -1, variance: true}, sdk.Hyper{Value: 1})
	}
	return nil
}

func (f *family) add(k knob, h sdk.Hyper) {
	if k.variance { // An innovation can be far smaller than the data for which the bounds are declared.
		h.Min, h.Max = 1e-16, 1e4
	}
	if k.log = h.Min > 0; k.log {
		h.Value, h.Min, h.Max = math.Log(h.Value), math.Log(h.Min), math.Log(h.Max)
	}
	k.start, k.given = h.Value, h.Given
	f.knobs, f.Lower, f.Upper = append(f.knobs, k), append(f.Lower, h.Min), append(f.Upper, h.Max)
}

// starts spreads the shape parameters round their defaults, neighbouring terms in opposite ways.
func (f *family) starts(variance float64) [][]float64 {
	var starts [][]float64
	for _, shift := range []float64{0, -1.5, 1.5} {
		x := make([]float64, len(f.knobs))
		for i, k := range f.knobs {
			switch {
			case k.variance && !k.given:
				x[i] = math.Log(variance / f.unit)
			case k.log && !k.given:
				x[i] = k.start + shift*float64(1-k.term%2*2)
			default:
				x[i] = k.start
			}
		}
		starts = append(starts, x)
	}
	return starts
}

func (k knob) value(x float64) float64 {
	if k.log {
		return math.Exp(x)
	}
	return x
}

// values returns the kernel's parameter vector.
func (f *family) values(x []float64) []float64 {
	values := slices.Clone(f.fixed)
	for i, k := range f.knobs {
		if k.index >= 0 {
			values[k.index] = k.value(x[i])
		}
	}
	return values
}

func (f *family) kappa(worker int, x, kappa []float64) error {
	err := f.pool[worker].Bind(f.values(x))
	var half linalg.Matrix
	if err == nil {
		half, err = f.pool[worker].Block(f.lags.RowRange(0, 1), f.lags)
	}
	if errors.Is(err, kernel.ErrNotFinite) {
		kappa[0] = math.NaN() // The search backs away from it.
		return nil
	}
	if err != nil {
		return err
	}
	for d := range kappa {
		kappa[d] = f.unit * half.At(0, min(d, len(kappa)-d))
	}
	if last := len(x) - 1; last >= 0 && f.knobs[last].index < 0 {
		floats.Scale(math.Exp(x[last]), kappa)
	}
	return nil
}

// describe returns the searched parameters in the data's units.
func (f *family) describe(x []float64) sdk.State {
	var state sdk.State
	for i, k := range f.knobs {
		value := k.value(x[i])
		if k.variance && (k.index < 0 || f.knobs[len(x)-1].index >= 0) {
			value *= f.unit
		}
		state = append(state, sdk.Scalar(k.name, value, cmp.Or(k.help, "kernel parameter")))
	}
	return state
}
