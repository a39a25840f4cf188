package narx

import (
	"github.com/gpx/gpx/host/internal/cluster/shard"
	"github.com/gpx/gpx/host/internal/sampling"
	"github.com/gpx/gpx/host/internal/spool"
	"github.com/gpx/gpx/host/internal/store"
	"github.com/gpx/gpx/host/narx/internal/arx"
	"github.com/gpx/gpx/host/narx/internal/diagnose"
	"github.com/gpx/gpx/host/narx/internal/heldout"
)

// These name what the declarations of this package show of internal ones.
type (
	// Baseline is the linear model against which a plant's is judged.
	Baseline = arx.Model
	// Calibration is what held-out runs say of the bands.
	Calibration = heldout.Calibration
	// FaultKind says what is wrong with some rows of a log.
	FaultKind = diagnose.FaultKind
	// Settled is a request with every default filled in.
	Settled = sampling.Settled
	// DrawOptions say what to draw beyond what a request does.
	DrawOptions = sampling.Options
	// Draw is the raw result of a simulation. It must be closed.
	Draw = sampling.Draw
	// Shard is one of several shares of a [Draw].
	Shard = shard.Shard
	// DrawScaling says how to read the samples of one output.
	DrawScaling = sampling.Scaling
	// Allowance is what a band adds to the samples.
	Allowance = sampling.Allowance
	// Sightings say when an output was measured before a run.
	Sightings = sampling.Sightings
	// Tallier is a simulator that counts its own samples.
	Tallier = sampling.Tallier
	// Samples are the trajectories of a [Draw].
	Samples = spool.Samples
	// SamplePart holds some of them.
	SamplePart = spool.Part
	// SampleShape gives their dimensions.
	SampleShape = spool.Shape
	// SampleReader reads them in order.
	SampleReader = spool.Reader
	// SampleVisit is called with each piece of them.
	SampleVisit = spool.Visit
	// Entry is a named piece of a file.
	Entry = store.Entry
	// Gap is a stretch within an input's training range that holds no training value.
	Gap = sampling.Gap
	// BaselinePrediction is what a [Baseline] predicts.
	BaselinePrediction = arx.Prediction
)
