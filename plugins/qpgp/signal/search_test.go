package signal

import (
	"flag"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpx/gpx/sdk"
)

var (
	stars     = flag.Int("stars", 30, "stars to generate, and as many records of noise")
	firstStar = flag.Int("first-star", 0, "seed of the first")
)

// star is seen on 25 to 90 nights of some years, at about one hour. Its errors are understated by up to 40%.
func star(seed int, size float64) (req sdk.SignalRequest, period float64) {
	random := sdk.Key(seed).Rand()
	years, spread := 2+random.IntN(6), 0.03*math.Pow(15, random.Float64())
	for range 25 + random.IntN(66) {
		time := 365.25*float64(random.IntN(years)) + float64(random.IntN(150)) + 0.08*random.NormFloat64()
		req.Times = append(req.Times, time)
	}
	slices.Sort(req.Times)
	req.Shortest, req.Longest, period = 0.2, 10, 0.25*math.Pow(32, random.Float64())
	start, lean, understated := random.Float64(), 0.7*random.Float64(), 1+0.4*random.Float64()
	for _, time := range req.Times {
		// A sine that leans, towards a sawtooth.
		sin, cos := math.Sincos(2 * math.Pi * (time/period + start))
		value, e := math.Atan2(lean*sin, 1-lean*cos)/math.Asin(lean), spread*(0.6+0.9*random.Float64())
		req.Values = append(req.Values, size*value+understated*e*random.NormFloat64())
		req.Errors = append(req.Errors, e)
	}
	return req, period
}

func TestIntervalsHoldAndNoiseHasNoPeriod(t *testing.T) {
	t.Parallel()
	var found, held, none float64
	for seed := *firstStar; seed < *firstStar+*stars; seed++ {
		req, period := star(seed, 1.4)
		p, err := Series{}.FindPeriod(t.Context(), req)
		req, _ = star(-1-seed, 0)
		noise, errNoise := Series{}.FindPeriod(t.Context(), req)
		if err != nil || errNoise != nil {
			t.Fatal(seed, err, errNoise)
		}
		if math.Abs(p.Best.Period/period-1) < 0.001 {
			found++
		}
		if p.Best.Lower <= period && period <= p.Best.Upper {
			held++
		}
		if noise.Best.Period == 0 {
			none++
		}
	}
	all := float64(*stars)
	t.Logf("of %v stars, %v periods are within 0.1%% and %v in their interval; %v records of noise have none",
		all, found, held, none)
	chance := distuv.Binomial{N: all, P: 0.95}.CDF(held)
	if chance < 0.005 || held > 0.98*all+3 || found < 0.85*all || none < 0.95*all-1 {
		t.Fail()
	}
}

func TestNoMultipleOrHalfIsTakenForThePeriod(t *testing.T) {
	const period = 2.7
	wave := func(cycles float64) float64 { return math.Sin(2 * math.Pi * cycles) }
	dip := func(cycles float64) float64 { return math.Exp(-math.Pow(math.Remainder(cycles, 1)/0.025, 2) / 2) }
	for name, c := range map[string]struct {
		step, scatter, noise float64
		at                   func(cycles float64) float64
	}{
		"a clean stroke":    {period / 17.3, 0, 0.005, func(x float64) float64 { return wave(x) + 0.3*wave(2*x+0.2) }},
		"a clean sine":      {0.3, 1, 0.001, wave},
		"a second cycle":    {0.3, 1, 0.1, func(x float64) float64 { return wave(x) + 0.6*wave(x/2.63) }},
		"unequal eclipses":  {0.15, 1, 0.01, func(x float64) float64 { return -0.5*dip(x) - 0.35*dip(x+0.5) }},
		"nearly even times": {4.4, 0.1, 0.1, wave},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			random, req := sdk.Key(5).Rand(), sdk.SignalRequest{}
			for i := range 250 {
				time := c.step * (float64(i) + c.scatter*random.Float64())
				req.Times = append(req.Times, time)
				req.Values = append(req.Values, c.at(time/period)+c.noise*random.NormFloat64())
			}
			p, err := Series{}.FindPeriod(t.Context(), req)
			if err != nil || math.Abs(p.Best.Period/period-1) > 0.005 {
				t.Errorf("got %+v, %v", p.Best, err)
			}
		})
	}
}

func TestARandomWalkHasNoPeriod(t *testing.T) {
	t.Parallel()
	for seed := range 4 {
		values := make([]float64, 300)
		for i := 1; i < len(values); i++ {
			values[i] = values[i-1] + sdk.Key(seed).With(i).Normal()
		}
		req := sdk.SignalRequest{Times: timesOf(sdk.Covariates{}, 0, len(values)), Values: values}
		if p, err := (Series{}).FindPeriod(t.Context(), req); err != nil || p.Best.Period != 0 {
			t.Errorf("walk %d has %+v, %v", seed, p.Best, err)
		}
	}
}

func TestAWildValueHidesNoPeriod(t *testing.T) {
	req, period := star(1, 1.4)
	req.Values[7] += 30
	p, err := Series{}.FindPeriod(t.Context(), req)
	if err != nil || math.Abs(p.Best.Period/period-1) > 0.001 || len(p.Notes) != 1 {
		t.Errorf("got %+v, %q, %v; want %v and a note", p.Best, p.Notes, err, period)
	}
}

func TestTooLittleHasNoPeriod(t *testing.T) {
	for _, values := range [][]float64{{1}, {2, 2, 2, 2, 2, 2, 2, 2, 2}, {1, 5, 1, 5, 1}, {math.NaN(), math.NaN()}} {
		req := sdk.SignalRequest{Times: timesOf(sdk.Covariates{}, 0, len(values)), Values: values}
		if p, err := (Series{}).FindPeriod(t.Context(), req); err != nil || p.Best.Period != 0 || len(p.Notes) == 0 {
			t.Errorf("%v has %+v, %v", values, p, err)
		}
	}
}
