package model

import (
	"fmt"
	"math"
	"regexp"
	"strconv"

	"github.com/gpx/gpx/sdk/linalg"
)

const (
	// MaxSamples is the most trajectories in one simulation.
	MaxSamples = 10_000_000
	// MaxKept is the most that a forecast can keep.
	MaxKept = 100_000
)

// Request says what to forecast. A model refuses the parts that it cannot follow.
type Request struct {
	// Data holds the rows to forecast: their inputs and, where they were measured, their outputs.
	Data Record
	// Horizon is the number of rows to forecast where there is no Data, which suits a model without
	// inputs. With Data, a Horizon above 0 ends each run after that many steps.
	Horizon int
	// Ahead, if above 0, predicts each row from the outputs measured that many rows before it.
	// 0 is a free run, which reads no measured output after its start.
	Ahead int
	Start Start
	Sampling
	Bands
}

// HasData reports whether the rows to forecast are given, and not counted by the horizon.
func (r Request) HasData() bool { return len(r.Data.Experiments) > 0 }

// Planned returns the request to simulate planned inputs (steps × inputs) that follow the latest
// measurements (rows × the inputs, then the outputs).
func (m Info) Planned(past, plan linalg.Matrix) (Request, error) {
	signals, inputs := Signals(m.Inputs, m.Outputs), len(m.Inputs)
	if past.Cols != len(signals) || plan.Cols != inputs || plan.Rows < 1 {
		return Request{}, fmt.Errorf("the past is %d × %d and the plan %d × %d; "+
			"the model needs %d columns in the past, and a plan of %d with at least one row",
			past.Rows, past.Cols, plan.Rows, plan.Cols, len(signals), inputs)
	}
	before := Record{
		Signals:     signals,
		Inputs:      inputs,
		Values:      past,
		Experiments: []Span{{To: past.Rows}},
		Labels:      Labels{Source: "past"},
	}
	req := Request{Start: Start{From: PastRows, Past: before}}
	if inputs == 0 {
		req.Horizon = plan.Rows
		return req, nil
	}
	req.Data = Blank(signals, inputs, plan.Rows, 0, nil)
	req.Data.Values.Slice(0, plan.Rows, 0, inputs).CopyFrom(plan)
	return req, nil
}

// Start says what comes before the rows to forecast.
type Start struct {
	From From
	// Init is the number of rows that OwnRows takes. Nil is the model's lag.
	Init *int
	// Past holds the rows for PastRows, with every input and output. Its last experiment counts.
	Past Record
	// FirstRow, for a model that depends on time itself, is the number that row 0 of the given rows
	// would have in the training file. Nil finds it from their times or values.
	FirstRow *int
	// Stream is the one whose rows Past holds, if any. See [Stream.Start].
	Stream *Stream
}

// From is a kind of start.
type From int

// The kinds of start.
const (
	OwnRows  From = iota // the first rows of the data, which are then not forecast
	PastRows             // the end of other rows
	Training             // the end of the training data
	Steady               // the state at which the model rests under the first input
	Prior                // nothing: a fresh series, timed like the training one
)

// String words the start, as in "a run from …". It is empty for OwnRows.
func (s Start) String() string {
	return [...]string{
		PastRows: "the end of " + s.Past.Source,
		Training: "the end of the training data",
		Steady:   "the steady state",
		Prior:    "nothing",
	}[s.From]
}

// Sampling says how to draw trajectories. The zero value uses the defaults.
type Sampling struct {
	Simulator string // a name, with arguments or without
	Samples   int
	Feedback  Feedback
	Seed      *uint64 // nil is the engine's
	// Keep asks for the trajectories themselves. The forecast must then be closed.
	Keep bool
	// KeepFirst, if above 0, says that so many of them are enough, as for a picture.
	KeepFirst int
}

// Feedback says what a simulation feeds back.
type Feedback string

// The kinds of feedback.
const (
	Auto   Feedback = "auto"   // what the model's calibration chose, else Latent
	Latent Feedback = "latent" // the function's value: suits measurement noise
	Noisy  Feedback = "noisy"  // that value plus noise: suits process noise
)

// Bands says what to compute besides the mean, the standard deviation and the 95% band.
type Bands struct {
	Levels []float64 // of further central bands, between 0 and 1
	Limits []Limit
	Raw    bool // gives the posterior as it is, without the model's calibration
	Median bool // asks for it too, of a model that has one to give
}

// Limit is a threshold on the observations of one output.
type Limit struct {
	Output    int
	Threshold float64
	Above     bool
}

var limitForm = regexp.MustCompile(`^(.+?)\s*([<>])=?\s*([^<>\s]+)\s*$`)

// ParseLimit reads a condition on one of a model's outputs, such as "pressure>400".
func ParseLimit(outputs []Column, text string) (Limit, error) {
	parts := limitForm.FindStringSubmatch(text)
	if parts == nil {
		return Limit{}, fmt.Errorf(
			"limit %q: write OUTPUT>VALUE or OUTPUT<VALUE, in quotes so that the shell leaves it alone",
			text,
		)
	}
	threshold, err := strconv.ParseFloat(parts[3], 64)
	if err != nil || math.IsNaN(threshold) || math.IsInf(threshold, 0) {
		return Limit{}, fmt.Errorf("limit %q: %q is not a number", text, parts[3])
	}
	output, err := FindSignal(Signals(outputs), parts[1])
	if err != nil {
		return Limit{}, fmt.Errorf("limit %q: %w", text, err)
	}
	return Limit{Output: output, Threshold: threshold, Above: parts[2] == ">"}, nil
}

// Text words the limit as [ParseLimit] reads it.
func (l Limit) Text(outputs []Column) string {
	sign := "<"
	if l.Above {
		sign = ">"
	}
	return fmt.Sprintf("%s%s%g", outputs[l.Output].Name, sign, l.Threshold)
}
