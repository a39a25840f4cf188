package series_test

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/series"
	"github.com/gpx/gpx/internal/testbin"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func recordOf(values ...float64) model.Record {
	return model.RecordOf(nil, []string{"y"}, linalg.Wrap(len(values), 1, values))
}

// stroke goes out by 400 and back.
func stroke(phase float64) float64 {
	move := func(from, length float64) float64 {
		u := min(max((phase-math.Floor(phase)-from)/length, 0), 1)
		return u * u * u * (10 - 15*u + 6*u*u)
	}
	return 400 * (move(0.05, 0.3) - move(0.55, 0.35))
}

func TestAStreamFollowsAStrokeThatChanges(t *testing.T) {
	t.Parallel()
	const period, trained, noise, lead = 50, 750, 0.5, 10
	ctx, engine := t.Context(), must(series.NewEngine(testbin.Plugins(t)))
	var before []float64
	for row := range trained {
		before = append(before, stroke(float64(row)/period)+noise*sdk.Key(row).Normal())
	}
	runner := must(engine.Load(ctx, must(engine.Fit(ctx, recordOf(before...), series.Spec{}))))

	type change struct{ speed, shift, size, level, noise float64 }
	for name, c := range map[string]change{
		"3% faster":  {1.03, 0, 1, 0, noise},
		"restarting": {1, 0.37, 1, 0, noise},
		"longer":     {1, 0, 1.3, 0, noise},
		"doubled":    {1, 0, 2, 0, noise},
		"offset":     {1, 0, 1, 50, noise},
		"noisier":    {1, 0, 1, 0, 6 * noise},
	} {
		var after []float64
		for row := range 10*period + lead {
			y := c.level + c.size*stroke(c.speed*float64(row)/period+c.shift)
			after = append(after, y+c.noise*sdk.Key(trained+row).Normal())
		}
		after[2*period] = 1e18
		after[period] = math.NaN()
		var s model.Stream
		var squares, held, worst float64
		for row, y := range after[:10*period] {
			var surprises linalg.Matrix
			var err error
			s, surprises, err = runner.Append(ctx, s, recordOf(y))
			if check(err); row < period {
				worst = max(worst, math.Abs(surprises.At(0, 0)))
			}
			if row >= 5*period {
				f := must(runner.Run(ctx, model.Request{Start: s.Start(), Horizon: lead}))
				p, truth := f.Prediction(0), after[row+lead]
				miss := truth - p.Mean[lead-1]
				squares += miss * miss
				if p.Lower[lead-1] <= truth && truth <= p.Upper[lead-1] {
					held++
				}
			}
		}
		if rmse, held := math.Sqrt(squares/(5*period)), held/(5*period); rmse > 3*c.noise || held < 0.9 || worst < 4 {
			t.Errorf("%s: the error is %.3g, the band holds %.3g, and the worst surprise was %.3g",
				name, rmse, held, worst)
		}
		whole, _, err := runner.Append(ctx, model.Stream{}, recordOf(after[:10*period]...))
		if check(err); !reflect.DeepEqual(whole, s) || s.Past.Values.Rows != 1 {
			t.Errorf("%s: one row at a time gives another stream than all at once, or it keeps its rows", name)
		}
	}
}

func TestPrematureBeatsScoreWorst(t *testing.T) {
	t.Parallel()
	const usual = 40
	random, early := sdk.Key(3).Rand(), []int{9, 21}
	var values []float64
	var beats []float64
	for time := 15.0; len(beats) < 30; time += usual * (1 + 0.03*random.NormFloat64()) {
		if beats = append(beats, time); slices.Contains(early, len(beats)-1) {
			beats[len(beats)-1] -= 0.3 * usual
		}
	}
	for row := range int(beats[len(beats)-1]) + 20 {
		value := 0.03 * random.NormFloat64()
		for _, beat := range beats {
			since := float64(row) - beat
			value += math.Exp(-since*since/2) + 0.25*math.Exp(-(since-12)*(since-12)/12)
		}
		values = append(values, value)
	}
	engine := must(series.NewEngine(testbin.Plugins(t)))
	one := must(engine.Smooth(t.Context(), []series.Series{{Past: recordOf(values...)}}, series.Seeking{}))[0]
	if one.Failure != "" || math.Abs(one.Periods.Best.Period-usual) > 1 {
		t.Fatalf("the period is %+v: %s", one.Periods.Best, one.Failure)
	}
	least, most := math.Inf(1), 0.0
	for k := 1; k < len(beats); k++ {
		row, length := one.Smoothed.Values.Row(int((beats[k-1]+beats[k])/2)), beats[k]-beats[k-1]
		if math.Abs(row[model.SmoothPeriod]-length) > 0.3 {
			t.Errorf("cycle %d has the period %.2f, want %.2f", k, row[model.SmoothPeriod], length)
		}
		if slices.Contains(early, k) || slices.Contains(early, k-1) {
			least = min(least, row[model.SmoothScore])
		} else {
			most = max(most, row[model.SmoothScore])
		}
	}
	if least <= most {
		t.Errorf("a cycle beside a premature beat scores %.2f, and another %.2f", least, most)
	}
}
