package serve

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/gpx/gpx/host/internal/ordered"
	"github.com/gpx/gpx/host/internal/present"
	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/host/internal/verdict"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk/linalg"
)

// reply has an error, a description, bands, or bands for each of several plans.
type reply struct {
	ID    json.RawMessage `json:"id,omitempty"`
	Error string          `json:"error,omitempty"`
	Model *description    `json:"model,omitempty"`
	Plans []*bands        `json:"plans,omitempty"`
	*progress
	*bands
}

type description struct {
	Kind    string   `json:"kind"`
	Inputs  []string `json:"inputs"`
	Outputs []string `json:"outputs"`
	// Lag is the number of past rows that a request needs.
	Lag int `json:"lag"`
	// Time lists the columns of the model's times. It is empty for a model that takes none.
	Time  []string          `json:"time,omitzero"`
	Units map[string]string `json:"units,omitempty"`
}

func describe(m model.Info, t timing) *description {
	d := &description{Kind: m.Kind, Lag: m.Lag, Time: t.described(), Units: map[string]string{}}
	d.Inputs = model.Names(model.Signals(m.Inputs))
	d.Outputs = model.Names(model.Signals(m.Outputs))
	for _, signal := range model.Signals(m.Inputs, m.Outputs) {
		if signal.Unit != "" {
			d.Units[signal.Name] = signal.Unit
		}
	}
	return d
}

type bands struct {
	Time        *times                      `json:"time,omitempty"`
	Outputs     ordered.Map[ordered.Object] `json:"outputs"`
	Limits      []limit                     `json:"limits,omitempty"`
	Diverged    int                         `json:"diverged"`
	BeyondRange ordered.Numbers             `json:"beyond_range,omitempty"`
	Verdict     verdict.Verdict             `json:"verdict"`
}

// times labels the steps, as the result CSV does.
type times struct {
	Name   string   `json:"name"`
	Values []string `json:"values"`
}

func timesOf(s model.Scope) *times {
	axis := s.Record.Time
	if axis == nil {
		return nil
	}
	t := &times{Name: axis.Name}
	for _, row := range s.Rows {
		t.Values = append(t.Values, axis.Label(row))
	}
	return t
}

type band struct {
	Level json.Number     `json:"level"` // in percent
	Lower ordered.Numbers `json:"lower"`
	Upper ordered.Numbers `json:"upper"`
}

type limit struct {
	Limit   string          `json:"limit"`
	PerStep ordered.Numbers `json:"per_step"`
	AnyStep score.Interval  `json:"any_step"`
}

func bandsOf(ctx context.Context, m model.Info, f *model.Forecast) (*bands, error) {
	paths, err := pathsOf(ctx, f)
	b := &bands{
		Time:        timesOf(f.Scope),
		Diverged:    f.Diverged,
		BeyondRange: verdict.BeyondRange(f),
		Verdict:     verdict.Judge(f, m.Findings, nil),
	}
	for o, c := range f.OutputColumns() {
		members := outputOf(m, f.Outputs[o])
		if paths != nil {
			members.Add("trajectories", rowsAsJSON(paths[o]))
		}
		b.Outputs.Add(c.Name, members)
	}
	for _, c := range f.Limits {
		_, share, _ := present.Probabilities(f, c)
		b.Limits = append(b.Limits, limit{c.Text(f.OutputColumns()), share, score.Wilson(c.AnyStep, f.Samples, 0.95)})
	}
	return b, err
}

// pathsOf returns the trajectories that a forecast keeps, trajectories × steps for each output.
func pathsOf(ctx context.Context, f *model.Forecast) (paths []linalg.Matrix, err error) {
	if f.Trajectories == nil {
		return nil, nil
	}
	for range f.Outputs {
		paths = append(paths, linalg.New(f.Samples, len(f.Rows)))
	}
	return paths, f.Trajectories.Each(ctx, func(t int, values linalg.Matrix) error {
		for o, own := range paths {
			own.Slice(0, own.Rows, t, t+1).CopyFrom(values.Slice(0, own.Rows, o, o+1))
		}
		return nil
	})
}

func rowsAsJSON(m linalg.Matrix) json.Marshaler {
	rows := make([]ordered.Numbers, m.Rows)
	for i := range rows {
		rows[i] = m.Row(i)
	}
	return ordered.Of(rows)
}

// outputOf has the columns of the result CSV.
func outputOf(m model.Info, o model.Output) (members ordered.Object) {
	for _, c := range present.OutputColumns(o) {
		members.Add(c.Name, c.Value)
	}
	var levels []band
	for _, b := range o.Bands {
		levels = append(levels, band{json.Number(fmt.Sprintf("%.12g", 100*b.Level)), b.Lower, b.Upper})
	}
	if len(levels) > 0 {
		members.Add("bands", ordered.Of(levels))
	}
	var jacobians ordered.Object
	for input, j := range o.Jacobian {
		jacobians.Add(m.Inputs[input].Name, rowsAsJSON(j))
	}
	if len(jacobians) > 0 {
		members.Add("jacobian", jacobians)
	}
	return members
}
