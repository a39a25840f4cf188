package narx

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gpx/gpx/host/internal/expr"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx/internal/lags"
	"github.com/gpx/gpx/sdk"
)

// meanSpec is a mean function that the user wrote, tied to the columns of a record but not yet to a layout.
type meanSpec struct {
	sdk.PriorMean
	text  string
	reads []sdk.Regressor // by variable
}

// specifyMeans reads mean functions, and connects those that are plugins.
func specifyMeans(ctx context.Context, e model.Engine, r Record, texts []string) (specs []meanSpec, err error) {
	for _, text := range texts {
		s, err := specifyMean(ctx, e, r, text)
		if err == nil && slices.ContainsFunc(specs, func(other meanSpec) bool { return other.Output == s.Output }) {
			err = errors.New("its output has a mean function already; join the two in one formula")
		}
		if err != nil {
			return nil, fmt.Errorf("mean %.200q: %w", text, err)
		}
		specs = append(specs, s)
	}
	return specs, nil
}

func specifyMean(ctx context.Context, e model.Engine, r Record, text string) (s meanSpec, err error) {
	written, err := expr.ParseMean(text)
	if err != nil {
		return s, err
	}
	if s.Output, err = model.FindSignal(r.Signals[r.Inputs:], written.Output); err != nil {
		return s, fmt.Errorf("an output must stand before the \"=\": %w", err)
	}
	if s.text, s.Formula = written.Text, written.Formula; s.Formula == nil {
		written.Reads, err = s.connect(ctx, e, e.Set(written.Call))
	} else {
		err = s.declare(written)
	}
	if err != nil {
		return s, err
	}
	for _, read := range written.Reads {
		column, err := model.FindSignal(r.Signals, read.Column)
		switch {
		case err != nil && s.Formula != nil && read.Lag == 0:
			return s, fmt.Errorf("%w; if it is a parameter, declare it after the formula, as in \"; %s=1\"",
				err, read.Column)
		case err != nil:
			return s, err
		case column >= r.Inputs && read.Lag == 0:
			return s, fmt.Errorf("output %q needs a lag, as in %[1]s@1", read.Column)
		case read.Lag < 0 || read.Lag > lags.MaxLag:
			return s, fmt.Errorf("the lag of %q must be between 0 and %d", read.Column, lags.MaxLag)
		}
		s.reads = append(s.reads, sdk.Regressor{Column: column, Lag: read.Lag})
	}
	if len(s.reads) == 0 {
		return s, errors.New("it reads no column; for an unknown offset, add constant to the kernel")
	}
	return s, nil
}

// declare names the variables and the parameters of a formula.
func (s *meanSpec) declare(written expr.Mean) error {
	info := &s.Term.Info
	for _, read := range written.Reads {
		info.Variables = append(info.Variables, fmt.Sprintf("%s@%d", read.Column, read.Lag))
	}
	for _, arg := range written.Call.Args {
		hyper := []sdk.Hyper{{Value: 1, Min: -sdk.Unbounded, Max: sdk.Unbounded}}
		if err := expr.SetHypers(hyper, arg.Value); err != nil {
			return fmt.Errorf("parameter %q: %w", arg.Key, err)
		}
		info.Parameters, s.Params = append(info.Parameters, sdk.Parameter{Name: arg.Key}), append(s.Params, hyper...)
	}
	return nil
}

// connect starts a plugin, and returns what the call gives each of its variables.
func (s *meanSpec) connect(ctx context.Context, e model.Engine, call expr.Call) (reads []expr.Lagged, err error) {
	if s.Term, err = e.Plugins.Mean(ctx, call.Name); err != nil {
		return nil, err
	}
	if s.Term.Options, err = call.Options(s.Term.Info); err != nil {
		return nil, err
	}
	for _, name := range s.Term.Info.Variables {
		text, given := call.Value(name)
		if !given {
			return nil, fmt.Errorf("say which column its variable %q reads, as in %[1]s=COLUMN@1", name)
		}
		reads = append(reads, expr.ParseLagged(text))
	}
	s.Params, err = call.Hypers(s.Term)
	return reads, err
}

// withMeanLags settles the lags of the columns that mean functions read: those that they read, and any that
// the structure gives.
func (e Engine) withMeanLags(ctx context.Context, r Record, s Structure) (Structure, error) {
	specs, err := specifyMeans(ctx, e.Engine, r, s.Means)
	if err != nil || len(specs) == 0 {
		return s, err
	}
	var reads []sdk.Regressor
	for _, spec := range specs {
		reads = append(reads, spec.reads...)
	}
	s.Lags, err = s.lags().SetsWith(r, reads)
	return s, err
}

// placeMeans returns the trainer's mean functions over the layout of a model's one member, and notes them in it.
// They start from the parameters of the origin, if there is one.
func (t trainer) placeMeans(
	ctx context.Context,
	e model.Engine,
	r Record,
	m *Model,
	from origin,
) ([]sdk.PriorMean, error) {
	specs, err := specifyMeans(ctx, e, r, t.means)
	if err != nil {
		return nil, err
	}
	member := &m.Members[0]
	var live []sdk.PriorMean
	for i, s := range specs {
		for _, read := range s.reads {
			column := slices.Index(member.Layout.Regressors, read)
			if column < 0 {
				return nil, fmt.Errorf("a mean function reads %s, which the layout lacks; add it",
					m.regressorName(read))
			}
			s.Term.Columns = append(s.Term.Columns, column)
		}
		if from.Member != nil && (i >= len(from.Means) || len(from.Means[i].Parameters) != len(s.Params)) {
			return nil, fmt.Errorf("mean %.200q had other parameters in the earlier model; fit afresh", s.text)
		}
		if from.hold {
			s.PriorMean = s.Trained(from.Means[i].estimates())
		}
		for j := 0; from.Member != nil && j < len(s.Params); j++ {
			s.Params[j].Value = from.Means[i].Parameters[j].Value
		}
		stored := Mean{Output: s.Output, Text: s.text, Formula: s.Formula, Regressors: s.Term.Columns}
		stored.Variables = s.Term.Info.Variables
		for j, h := range s.Params {
			name, fixed := s.Term.Info.Parameters[j].Name, h.Fixed || h.Min == h.Max
			parameter := MeanParameter{Name: name, Min: h.Min, Max: h.Max, Fixed: fixed}
			stored.Parameters = append(stored.Parameters, parameter)
		}
		if s.Formula == nil {
			plugin, err := e.Plugins.Store(ctx, s.Term.Info, s.Term.Options)
			if err != nil {
				return nil, err
			}
			stored.Plugin = &plugin
		}
		member.Means, live = append(member.Means, stored), append(live, m.withScaling(member.Layout, s.PriorMean))
	}
	return live, nil
}
