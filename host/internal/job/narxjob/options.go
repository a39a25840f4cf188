package narxjob

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/summary"
	"github.com/gpx/gpx/host/narx"
	"github.com/gpx/gpx/sdk/suggest"
)

// Drawing says how trajectories are drawn.
type Drawing struct {
	Samples   *int   `yaml:"samples" help:"number of trajectories (default 200)"`
	Propagate string `yaml:"propagate" help:"what is fed back: latent, noisy, or auto for what the fit chose (default auto)"`
}

func (d Drawing) validate() error {
	feedbacks := []string{string(narx.Auto), string(narx.Latent), string(narx.Noisy)}
	if d.Propagate != "" && !slices.Contains(feedbacks, strings.ToLower(d.Propagate)) {
		return fmt.Errorf("propagate: %w", suggest.Unknown("value", d.Propagate, feedbacks))
	}
	if d.Samples != nil && (*d.Samples < 1 || *d.Samples > narx.MaxSamples) {
		return fmt.Errorf("samples must be between 1 and %d, not %d", narx.MaxSamples, *d.Samples)
	}
	return nil
}

func (d Drawing) sampling(simulator string) narx.Sampling {
	return narx.Sampling{Simulator: simulator, Samples: valueOr(d.Samples, 0), Feedback: narx.Feedback(strings.ToLower(d.Propagate))}
}

// Banding says which bands a result has.
type Banding struct {
	Level []float64 `yaml:"level" help:"levels of the bands in percent, such as 80,95 (default 95)"`
	Raw   bool      `yaml:"raw" help:"give the posterior as it is, without the model's band factor"`
}

func (b Banding) validate() error { return job.CheckLevels(b.Level) }

func (b Banding) bands() narx.Bands {
	bands := narx.Bands{Raw: b.Raw}
	for _, level := range b.Level {
		bands.Levels = append(bands.Levels, level/100)
	}
	return bands
}

var limitForm = regexp.MustCompile(`^(.+?)\s*([<>])=?\s*([^<>\s]+)\s*$`)

// ParseLimit reads a condition on one of a model's outputs, such as "pressure>400".
func ParseLimit(m *narx.Model, text string) (summary.Limit, error) {
	parts := limitForm.FindStringSubmatch(text)
	if parts == nil {
		return summary.Limit{}, fmt.Errorf("limit %q: write OUTPUT>VALUE or OUTPUT<VALUE, in quotes so that the shell leaves it alone", text)
	}
	threshold, err := strconv.ParseFloat(parts[3], 64)
	if err != nil || math.IsNaN(threshold) || math.IsInf(threshold, 0) {
		return summary.Limit{}, fmt.Errorf("limit %q: %q is not a number", text, parts[3])
	}
	output, err := m.FindOutput(parts[1])
	if err != nil {
		return summary.Limit{}, fmt.Errorf("limit %q: %w", text, err)
	}
	return summary.Limit{Output: output, Threshold: threshold, Above: parts[2] == ">"}, nil
}
