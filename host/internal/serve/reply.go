package serve

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"

	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/summary"
	"github.com/gpx/gpx/host/internal/validate/score"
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

type bands struct {
	Outputs  job.Named[output] `json:"outputs"`
	Limits   []limit           `json:"limits,omitempty"`
	Diverged int               `json:"diverged"`
}

// output has the columns of the result CSV.
type output struct {
	Mean     numbers `json:"mean"`
	SD       numbers `json:"sd"`
	Lower    numbers `json:"lower"`
	Upper    numbers `json:"upper"`
	LatentSD numbers `json:"latent_sd"`
	Bands    []band  `json:"bands,omitempty"`
}

type band struct {
	Level float64 `json:"level"`
	Lower numbers `json:"lower"`
	Upper numbers `json:"upper"`
}

type limit struct {
	Limit   string         `json:"limit"`
	PerStep numbers        `json:"per_step"`
	AnyStep score.Interval `json:"any_step"`
}

// outputOf takes a series whose bands are at levels: first the percents that were asked for, and 0.95 somewhere.
func outputOf(s summary.Series, levels, percents []float64) output {
	standard := slices.Index(levels, 0.95)
	out := output{Mean: s.Mean, SD: s.SD, Lower: s.Lower[standard], Upper: s.Upper[standard], LatentSD: s.LatentSD}
	for l, percent := range percents {
		out.Bands = append(out.Bands, band{percent, s.Lower[l], s.Upper[l]})
	}
	return out
}

// numbers is a list in which what is not finite is null.
type numbers []float64

func (n numbers) MarshalJSON() ([]byte, error) {
	text := []byte("[")
	for i, v := range n {
		if i > 0 {
			text = append(text, ',')
		}
		if math.IsNaN(v) || math.IsInf(v, 0) {
			text = append(text, "null"...)
		} else {
			text = strconv.AppendFloat(text, v, 'g', -1, 64)
		}
	}
	return append(text, ']'), nil
}
