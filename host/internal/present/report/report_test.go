package report

import (
	"bytes"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/host/internal/present/chart"
	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/host/internal/verdict"
	"github.com/gpx/gpx/host/internal/words"
	"github.com/gpx/gpx/host/model"
)

const startRows = 10

func shifted(values []float64, by float64) []float64 {
	moved := slices.Clone(values)
	floats.AddConst(by, moved)
	return moved
}

func gaussian(mean []float64, sd float64) score.Prediction {
	mean = slices.Clone(mean)
	for i := range min(startRows, len(mean)-1) {
		mean[i] = math.NaN()
	}
	return score.Prediction{Mean: mean, SD: slices.Repeat([]float64{sd}, len(mean)),
		Lower: shifted(mean, -1.96*sd), Upper: shifted(mean, 1.96*sd)}
}

// example is a saturating plant measured with noise of 0.05, and a model that knows it.
func example(rows int, names ...string) Simulation {
	rng := rand.New(rand.NewPCG(1, 1))
	u := make([]float64, rows)
	for t := 1; t < rows; t++ {
		u[t] = 0.9*u[t-1] + 0.4*rng.NormFloat64()
	}
	respond := func(gain func(float64) float64, noise float64) []float64 {
		y := make([]float64, rows)
		for t := 1; t < rows; t++ {
			y[t] = 0.8*y[t-1] + 0.4*gain(u[t-1])
		}
		for t := range y {
			y[t] += noise * rng.NormFloat64()
		}
		return y
	}
	wide := chart.Range{Min: -10, Max: 10}
	s := Simulation{
		Title:  "Heater",
		Facts:  []Fact{{"Data", "log.csv"}, {"Kernel", "linear + matern52"}},
		Inputs: []Column{{Name: "valve", Values: u, Training: wide, Outside: make([]bool, rows)}},
		Config: "fit:\n  na: 1\n",
	}
	for _, name := range names {
		free := gaussian(respond(math.Tanh, 0), 0.05)
		linear := gaussian(respond(func(u float64) float64 { return 0.6 * u }, 0), 0.2)
		s.Outputs = append(s.Outputs, Output{
			Column:        Column{Name: name, Values: respond(math.Tanh, 0.05), Training: wide},
			Baseline:      score.Baseline{Variance: 1},
			FreeRun:       free,
			OneStep:       free,
			LinearFreeRun: linear,
			LinearOneStep: linear,
			BandFactor:    1.3,
			Bands: []Band{
				{0.8, shifted(free.Mean, -0.064), shifted(free.Mean, 0.064)},
				{0.95, free.Lower, free.Upper},
			},
			Trajectories: [][]float64{respond(math.Tanh, 0.03), respond(math.Tanh, 0.03), respond(math.Tanh, 0.03)},
			Shares:       []float64{1},
		})
	}
	return s
}

func render(t *testing.T, s Simulation) string {
	t.Helper()
	page, err := s.Page()
	if err != nil {
		t.Fatal(err)
	}
	var html bytes.Buffer
	if err := Write(&html, page); err != nil {
		t.Fatal(err)
	}
	if fault := regexp.MustCompile(`.{0,40}(NaN|Inf|%!|ZgotmplZ).{0,40}`).Find(html.Bytes()); fault != nil {
		t.Errorf("the page shows %q", fault)
	}
	return html.String()
}

func TestThePageOpensWithTheVerdictAndShowsItsEvidence(t *testing.T) {
	s := example(500, "y")
	s.Verdict = verdict.Verdict{
		Finding: model.Finding{Level: model.Bad, Text: "The answer."},
		Reasons: []model.Finding{{Text: "A reason."}},
	}
	s.TrainedRows, s.Runs, s.Inputs[0].Outside[99] = 100, []Run{{"a", 0, 200, 10}, {"b", 200, 500, 5}}, true
	s.Limits = []Limit{
		{Text: "y>1", Output: "y", Threshold: 1, PerStep: make([]float64, 500), AnyStep: score.Wilson(3, 20, 0.95)},
	}
	html := render(t, s)
	for _, want := range []string{
		`headline bad">The answer.`, "A reason.",
		"including 100 rows that the model was trained on", "190 to 295 steps",
		"probability 15.0% (Monte Carlo interval 5.2% to 36.0%)", "outside the training range", "sample 99",
	} {
		if !strings.Contains(html, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
}

func TestAllModelsAreScoredOnTheSameRows(t *testing.T) {
	nan := math.NaN()
	html := render(t, Simulation{Model: "GP-NARX", Outputs: []Output{{
		Column:        Column{Name: "y", Values: []float64{9, 1, 3}},
		FreeRun:       score.Prediction{Mean: []float64{nan, 1.5, 2.5}},
		LinearOneStep: score.Prediction{Mean: []float64{100, 2, 2}},
	}}})
	text := regexp.MustCompile(`(<[^>]*>)+`).ReplaceAllString(html, "|")
	for _, want := range []string{
		"|free run|GP-NARX|2 steps|1 row|0.5|50.0%|0.25|n/a|n/a|n/a|2|",
		"|one step|linear ARX|1 step|measured lags|1|0%|1|n/a|n/a|n/a|2|",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("the page lacks %s", want)
		}
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const name = `</svg><script>"&`
	s := example(500, name)
	s.Title, s.Config, s.StartedFrom, s.Facts = name, name, name, []Fact{{name, name}}
	s.Inputs[0].Name, s.TimeAxis.Label, s.Time = name, name, floats.Span(make([]float64, 500), 0, 1)
	s.Runs = []Run{{name, 0, 200, 10}, {name, 200, 500, 10}}
	s.Limits = []Limit{{Text: name, Output: name, PerStep: s.Time}}
	html := render(t, s)
	if strings.Contains(html, "<script") || strings.Count(html, "<svg") != strings.Count(html, "</svg>") {
		t.Error("a name became markup")
	}
	const escaped = "&lt;/svg&gt;&lt;script&gt;&#34;&amp;"
	for _, element := range []string{"title", "h1", "h2", "dd", "td", "code", "text"} {
		if !strings.Contains(html, escaped+"</"+element+">") {
			t.Errorf("no %s holds the name", element)
		}
	}
}

func TestLongPageIsSmallAndSelfContained(t *testing.T) {
	html := render(t, example(40_000, "a", "b", "c", "d", "e", "f"))
	if len(html) > 3_000_000 {
		t.Errorf("the page has %d bytes", len(html))
	}
	reference := regexp.MustCompile(`src=|href="[^#]|url\(|@import|<script|<link`).FindString(html)
	if reference != "" {
		t.Errorf("the page holds %s", reference)
	}
}

func TestExperimentsStayApart(t *testing.T) {
	s := example(6, "y")
	s.Runs = []Run{{To: 3}, {From: 3, To: 6}}
	for _, c := range []struct{ time, want []float64 }{
		{[]float64{10, 11, 12, 14, 15, 16}, []float64{10, 11, 12, math.NaN(), 14, 15, 16}},
		{[]float64{10, 11, 12, 10, 11, 12}, []float64{0, 1, 2, math.NaN(), 3, 4, 5}},
		{[]float64{10, 11, 12, 900, 901, 902}, []float64{0, 1, 2, math.NaN(), 3, 4, 5}},
	} {
		s.Time = c.time
		figure, err := s.Figure()
		if err != nil {
			t.Fatal(err)
		}
		marks := figure.Panels[0].Marks
		if got := marks[len(marks)-1].(chart.Line).X; !floats.Same(got, c.want) {
			t.Errorf("times %v are drawn at %v", c.time, got)
		}
	}
}

func TestZoomHoldsTheWorstError(t *testing.T) {
	errors := make([]float64, 1000)
	errors[3], errors[100], errors[800] = math.NaN(), 1, -2
	if from := worstWindow(errors); from > 800 || from+zoomRows <= 800 {
		t.Errorf("the zoom starts at %d", from)
	}
}

func TestShortRecords(t *testing.T) {
	for rows := 1; rows < 16; rows += 2 {
		if html := render(t, example(rows, "y")); !strings.Contains(html, "<svg") {
			t.Errorf("%d rows gave no plot", rows)
		}
	}
}

func TestRefusals(t *testing.T) {
	short, overlapping := example(50, "y"), example(50, "y")
	short.Inputs[0].Values = []float64{1}
	overlapping.Runs = []Run{{To: 30}, {From: 20, To: 50}}
	for want, s := range map[string]Simulation{"no simulated row": {}, `"valve"`: short, "20:50": overlapping} {
		if _, err := s.Page(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestPercentNeverRoundsToNoneOrAll(t *testing.T) {
	percents := map[float64]string{0: "0%", 1: "100%", 0.9512: "95.1%", 0.0002: "0.02%", 0.99997: "99.997%"}
	for share, want := range percents {
		if got := words.Percent(share); got != want {
			t.Errorf("%v is %s, want %s", share, got, want)
		}
	}
}
