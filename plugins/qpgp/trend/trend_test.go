package trend

import (
	"math"
	"math/rand/v2"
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
	ahead := []float64{c.At(900), c.At(-5)}
	if !floats.EqualApprox(ahead, []float64{truth(900), truth(-5)}, 1e-9) || math.Abs(y[250]-c.At(250)) > 1e-9 {
		t.Errorf("got %v, which continues as %v", c, ahead)
	}
}

func TestCycleKeepsOnlyItsHarmonics(t *testing.T) {
	truth := func(t int) float64 { return math.Sin(float64(t)*math.Pi/12) + math.Cos(float64(t)*math.Pi*5/12)/2 }
	rng, noise, y := rand.New(rand.NewPCG(1, 1)), make([]float64, 5000), make([]float64, 5000)
	for i := 1; i < len(y); i++ {
		noise[i] = 0.8*noise[i-1] + 0.3*rng.NormFloat64()
		y[i] = truth(i) + noise[i]
	}
	y[0] = math.NaN()
	if c, harmonics, _ := FitCycle(y, 24); harmonics != 2 || math.Abs(c.At(-7)-truth(-7)) > 0.06 {
		t.Errorf("got %d harmonics, and the cycle %v", harmonics, c)
	}
	if c, _, _ := FitCycle(noise, 24); len(c) > 0 {
		t.Errorf("noise got the cycle %v", c)
	}
}
