package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gpx/gpx/host/internal/control/response"
	"github.com/gpx/gpx/host/internal/expr"
	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/present"
	"github.com/gpx/gpx/host/internal/present/chart"
	"github.com/gpx/gpx/host/internal/resultfile"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk/suggest"
)

var responseCommand = job.Command{
	Name:    "response",
	Summary: "Show a model's gains, delays and poles, and its step, frequency or static response",
	Step:    true,
	Example: `gpx response tank.gpx --plot step.png
gpx response tank.gpx --at valve=0.4 --kind frequency -o bode.csv --plot bode.png
gpx response tank.gpx --json    # linear.A, B, C, D and dt are ready for python-control or MATLAB`,
	New: func() job.Task { return &Response{} },
}

// Response analyses a model about an operating point.
type Response struct {
	Model string   `yaml:"model" flag:"arg,path,required" help:"model file; in a job, the last one fitted unless it is given"`
	At    []string `yaml:"at" flag:"pairs" help:"inputs at the operating point, such as valve=0.4,pump=2 (default: their medians in training)"`
	Kind  string   `yaml:"kind" help:"step, frequency or static (default step)"`
	Step  []string `yaml:"step" flag:"pairs" help:"sizes of the steps, such as valve=-0.2 (default: a tenth of each input's training range)"`
	Out   string   `yaml:"out" flag:"path,out,table,-o" help:"CSV, xlsx or Parquet file for the response of each pair, with its band; - is standard output"`
	Plot  string   `yaml:"plot" flag:"path,out" help:"PNG, SVG or PDF file for a plot of those responses"`
}

func (r *Response) kind() response.Kind {
	return cmp.Or(response.Kind(strings.ToLower(r.Kind)), response.Step)
}

// Validate implements job.Validator.
func (r *Response) Validate() error {
	kinds := []string{string(response.Step), string(response.Frequency), string(response.Static)}
	if !slices.Contains(kinds, string(r.kind())) {
		return suggest.Unknown("kind", r.Kind, kinds)
	}
	return Pictures{Plot: r.Plot}.validate()
}

// Run implements job.Task.
func (r *Response) Run(ctx context.Context, env job.Env) (job.Result, error) {
	l, err := Applying{Model: r.Model}.load(ctx, env)
	if err != nil {
		return nil, err
	}
	at, errAt := byInput("at", r.At, l.info.Inputs)
	step, errStep := byInput("step", r.Step, l.info.Inputs)
	if err := cmp.Or(errAt, errStep); err != nil {
		return nil, err
	}
	if slices.Contains(step, 0) {
		return nil, job.Usagef("--step: a step of 0 has no response")
	}
	a, err := l.analyse(ctx, response.Request{At: at, Step: step})
	if err != nil {
		return nil, err
	} else if a == nil {
		return nil, fmt.Errorf("%s is not a model of a plant with inputs, so it has no responses", r.Model)
	}
	defer a.Close()
	summary := present.Joined{present.Response{Analysis: a, Detailed: true}, present.Written{r.Out, r.Plot}}
	summary = append(summary, l.provenance())
	if r.Out == "" && r.Plot == "" {
		return summary, nil
	}
	curves, err := a.Responses(ctx, r.kind())
	if err == nil && r.Plot != "" {
		err = chart.Save(r.Plot, present.ResponseFigure(a, r.kind(), curves))
	}
	if err != nil {
		return nil, err
	}
	return summary, env.WriteTable(r.Out, func(out resultfile.Cells) error {
		present.WriteResponses(out, a, r.kind(), curves)
		return nil
	})
}

// analyse returns nil for a model that has no responses.
func (l loaded) analyse(ctx context.Context, req response.Request) (*response.Analysis, error) {
	dynamic, ok := l.runner.(model.Dynamic)
	if !ok || len(l.info.Inputs) == 0 {
		return nil, nil
	}
	return response.Analyse(ctx, dynamic, l.info, req)
}

// gains is the short summary that follows a fit, with the changes since any earlier model. A model too large to analyse
// is still a model.
func (l loaded) gains(ctx context.Context, env job.Env, earlier *loaded) (present.Joined, error) {
	a, err := l.analyse(ctx, response.Request{})
	if errors.Is(err, response.ErrTooLarge) {
		env.Tell("No gains are shown: " + err.Error())
		return nil, nil
	} else if a == nil {
		return nil, err
	}
	a.Close()
	if earlier == nil {
		return present.Joined{present.Response{Analysis: a}}, nil
	}
	changes, err := earlier.changes(ctx, a, l.info.Clock)
	return present.Joined{present.Response{Analysis: a}, changes}, err
}

// byInput reads NAME=VALUE pairs, several to an item if commas part them. An input that is not named is NaN.
func byInput(flag string, items []string, inputs []model.Column) ([]float64, error) {
	return byName(flag, "INPUT", items, len(inputs), func(name string) (int, error) {
		return model.FindSignal(model.Signals(inputs), name)
	})
}

// byName is byInput for any names, of which find gives the places.
func byName(flag, kind string, items []string, count int, find func(name string) (int, error)) ([]float64, error) {
	values := slices.Repeat([]float64{math.NaN()}, count)
	for _, item := range items {
		pairs, err := expr.List(item)
		if err != nil {
			return nil, job.Usagef("--%s: %w", flag, err)
		}
		for _, pair := range pairs {
			at := strings.LastIndex(pair, "=")
			value, err := strconv.ParseFloat(strings.TrimSpace(pair[at+1:]), 64)
			if at < 0 || err != nil || !(math.Abs(value) < model.MaxValue) {
				return nil, job.Usagef("--%s: %q is not of the form %s=NUMBER", flag, pair, kind)
			}
			place, err := find(pair[:at])
			if err != nil {
				return nil, job.Usagef("--%s: %w", flag, err)
			}
			values[place] = value
		}
	}
	return values, nil
}
