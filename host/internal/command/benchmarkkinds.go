package command

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gpx/gpx/host/internal/benchmark"
	"github.com/gpx/gpx/host/internal/job"
)

// dataKind is a kind of data set in a suite.
type dataKind struct {
	commands       []job.Command // in the order of their names too
	group, measure string
	scoring        []string // the keys of [benchmark.Scoring] that it takes
}

func dataKinds() []dataKind {
	return []dataKind{
		{[]job.Command{fitCommand, simulateCommand}, "Free runs", "RMSE", nil},
		{[]job.Command{fitCommand, predictCommand}, "Predictions", "RMSE", nil},
		{[]job.Command{forecastCommand}, "Forecasts", "MASE", []string{"season", "sample"}},
		{[]job.Command{fitSeriesCommand}, "Rolling forecasts", "RMSE", nil},
		{[]job.Command{periodCommand}, "Periods", "log error", []string{
			"true-period", "catalogue", "tolerance", "sample",
		}},
		{[]job.Command{smoothCommand}, "Smoothing", "RMSE", []string{"truth", "sample"}},
	}
}

func (k dataKind) names() (names []string) {
	for _, c := range k.commands {
		names = append(names, c.Name)
	}
	return names
}

// suiteCommands names those that a suite may have sections for.
func suiteCommands() (names []string) {
	for _, k := range dataKinds() {
		names = append(names, k.names()...)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// settle fills in what a trial takes from its data set, and finds a wrong call. first is the data set's first
// command, without the method's keys.
func (t *trial) settle(env job.Env, first job.Task, sums benchmark.Sums) error {
	var err error
	switch task := t.steps[len(t.steps)-1].Task.(type) {
	case *Simulate:
		if task.Horizon != 0 {
			return errors.New("simulate: the rows past a horizon have no measurements; name test rows instead")
		}
		err = settlePlant(first.(*Fit), &task.Applying, &task.Initialising, task.StartFrom != "", sums)
	case *Predict:
		err = settlePlant(first.(*Fit), &task.Applying, &task.Initialising, false, sums)
	case *Forecast:
		if len(task.Reconcile) > 0 {
			return errors.New("forecast: a benchmark scores each series alone; leave out reconcile")
		}
		if periods := first.(*Forecast).shared().Periods; t.scoring.Season == nil && len(periods) > 0 {
			t.scoring.Season = new(max(int(math.Round(periods[0])), 1))
		}
		if len(task.Regressors) > 0 {
			task.Future = task.Data // Only the check reads it, since the test rows hold the regressors.
			defer func() { task.Future = "" }()
		}
	case *FitSeries:
		if task.Holdout == 0 {
			return errors.New("qpgp fit: holdout is missing: the share of the rows, at the end, to score on")
		}
	case *Rhythms:
		err = checkTruth(task, t.scoring)
	}
	for _, step := range t.steps {
		env.Common = step.Common
		if fault := cmp.Or(env.Validate(), job.Check(env, step.Task)); fault != nil {
			return fmt.Errorf("%s: %w", step.Name, fault)
		}
	}
	return err
}

// settlePlant gives a test the fit's files and its init, unless it has its own, and keeps it off the training rows.
func settlePlant(fit *Fit, test *Applying, start *Initialising, started bool, sums benchmark.Sums) error {
	if test.Model = "the fit's"; len(test.Data) == 0 {
		test.Data = fit.Data
	}
	if !started {
		if start.Init = cmp.Or(start.Init, fit.Init); start.Init == nil {
			return errors.New("init is missing: the leading test rows that start a run, the same for every method")
		}
	}
	from, to := fit.RowRange()
	first, end := test.RowRange()
	trained := func(output string) bool { return sameColumn(output, fit.Outputs...) }
	outputs := test.source().Outputs
	if first+given(start.Init) >= to || end <= from || test.Sheet != fit.Sheet ||
		len(outputs) > 0 && !slices.ContainsFunc(outputs, trained) {
		return nil
	}
	for _, a := range fit.Data {
		for _, b := range test.Data {
			sumA, errA := sums.Of(a)
			sumB, errB := sums.Of(b)
			if err := cmp.Or(errA, errB); err != nil {
				return err
			}
			if sumA == sumB {
				return fmt.Errorf("the fit would read test rows of %s; test on another file, other rows or other "+
					"outputs", fileName(b))
			}
		}
	}
	return nil
}

func sameColumn(name string, others ...string) bool {
	return slices.ContainsFunc(others, func(other string) bool { return strings.EqualFold(name, other) })
}

// checkTruth makes sure that signals have something to be scored against.
func checkTruth(r *Rhythms, s benchmark.Scoring) error {
	switch {
	case r.smooths && s.Truth == "":
		return errors.New("truth is missing: the column with the true values of the rows to score")
	case r.smooths && sameColumn(s.Truth, r.Column, r.Error):
		return fmt.Errorf("the fit would read the truth, %q; give the true values a column of their own", s.Truth)
	case !r.smooths && r.ID == "" && (s.TruePeriod == nil || s.Catalogue != ""):
		return errors.New("one signal needs a true-period, and no catalogue")
	case !r.smooths && r.ID != "" && (s.TruePeriod != nil || s.Catalogue == ""):
		return fmt.Errorf("several signals need a catalogue with the columns %s and period, and no true-period", r.ID)
	}
	return nil
}
