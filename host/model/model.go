// Package model holds what every model is and gives, whatever its family.
//
// A [Model] is data: it can be saved, described and opened without any plugin. Loading it with an
// [Engine] gives a [Runner], which answers a [Request] about a [Record] with a [Forecast].
// Packages narx and series are the families, which fit models. All values are in the data's units.
package model

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/host/internal/store"
	"github.com/gpx/gpx/host/internal/store/atomicfile"
	"github.com/gpx/gpx/host/internal/words"
	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/host/table"
	"github.com/gpx/gpx/sdk"
)

// Model is a fitted model. It names its components, and holds no connection to them.
type Model interface {
	Info() Info
	Describe() Description
	// Encode writes the bytes of the model file.
	Encode(w io.Writer) error
	// Load connects the model, and refuses it if a plugin is missing or now computes other values.
	Load(ctx context.Context, e Engine) (Runner, error)
}

// Runner is a model connected to its plugins. It is safe for concurrent use, and lasts as long as the
// engine's session or until a plugin dies. It may also be a [Baseliner], or [Dynamic].
type Runner interface {
	Run(ctx context.Context, req Request) (*Forecast, error)
}

// Baseliner is a runner that holds a linear model to be compared with.
type Baseliner interface {
	// Baseline returns that model's free run and one-step predictions, by output, at the positions of
	// the request's free run. They are empty if there is no such model.
	Baseline(ctx context.Context, req Request) (freeRun, oneStep []Prediction, err error)
}

// Info is what a caller must know to give a model data.
type Info struct {
	Kind    string // as the model file states it
	Title   string // the family's name for people
	Inputs  []Column
	Outputs []Column
	// Lag is the number of rows that a run needs before its first.
	Lag int
	// FeedsBack is false for a model that reads none of its own earlier outputs.
	FeedsBack bool
	// Period is the number of rows in the main cycle, or 0.
	Period int
	// Cycle is that period or, at uneven times, its length in their unit.
	Cycle float64
	// Clock has the step of the training data's times, if it had any.
	Clock *table.Clock
	// Rows says how to read the rows of a file for it.
	Rows       RowKind
	Components []plugins.Component
	// Findings are what the fit found that bears on every result.
	Findings []Finding
	// Known is what the fit was told of a plant, in the data's units and in rows.
	Known []sdk.KnownPath
	Provenance
}

// RowKind says what the rows of a model's data are.
type RowKind int

// The kinds.
const (
	Steps        RowKind = iota // a step apart; resampling holds each value until the next
	Measurements                // likewise, but no output is held
	Moments                     // at their own times
)

// Apply sets what a request must know of the kind.
func (k RowKind) Apply(req table.Request) table.Request {
	if req.Unheld = k != Steps; k == Moments {
		req.Spacing = table.AsTheyAre
	}
	return req
}

// PeriodWords words the period, in the unit of the times where they are dates.
func (m Info) PeriodWords() string {
	switch {
	case m.Period == 0:
		return "none"
	case m.Clock != nil && m.Clock.IsDate():
		return fmt.Sprintf("%d steps of %s", m.Period, m.Clock.Every())
	}
	return words.Count(m.Period, "row")
}

// Column is a signal, with what training saw of it.
type Column struct {
	Signal
	Mean     float64 `json:"mean"`
	Variance float64 `json:"variance"`
	Min      float64 `json:"min"`
	Max      float64 `json:"max"`
	// Median is set for the inputs of a plant, unless an earlier release fitted it.
	Median *float64 `json:"median,omitempty"`
	// Tie is set for an input of a plant that followed from the inputs before it.
	Tie *Tie `json:"tie,omitempty"`
	// Unbounded is true if the model is made to go beyond that range, as one with a trend is.
	Unbounded bool `json:"unbounded,omitempty"`
}

// Spread is the standard deviation in training or, for a column that was constant, its size. It is never 0.
func (c Column) Spread() float64 { return cmp.Or(math.Sqrt(c.Variance), math.Abs(c.Mean), 1) }

// Outside reports whether a value lies outside the training range.
func (c Column) Outside(value float64) bool { return value < c.Min || value > c.Max }

// ColumnOf describes a signal by its values, of which at least one is not a gap.
func ColumnOf(s Signal, values []float64) Column {
	b := score.BaselineOf(values)
	c := Column{Signal: s, Mean: b.Mean, Variance: b.Variance, Min: math.Inf(1), Max: math.Inf(-1)}
	for _, v := range values {
		if !math.IsNaN(v) {
			c.Min, c.Max = min(c.Min, v), max(c.Max, v)
		}
	}
	return c
}

// Provenance says how a model came about. Whoever read its training data fills it in.
type Provenance struct {
	Reading Reading `json:"reading"`
	// Config is the job that fits the model again.
	Config string `json:"config,omitempty"`
}

// Signals returns the names of columns.
func Signals(columns ...[]Column) (signals []Signal) {
	for _, list := range columns {
		for _, c := range list {
			signals = append(signals, c.Signal)
		}
	}
	return signals
}

// Family is a kind of model, as a file holds it.
type Family struct {
	Kind string
	// Decode reads and checks the model in a file of that kind, of any format up to the present one.
	Decode func(*File) (Model, error)
}

// Open reads and checks a model file of any of the families, such as narx.Family and series.Family.
func Open(path string, families ...Family) (Model, error) {
	file, err := store.Open(path, "model")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return Decode(file, families...)
}

// Decode is [Open] for a file that is open already.
func Decode(file *File, families ...Family) (Model, error) {
	kinds := make([]string, len(families))
	for i, f := range families {
		if kinds[i] = strconv.Quote(f.Kind); f.Kind == file.Kind {
			return f.Decode(file)
		}
	}
	return nil, fmt.Errorf("%s is of kind %q, and this needs a model of kind %s",
		file.Path, file.Kind, strings.Join(kinds, " or "))
}

// Save writes a model file, whole or not at all.
func Save(path string, m Model) error { return atomicfile.Write(path, m.Encode) }
