package search

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/host/internal/expr"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx/internal/heldout"
	"github.com/gpx/gpx/host/narx/internal/lags"
	"github.com/gpx/gpx/internal/testbin"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/plugintest"
)

// scored returns a trial whose held-out errors are independent of any other's, with some log score.
func scored(key sdk.Key, score float64, evidence *float64) *trial {
	errors := plugintest.Points(key, 1, 2000)
	floats.Scale(math.Exp(score), errors.Data)
	return &trial{misses: heldout.Misses{Matrix: errors}, score: score, evidence: evidence}
}

func weights(s *search) (all []float64) {
	s.favourite = s.mostEvident()
	s.stack()
	for _, t := range s.trials {
		all = append(all, t.weight)
	}
	return all
}

func TestEvidenceChoosesUnlessAnotherForecastsClearlyBetter(t *testing.T) {
	for name, c := range map[string]struct {
		rival *trial
		alone bool
	}{
		"less evidence":          {scored(2, -0.2, new(90.0)), true},
		"a little more evidence": {scored(2, -0.2, new(103.0)), true},
		"far more evidence":      {scored(2, 0, new(150.0)), false},
		"none, and near":         {scored(2, -0.2, nil), true},
		"none, and far better":   {scored(2, -0.5, nil), false},
	} {
		s := &search{menu: menu{stacks: true}, trials: []*trial{scored(1, 0, new(100.0)), c.rival}}
		if got := weights(s); (got[0] == 1) != c.alone || got[0]+got[1] != 1 {
			t.Errorf("%s: the weights are %v", name, got)
		}
	}
}

func TestAModelThatRunsAwayCountsOnlyIfAllDo(t *testing.T) {
	s := &search{menu: menu{stacks: true}, trials: []*trial{scored(1, 0, nil), scored(2, -1, nil), scored(3, 0.1, nil)}}
	s.trials[1].runsAway = true
	if got := weights(s); got[1] != 0 || got[0] == 0 || got[2] == 0 {
		t.Errorf("the weights are %v", got)
	}
	s.trials[0].runsAway, s.trials[2].runsAway = true, true
	if got := weights(s); !slices.Equal(got, []float64{0, 1, 0}) {
		t.Errorf("if all run away, the weights are %v", got)
	}
}

func TestTheUserNarrowsTheMenu(t *testing.T) {
	e, err := model.NewEngine(testbin.Plugins(t))
	if err != nil {
		t.Fatal(err)
	}
	e.Defaults.Candidates = []string{"paths", "statespace", "absent", "lags with linear", "lags"}
	e.Defaults.FurtherCandidates = []string{"statespace(criterion=free-run)", "lags with rbf"}
	e.Defaults.Kernels, e.Defaults.CurveKernels = []string{"rq"}, []string{"matern32"}
	r := model.RecordOf([]string{"u"}, []string{"y"}, plugintest.Points(1, 100, 2))
	set := func(name, key, value string) expr.Settings {
		return expr.Settings{{Name: name, Args: []expr.Arg{{Key: key, Value: value}}}}
	}
	for _, c := range []struct {
		req      Request
		given    lags.Given
		settings expr.Settings
		want     string
	}{
		{want: "paths:matern32 statespace:matern32 :linear :rq | statespace(criterion=free-run):matern32 :rbf"},
		{given: lags.Given{NA: new(2)}, want: ":linear :rq | :rbf"},
		{req: Request{Approximation: "fitc"}, want: "fitc:linear fitc:rq | fitc:rbf"},
		{req: Request{Approximation: "statespace(states=2)"}, want: "statespace(states=2):matern32 |"},
		{req: Request{Kernel: "rbf(on=u)"}, want: ":rbf(on=u) :rbf(on=u) | :rbf(on=u)"},
		{settings: set("statespace", "criterion", "whitened"), want: "statespace:matern32 |"},
		{settings: set("rbf", "variance", "2"), want: ":rbf |"},
	} {
		e.Settings = c.settings
		c.req.Lags, _ = lags.NewSpace(r, c.given)
		m, err := newMenu(t.Context(), e, c.req, r)
		var got []string
		for _, list := range [][]candidate{m.first, m.further} {
			for _, c := range list {
				got = append(got, c.approximation+":"+c.kernel.Text)
			}
			got = append(got, "|")
		}
		if text := strings.Join(got[:len(got)-1], " "); err != nil || text != c.want {
			t.Errorf("got %q (%v), want %q", text, err, c.want)
		}
	}
}
