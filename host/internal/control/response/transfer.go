package response

import (
	"context"
	"errors"
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// Transfer is one version of a pair's transfer function, along a Nyquist contour.
type Transfer struct {
	Values []complex128
	// Unstable counts the poles to the right of the whole contour.
	Unstable int
}

// Sampled is a pair as a controller sees it. The controller reads the output and then sets the input, so what an
// input does within its own row is seen in the next.
type Sampled struct {
	// Contour is the upper half, in s = log z. It leaves the positive real axis, passes round any integrator, and
	// ends at iπ.
	Contour []complex128
	Mean    Transfer
	Draws   []Transfer
}

func (a *Analysis) contour() (contour []complex128) {
	const (
		arc             = 6
		coarse, fine    = 8, 64 // points in a decade: for cycles longer than the log, and for the others
		unloggedDecades = 3
	)
	logged := min(1/float64(a.Rows), 0.01)
	radius := logged * math.Pow(10, -unloggedDecades)
	for k := range arc {
		contour = append(contour, cmplx.Rect(radius, math.Pi/2*float64(k)/arc))
	}
	omegas := slices.Concat(floats.LogSpan(make([]float64, coarse*unloggedDecades), radius, logged),
		floats.LogSpan(make([]float64, int(fine*math.Log10(math.Pi/logged))), logged, math.Pi)[1:])
	for _, b := range a.members {
		for _, pole := range b.poles { // A sharp resonance would fall between the others.
			for k, s := -4.0, cmplx.Log(pole); k <= 4 && math.Abs(real(s)) < imag(s)/10; k++ {
				if omega := imag(s) + k*real(s)/2; radius < omega && omega < math.Pi {
					omegas = append(omegas, omega)
				}
			}
		}
	}
	for _, omega := range slices.Compact(slices.Sorted(slices.Values(omegas))) {
		contour = append(contour, complex(0, omega))
	}
	return contour
}

// Sampled returns the transfer function of one pair, for the posterior mean and for each draw.
func (a *Analysis) Sampled(ctx context.Context, input, output int) (Sampled, error) {
	s := Sampled{Contour: a.contour()}
	s.Mean.Values = make([]complex128, len(s.Contour))
	h, back := newComplex(len(s.Contour), len(a.Inputs)*len(a.Outputs)), delays(s.Contour, 1)
	for _, b := range a.members {
		on := b.gridOf(s.Contour)
		for i := range b.Copies {
			if err := ctx.Err(); err != nil {
				return s, err
			}
			if !b.usable[i] {
				continue
			}
			unstable, err := b.polesBeyond(i, real(s.Contour[0]))
			if err != nil {
				return s, err
			}
			b.addTransfer(h, i, on, 1)
			own, direct := Transfer{make([]complex128, len(h)), unstable}, complex(b.direct(i, input, output), 0)
			for k, row := range h {
				own.Values[k] = row[input*b.outputs+output] + direct*(back[k]-1)
				if clear(row); i == 0 {
					s.Mean.Values[k] += complex(b.Weight, 0) * own.Values[k]
				}
			}
			if i == 0 {
				s.Mean.Unstable += unstable
			} else {
				s.Draws = append(s.Draws, own)
			}
		}
	}
	return s, nil
}

// direct returns what an input does to an output within its own row.
func (b *member) direct(i, input, output int) (sum float64) {
	for c, read := range b.Reads {
		if read.Column == input && read.Lag == 0 {
			sum += b.jacobians[i].At(b.states+output, b.states+c)
		}
	}
	return sum
}

// polesBeyond counts one copy's poles outside the unit circle, but for those within a radius of 1.
func (b *member) polesBeyond(i int, radius float64) (count int, _ error) {
	if b.states == 0 {
		return 0, nil
	}
	var eigen mat.Eigen
	j := b.jacobians[i]
	if !vec.Finite(j.Data) || !eigen.Factorize(j.Slice(0, b.states, 0, b.states).Dense(), mat.EigenNone) {
		return 0, errors.New("the poles of a draw of the model cannot be found at this operating point")
	}
	for _, pole := range eigen.Values(nil) {
		if cmplx.Abs(pole) > 1 && cmplx.Abs(pole-1) > radius {
			count++
		}
	}
	return count, nil
}

// Moved returns the model about the point where one input has another value, without the figures of its pairs. It
// shares the dynamics of a, and is not to be closed.
func (a *Analysis) Moved(input int, value float64) (*Analysis, error) {
	moved := *a
	moved.U, moved.members, moved.Pairs = slices.Clone(a.U), nil, nil
	moved.U[input] = value
	return &moved, moved.settle(model.Info{Inputs: a.Inputs, Outputs: a.Outputs})
}

// Horizon returns the rows in which the outputs have shown their answer to a step in an input.
func (a *Analysis) Horizon(input int) int { return a.horizon[input] }
