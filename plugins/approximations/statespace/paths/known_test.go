package paths

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

func TestATruncatedNormalHasItsKnownMoments(t *testing.T) {
	inf := math.Inf(1)
	for _, c := range []struct{ low, high, logMass, mean, sd float64 }{
		{-inf, inf, 0, 0, 1},
		{-inf, 0, -math.Ln2, -math.Sqrt(2 / math.Pi), math.Sqrt(1 - 2/math.Pi)},
		{1e4, inf, -5e7 - math.Log(1e4*math.Sqrt(2*math.Pi)), 1e4 + 1e-4, 1e-4},      // all but exponential
		{0, 1e-4, math.Log(1e-4 / math.Sqrt(2*math.Pi)), 5e-5, 1e-4 / math.Sqrt(12)}, // all but uniform
	} {
		logMass, mean, sd := truncatedNormal(c.low, c.high)
		if !(math.Abs(logMass-c.logMass)+math.Abs(mean-c.mean)/c.sd+math.Abs(sd/c.sd-1) < 1e-6) {
			t.Errorf("got %g, %g and %g; want %+v", logMass, mean, sd, c)
		}
	}
}

func TestBoundedDrawsHaveTheMomentsOfRejectionSampling(t *testing.T) {
	const count = 40_000
	free := solution{sds: []float64{1, 1}}
	free.mean, free.root = []float64{0.2, -0.4}, linalg.FromRows([][]float64{{2, 0}, {-1.5, 1}})
	b, bounded := bound{sdk.Range{Least: 0.5, Most: 3}, []float64{1, 0.5}}, free
	bounded.left = truncate(free.mean, free.root, []bound{b})
	var kept, drawn [2][]float64
	random := sdk.Key(1).Rand()
	for range count {
		plain, own := free.draw(model{}, random).coefficients, bounded.draw(model{}, random).coefficients
		for i, sum := 0, vec.Dot(plain, b.weights); i < 2; i++ {
			if drawn[i] = append(drawn[i], own[i]); b.Least < sum && sum < b.Most {
				kept[i] = append(kept[i], plain[i])
			}
		}
	}
	if got, want := math.Exp(bounded.left.logMass), float64(len(kept[0]))/count; math.Abs(got-want) > 0.01 {
		t.Errorf("the mass is %g, want %g", got, want)
	}
	for i := range 2 {
		mean, sd := stat.MeanStdDev(drawn[i], nil)
		if wantMean, wantSD := stat.MeanStdDev(kept[i], nil); math.Abs(mean-wantMean)+math.Abs(sd-wantSD) > 0.03 {
			t.Errorf("coefficient %d is %g ± %g, want %g ± %g", i, mean, sd, wantMean, wantSD)
		}
	}
}
