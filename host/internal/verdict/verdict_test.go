package verdict

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// judged is all that a verdict rests on.
type judged struct {
	*model.Forecast
	fit    []model.Finding
	linear []score.Value
}

// exactRun returns a free run of 500 rows whose mean is the truth, and whose band is that of the noise.
func exactRun() *judged {
	const rows = 500
	values, mean := linalg.New(rows, 2), make([]float64, rows)
	f := &model.Forecast{Origin: model.Origin{Simulator: "s", Samples: 200, Factors: []float64{1}}}
	for t := range rows {
		mean[t], f.Rows = math.Sin(float64(t)/9), append(f.Rows, t)
		copy(values.Row(t), []float64{math.Cos(float64(t) / 9), mean[t] + 0.05*sdk.Key(t).Normal()})
	}
	f.Record = model.RecordOf([]string{"valve"}, []string{"y"}, values)
	f.Runs = []model.Run{{Span: model.Span{To: rows}}}
	for _, s := range f.Record.Signals {
		f.Columns = append(f.Columns, model.Column{Signal: s, Variance: 1, Min: -10, Max: 10})
	}
	j := &judged{Forecast: f, linear: []score.Value{0.2}}
	j.predict(mean, 0.05)
	return j
}

func (j *judged) predict(mean []float64, sd float64) {
	sds := slices.Repeat([]float64{sd}, len(mean))
	j.Outputs = []model.Output{model.Gaussian(mean, sds, sds, nil)}
}

func (j *judged) measure(v float64) {
	for row := range j.Rows {
		j.Record.Values.Set(row, 1, v)
	}
}

// underALoad adds one of standard deviation 0.7, and gives the forecast a band.
func (j *judged) underALoad(sd float64) {
	for row := range j.Rows {
		j.Record.Values.Row(row)[1] += math.Sin(float64(row) / 31)
	}
	j.predict(j.Outputs[0].Mean, sd)
}

func TestVerdicts(t *testing.T) {
	for _, c := range []struct {
		says   string
		level  model.Level
		change func(*judged)
	}{
		{"beats a linear", model.Good, func(*judged) {}},
		{"does as well", model.Good, func(j *judged) { j.linear[0] = j.Scores(0).RMSE }},
		{"worse than a linear", model.Caution, func(j *judged) { j.linear[0] = 0.01 }},
		{"ARX model runs away", model.Good, func(j *judged) { j.linear[0] = score.Value(math.NaN()) }},
		{"misses much", model.Bad, func(j *judged) { j.predict(make([]float64, 500), 0.3) }},
		{"foresaw that", model.Caution, func(j *judged) { j.predict(make([]float64, 500), 1) }},
		{"a little better", model.Good, func(j *judged) { j.linear[0] = 0.04 }},
		{"much wider", model.Good, func(j *judged) { j.predict(j.Outputs[0].Mean, 0.2) }},
		{"foresaw the rest", model.Good, func(j *judged) { j.underALoad(0.7); j.linear[0] = 0.7 }},
		{"misses much", model.Bad, func(j *judged) { j.underALoad(0.3) }},
		{"simulation ran away", model.Bad, func(j *judged) { j.Outputs[0].Mean[400] = math.Inf(1) }},
		{"far too narrow", model.Bad, func(j *judged) { j.predict(j.Outputs[0].Mean, 0.01) }},
		{"much wider", model.Caution, func(j *judged) { j.predict(j.Outputs[0].Mean, 1) }},
		{"Not validated", model.Caution, func(j *judged) { j.TrainedRows = 500 }},
		{"trained on 100 of these rows", model.Caution, func(j *judged) { j.TrainedRows = 100 }},
		{"2 of 200 trajectories diverged, the first at row 77", model.Caution, func(j *judged) {
			j.Diverged, j.FirstDiverged = 2, 77
		}},
		{"50 of 200", model.Bad, func(j *judged) { j.Diverged = 50 }},
		{"guesses: valve in 1 row", model.Caution, func(j *judged) {
			j.Record.Values.Set(99, 0, 15)
			j.measure(math.NaN())
		}},
		{"the band held: valve in 1 row", model.Good, func(j *judged) { j.Record.Values.Set(99, 0, 15) }},
		{"guesses: valve in 500 rows", model.Caution, func(j *judged) {
			j.Columns[0].Min, j.Columns[0].Max, j.Unscored = 0, 0, 480
		}},
		{"slightly outside", model.Good, func(j *judged) { j.Record.Values.Set(99, 0, 10.1) }},
		{"holds up", model.Good, func(j *judged) { j.Columns[1].Max, j.Columns[1].Unbounded = -5, true }},
		{"a prediction only", model.Caution, func(j *judged) { j.measure(math.NaN()) }},
		{"bands are uncalibrated, and", model.Caution, func(j *judged) { j.Factors = nil; j.measure(math.NaN()) }},
		{"are constant", model.Bad, func(j *judged) { j.measure(0) }},
		{"too little to judge by", model.Caution, func(j *judged) { j.Unscored = 480 }},
		{"the harder test", model.Good, func(j *judged) { j.Ahead = 1 }},
		{"of the fit", model.Bad, func(j *judged) {
			j.fit = []model.Finding{{Level: model.Bad, Text: "A finding of the fit."}}
		}},
	} {
		j := exactRun()
		c.change(j)
		if v := Judge(j.Forecast, j.fit, j.linear); v.Level != c.level || !strings.Contains(fmt.Sprint(v), c.says) {
			t.Errorf("want %v and %q, got %v", c.level, c.says, v)
		}
	}
}

func TestRowsBeyondTheRangeAreMarked(t *testing.T) {
	j := exactRun()
	j.Record.Values.Set(3, 0, -11)
	j.Outputs[0].Mean[7] = 12
	j.Record.Values.Set(9, 1, 12) // A measurement is not what the model reads in a free run.
	if marks := BeyondRange(j.Forecast); marks[3] != 1 || marks[7] != 1 || floats.Sum(marks) != 2 {
		t.Errorf("got %v", marks[:10])
	}
}
