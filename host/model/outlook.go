package model

import (
	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// Outlook is all that a fit and a forecast of one series gave, where the model itself is not kept.
type Outlook struct {
	ID string // empty for the only series of a file
	// Parent is the id of the sum that it is a part of, if any.
	Parent string `json:",omitempty"`
	// Failure says why it has nothing else.
	Failure string
	// Past holds the rows that were fitted: the regressors, then the series.
	Past   Record
	Period int // rows in the main cycle, or 0
	// Component names the series model, or the one that it chose.
	Component string
	Terms     []sdk.SeriesTerm // of Past
	Notes     []string
	// Cautions are the reasons to doubt the forecast that its rows give.
	Cautions []string
	Ahead    *Forecast
	// The rest is nil unless it was asked for. Components are of Past.
	Totals     *Totals
	Components *sdk.Decomposition
	Backtest   *Backtest
	Paths      linalg.Matrix `json:",omitzero"` // paths × positions of Ahead
}

// Totals is the distribution of sums of consecutive rows of a forecast. It has no latent deviation.
type Totals struct {
	Output
	// Spans holds the positions in each sum.
	Spans []Span
	// Measured is the sum of the rows before the forecast that lie in the same period as its first,
	// such as the month so far. It is no part of the first total, and NaN if one of those rows is a gap.
	Measured Score
}

// Backtest scores forecasts from earlier origins, each fitted to the rows before it.
type Backtest struct {
	Windows int
	// Season is the lag of the seasonal naive forecast, and of the errors that scale the scores.
	Season int
	Model  ScaledScores
	Naive  ScaledScores
	// Forecasts holds the model's of the last rows of the series, window after window.
	Forecasts Prediction
	Means     []float64 // of those, since Forecasts has the medians in their place
}

// ScaledScores say how well a series was forecast, in terms that can be compared between series.
type ScaledScores = score.Scaled
