package export

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gpx/gpx/sdk/linalg"
)

const order = 6 // coefficients of a quintic

// table is a function of one variable t. Its place is (t − Low)·Density, and piece i is a quintic in place − i.
// The first piece and the last are straight, and go on for ever. Only a curve in the style [straight] differs.
type table struct {
	Low, Density float64
	Pieces       linalg.Matrix // pieces × order, the constant first
}

func (f table) at(t float64) float64 {
	place := (t - f.Low) * f.Density
	piece := int(min(max(place, 0), float64(f.Pieces.Rows-1)))
	return polynomial(f.Pieces.Row(piece), place-float64(piece))
}

func polynomial(coefficients []float64, u float64) (sum float64) {
	for _, c := range slices.Backward(coefficients) {
		sum = sum*u + c
	}
	return sum
}

// function gives its values at many arguments.
type function func(arguments []float64) ([]float64, error)

// tabulate halves the pieces until the error is a share of the greatest value, which at a kink it never is.
func tabulate(low, high, tolerance float64, f function) (table, error) {
	const mostPieces = 1024
	// These are the extrema of Chebyshev's polynomial. They hold both ends, so neighbouring pieces meet.
	places, powers := make([]float64, order), mat.NewDense(order, order, nil)
	for i := range places {
		places[i] = (1 - math.Cos(math.Pi*float64(i)/(order-1))) / 2
		for power := range order {
			powers.Set(i, power, math.Pow(places[i], float64(power)))
		}
	}
	places = append(places, 0.5) // where the error peaks
	for count := 1; ; count *= 2 {
		width := (high - low) / float64(count)
		var arguments []float64
		for piece := range count {
			for _, place := range places {
				arguments = append(arguments, min(low+width*(float64(piece)+place), high))
			}
		}
		all, err := f(arguments)
		if err != nil {
			return table{}, err
		}
		values := linalg.Wrap(count, len(places), all)
		var solved mat.Dense
		if err := solved.Solve(powers, values.Slice(0, count, 0, order).Dense().T()); err != nil {
			return table{}, err
		}
		t := table{Low: low - width, Density: 1 / width, Pieces: linalg.New(count+2, order)}
		var worst float64
		for piece := range count {
			own := mat.Col(t.Pieces.Row(1+piece), piece, &solved)
			worst = max(worst, math.Abs(polynomial(own, places[order])-values.At(piece, order)))
		}
		if worst <= tolerance*floats.Norm(all, math.Inf(1)) || count == mostPieces {
			t.extend()
			return t, nil
		}
	}
}

// extend sets the straight pieces to the tangents at the ends.
func (f table) extend() {
	last := f.Pieces.Rows - 1
	first, final := f.Pieces.Row(1), f.Pieces.Row(last-1)
	var slope float64
	for power, c := range final {
		slope += float64(power) * c
	}
	copy(f.Pieces.Row(0), []float64{first[0] - first[1], first[1]})
	copy(f.Pieces.Row(last), []float64{floats.Sum(final), slope})
}
