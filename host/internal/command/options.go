package command

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/table"
	"github.com/gpx/gpx/sdk/suggest"
)

// maxHorizon is the most rows that a count on the command line may ask for.
const maxHorizon = table.MaxRows

// checkCount refuses a number of things that was given and is out of range.
func checkCount(name string, n *int, most int) error {
	switch {
	case n == nil || 1 <= *n && *n <= most:
		return nil
	case most == math.MaxInt:
		return fmt.Errorf("%s must be 1 or more, not %d", name, *n)
	}
	return fmt.Errorf("%s must be between 1 and %d, not %d", name, most, *n)
}

func checkHoldout(share float64) error {
	if share < 0 || share >= 1 {
		return fmt.Errorf("holdout is a share between 0 and 1, such as 0.3, not %g", share)
	}
	return nil
}

// given returns a setting's value, or zero if it was not given.
func given[T any](setting *T) T { return *cmp.Or(setting, new(T)) }

// Drawing says how trajectories are drawn.
type Drawing struct {
	Samples   *int   `yaml:"samples" help:"number of trajectories (default 200)"`
	Propagate string `yaml:"propagate" help:"what is fed back: latent, noisy, or auto for what the fit chose (default auto)"`
}

func (d Drawing) validate() error {
	feedbacks := []string{string(model.Auto), string(model.Latent), string(model.Noisy)}
	if d.Propagate != "" && !slices.Contains(feedbacks, strings.ToLower(d.Propagate)) {
		return fmt.Errorf("propagate: %w", suggest.Unknown("value", d.Propagate, feedbacks))
	}
	return checkCount("samples", d.Samples, model.MaxSamples)
}

func (d Drawing) sampling(simulator string) model.Sampling {
	return model.Sampling{
		Simulator: simulator,
		Samples:   given(d.Samples),
		Feedback:  model.Feedback(strings.ToLower(d.Propagate)),
	}
}

// Levelling says which bands a result has.
type Levelling struct {
	Level []float64 `yaml:"level" help:"levels of the bands in percent, such as 80,95 (default 95)"`
}

func (l Levelling) validate() error {
	for i, level := range l.Level {
		if level <= 1 || level >= 100 || slices.Contains(l.Level[:i], level) {
			return fmt.Errorf("level %g: give distinct percentages above 1 and below 100, such as 80,95", level)
		}
	}
	return nil
}

func (l Levelling) levels() (levels []float64) {
	for _, level := range l.Level {
		levels = append(levels, level/100)
	}
	return levels
}

// Banding is [Levelling] for a model that may be calibrated.
type Banding struct {
	Levelling
	Raw bool `yaml:"raw" help:"give the posterior as it is, without the model's calibration"`
}

func (b Banding) bands() model.Bands { return model.Bands{Levels: b.levels(), Raw: b.Raw} }

// Limiting is [Banding] with limits on the outputs.
type Limiting struct {
	Banding
	Limit []string `yaml:"limit" flag:"repeat" help:"give the probability that an output crosses a value, such as 'pressure>400'"`
}

func (l Limiting) bands(outputs []model.Column) (model.Bands, error) {
	bands := l.Banding.bands()
	for _, text := range l.Limit {
		limit, err := model.ParseLimit(outputs, text)
		if err != nil {
			return bands, job.UsageError{Err: err}
		}
		bands.Limits = append(bands.Limits, limit)
	}
	return bands, nil
}
