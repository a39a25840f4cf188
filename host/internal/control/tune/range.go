package tune

import (
	"context"

	"github.com/gpx/gpx/host/internal/control/response"
)

const (
	// inset is how far within the ends of the input's logged range they are tried, as a share of it. At the very ends a
	// curve has rows on one side only.
	inset = 0.1
	// serves is the least share of its own best speed that each point must get from a common setting.
	serves = 0.5
)

// Range says how settings do towards both ends of the input's logged range.
type Range struct {
	Ends []End `json:"ends"`
	// Common are the fastest settings within the limit at both ends and at the operating point, if there are any.
	Common *Settings `json:"common"`
	// OneSettingServes is true if those are at least half as fast, at each of the three, as its own.
	OneSettingServes bool `json:"one_setting_serves"`
}

// End is one more operating point.
type End struct {
	At float64 `json:"at"`
	// Margins are those of the result's settings there.
	Margins Margins `json:"margins"`
	// Fastest are the point's own settings, if it has any.
	Fastest *Settings `json:"fastest"`
}

func (r *Result) overRange(
	ctx context.Context, a *response.Analysis, s search, here response.Sampled,
) (over Range, _ error) {
	fastest := func(s search, plants ...response.Sampled) (*Settings, error) {
		best, found, err := s.fastest(ctx, plants...)
		if !found {
			return nil, err
		}
		return new(best.stretched(a.Interval)), err
	}
	c, plants, speed := a.Inputs[r.Input], []response.Sampled{here}, 0.0
	if r.Check == nil {
		speed = r.speed()
	} else if r.Fastest != nil {
		speed = r.Fastest.speed()
	}
	for _, share := range []float64{inset, 1 - inset} {
		end := End{At: c.Min + share*(c.Max-c.Min)}
		moved, err := a.Moved(r.Input, end.At)
		if err != nil {
			return over, err
		}
		plant, err := moved.Sampled(ctx, r.Input, r.Output)
		if err != nil {
			return over, err
		}
		if sign, agreed := direction(plant); agreed >= sureSign {
			own := s
			own.sign = sign
			if end.Fastest, err = fastest(own, plant); err != nil {
				return over, err
			}
		}
		if end.Fastest != nil {
			speed = max(speed, end.Fastest.speed())
		}
		end.Margins = r.marginsOn(plant, a.Interval)
		over.Ends, plants = append(over.Ends, end), append(plants, plant)
	}
	var err error
	if over.Ends[0].Fastest != nil && over.Ends[1].Fastest != nil {
		over.Common, err = fastest(s, plants...)
	}
	over.OneSettingServes = over.Common != nil && over.Common.speed() >= serves*speed
	return over, err
}
