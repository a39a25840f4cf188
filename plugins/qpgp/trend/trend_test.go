package trend

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestQuadraticWithGapsIsRecoveredAndContinued(t *testing.T) {
	truth := func(t float64) float64 { return 300 + 0.07*t - 1e-4*t*t }
	y := make([]float64, 500)
	for i := range y {
		y[i] = truth(float64(i))
	}
	y[0], y[17] = math.NaN(), math.NaN()
	c, err := Fit(y, 3)
	if err != nil {
		t.Fatal(err)
	}
	ahead := []float64{0, 1}
	c.Restore(ahead, 900)
	if !floats.EqualApprox(ahead, []float64{truth(900), truth(901) + 1}, 1e-9) || math.Abs(c.Remove(y)[250]) > 1e-9 {
		t.Errorf("got %v, which continues as %v", c, ahead)
	}
}
