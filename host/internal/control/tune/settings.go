package tune

import (
	"math"
	"math/cmplx"

	"github.com/gpx/gpx/host/internal/control/response"
)

// filterRatio is Td over the time constant of the filter on the measurement. Ten is the usual one in controllers.
const filterRatio = 10

// Settings are those of the standard form, Kp·(1 + 1/(Ti·s) + Td·s) ÷ (1 + s·Td/10), on the setpoint less the output.
// The controller acts once in a row, with s as the backward difference.
type Settings struct {
	Kp float64 `json:"kp"`
	Ti float64 `json:"ti"`
	Td float64 `json:"td"`
}

// Parallel is the form Kp + Ki/s + Kd·s.
type Parallel struct {
	Kp float64 `json:"kp"`
	Ki float64 `json:"ki"`
	Kd float64 `json:"kd"`
}

// Series is the form Kp·(1 + 1/(Ti·s))·(1 + Td·s).
type Series Settings

// Parallel returns the same controller in that form.
func (s Settings) Parallel() Parallel { return Parallel{s.Kp, s.Kp / s.Ti, s.Kp * s.Td} }

// Series returns the same controller in that form, or nil if Ti is under 4·Td, when there is none.
func (s Settings) Series() *Series {
	const rounding = 1e-12
	square := 1 - 4*s.Td/s.Ti
	if square < -rounding {
		return nil
	}
	share := (1 + math.Sqrt(max(square, 0))) / 2
	return &Series{s.Kp * share, s.Ti * share, s.Td / share}
}

// Filter returns the time constant of the filter on the measurement.
func (s Settings) Filter() float64 { return s.Td / filterRatio }

// stretched returns the settings with their times multiplied.
func (s Settings) stretched(by float64) Settings { return Settings{s.Kp, s.Ti * by, s.Td * by} }

// speed is the integral gain. A step in the load leaves an error whose integral is the step over this.
func (s Settings) speed() float64 { return math.Abs(s.Kp / s.Ti) }

// along returns the transfer function at points log z, for times in rows.
func (s Settings) along(contour []complex128) []complex128 {
	values := make([]complex128, len(contour))
	for k, point := range contour {
		d := 1 - cmplx.Exp(-point)
		terms := 1 + 1/(complex(s.Ti, 0)*d) + complex(s.Td, 0)*d
		values[k] = complex(s.Kp, 0) * terms / (1 + complex(s.Filter(), 0)*d)
	}
	return values
}

// controller returns one at rest, for times in rows. The derivative acts on the measurement alone.
func (s Settings) controller() response.Controller {
	var filtered, sum float64
	return func(setpoint, measured float64) float64 {
		change := (measured - filtered) / (1 + s.Filter())
		filtered += change
		sum += setpoint - filtered
		return s.Kp * (setpoint - filtered + sum/s.Ti - s.Td*change)
	}
}
