package heldout

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/plant"
)

// tallyOf returns four folds of one run and one output.
func tallyOf(errors func(random *rand.Rand) []float64, key sdk.Key) (t Tally) {
	for fold := range 4 {
		e := errors(key.With(fold).Rand())
		t = append(t, Outcome{Errors: linalg.Wrap(1, len(e), e), Latent: linalg.New(1, len(e)), Steps: []int{len(e)}})
	}
	return t
}

// coloured returns errors of some standard deviation, of which a share lasts each step.
func coloured(sd, pole float64) func(*rand.Rand) []float64 {
	return func(random *rand.Rand) (errors []float64) {
		for e := sd * random.NormFloat64(); len(errors) < 500; errors = append(errors, e) {
			e = pole*e + sd*math.Sqrt(1-pole*pole)*random.NormFloat64()
		}
		return errors
	}
}

// Independent errors of variances 1 and 2 are best weighed 2 to 1, and a third model ten times as bad is of no use.
func TestTheStackWeighsByPrecision(t *testing.T) {
	var models []Misses
	for i, sd := range []float64{1, math.Sqrt2, 10} {
		models = append(models, tallyOf(coloured(sd, 0), sdk.Key(i)).Misses(math.MaxInt))
	}
	if got := Stack(models, 1); !floats.EqualApprox(got, []float64{0.67, 0.33, 0}, 0.07) || floats.Sum(got) != 1 {
		t.Errorf("got %v", got)
	}
}

func TestTheScoreForgivesWhatCanBeForeseen(t *testing.T) {
	const pole = 0.9
	if got := tallyOf(coloured(2, 0), 1).Misses(math.MaxInt).Score(); math.Abs(got-math.Log(2)) > 0.05 {
		t.Errorf("white errors score %.3f", got)
	}
	smooth := tallyOf(coloured(2, pole), 2)
	if got, want := smooth.Misses(1).Score(), math.Log(2*math.Sqrt(1-pole*pole)); math.Abs(got-want) > 0.07 {
		t.Errorf("one step ahead, errors that last score %.3f, want %.3f", got, want)
	}
}

func TestTheFactorMakesUpWhatADisturbanceLacks(t *testing.T) {
	tally := tallyOf(coloured(3, 0), 1)
	for white, want := range map[float64]float64{1: 3, 9: 1, 100: 1} {
		if got := tally.factor(0, []plant.Disturbance{{White: white}}, 10); math.Abs(got/want-1) > 0.05 {
			t.Errorf("with a variance of %g the factor is %.3f, want %g", white, got, want)
		}
	}
	// With a pole of 0.99, some 200 rows count as one, and Student's quantile for 10 of them is 2.23.
	few, many := tallyOf(coloured(1, 0.99), 1).student(0), tally.student(0)
	if few < 1.05 || few > 1.3 || many > 1.005 {
		t.Errorf("few errors widen the band by %.3f, and many by %.3f", few, many)
	}
}
