package response

import (
	"math"

	"github.com/gpx/gpx/sdk"
)

// heed leaves out the draws whose gain is outside a known range. A model's doubt is Gaussian, and so has tails there.
// Beyond the logged inputs nothing was known, and the mean itself may be outside.
func (a *Analysis) heed(k sdk.KnownPath) {
	if k.Gain == sdk.Anything() || a.Stability == Unstable {
		return
	}
	rows := a.longestHorizon()
	for _, b := range a.members {
		within := func(i int) bool {
			step := b.linearSteps(i, k.Input, rows)[k.Output]
			gain := step.Gain
			if k.Form == sdk.Integrates {
				gain = step.Settling()[rows-1]
			} else if math.IsNaN(gain) {
				gain = step.Values[rows-1]
			}
			return k.Gain.Least <= gain && gain <= k.Gain.Most
		}
		for i, holds := 1, within(0); holds && i < b.Copies; i++ {
			b.usable[i] = b.usable[i] && within(i)
		}
	}
}
