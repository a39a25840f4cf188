package serve

import (
	"encoding/json"
	"fmt"

	"github.com/gpx/gpx/host/internal/ordered"
	"github.com/gpx/gpx/host/internal/present"
	"github.com/gpx/gpx/host/internal/validate"
	"github.com/gpx/gpx/host/internal/validate/score"
	"github.com/gpx/gpx/host/model"
)

// reply has an error, a description or bands.
type reply struct {
	ID    json.RawMessage `json:"id,omitempty"`
	Error string          `json:"error,omitempty"`
	Model *description    `json:"model,omitempty"`
	*bands
}

type description struct {
	Kind    string   `json:"kind"`
	Inputs  []string `json:"inputs"`
	Outputs []string `json:"outputs"`
	// Lag is the number of past rows that a request needs.
	Lag int `json:"lag"`
}

func describe(m model.Info) *description {
	return &description{m.Kind, model.Names(model.Signals(m.Inputs)), model.Names(model.Signals(m.Outputs)), m.Lag}
}

type bands struct {
	Outputs     ordered.Map[ordered.Object] `json:"outputs"`
	Limits      []limit                     `json:"limits,omitempty"`
	Diverged    int                         `json:"diverged"`
	BeyondRange ordered.Numbers             `json:"beyond_range,omitempty"`
	Verdict     validate.Verdict            `json:"verdict"`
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

func bandsOf(m model.Info, f *model.Forecast) *bands {
	b := &bands{Diverged: f.Diverged, BeyondRange: validate.BeyondRange(f), Verdict: validate.Judge(f, m.Findings, nil)}
	for o, c := range f.OutputColumns() {
		b.Outputs.Add(c.Name, outputOf(f.Outputs[o]))
	}
	for _, c := range f.Limits {
		_, share, _ := present.Probabilities(f, c)
		b.Limits = append(b.Limits, limit{c.Text(f.OutputColumns()), share, score.Wilson(c.AnyStep, f.Samples, 0.95)})
	}
	return b
}

// outputOf has the columns of the result CSV.
func outputOf(o model.Output) (members ordered.Object) {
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
	return members
}
