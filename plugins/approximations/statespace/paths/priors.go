package paths

import "github.com/gpx/gpx/sdk/plant"

// This file holds the priors and the limits. An input runs from −1 to 1 over its logged range, an output has
// variance 1, and times are in rows.

// The priors of coefficients that enter linearly, as standard deviations.
const (
	offsetSD    = 5
	slopeSD     = 0.3 // of a drift over the whole log
	steepSD     = 2   // of one that makes much of the output
	gainSD      = 3
	transientSD = 1 // of what is left of the time before a piece
)

// bendSDs are those of a curve's Legendre terms of degree 2, 3 and 4, before its scale. A valve's curve is smooth.
var bendSDs = [...]float64{1, 0.4, 0.15}

// The priors of the other parameters.
var (
	logDampingPrior = plant.Normal{Centre: 0, SD: 1}
	leadPrior       = plant.Normal{Centre: 0, SD: 0.8}    // the angle whose tangent is lead ÷ lag
	logBendPrior    = plant.Normal{Centre: -1.5, SD: 1.2} // the curve's scale
)

// delayPrior is reflected at the least lag.
func delayPrior(rows int) plant.Normal { return plant.Normal{Centre: 0, SD: float64(rows) / 20} }

// noEffectOdds is the log odds at which an input counts as having no effect, and gets no band: 95%.
const noEffectOdds = 3

// sureDrift is how many standard deviations from 0 a drift must be for runs to follow it. It then goes on for ever.
const sureDrift = 4

// Limits on the work. They cost only precision.
const (
	mostParts      = 4  // of a long stretch, each with a start of its own
	mostSparseRows = 10 // as a multiple of the option rows
	// farLead is the longest at which a disturbance is set beside the draws'.
	farLead = 500
	draws   = 200
	// boundedPoints are where a known gain holds a curve. A cubic slope has little room to stray between them.
	boundedPoints = 7
	// plausible is the loss of log evidence within which a shape is kept for the posterior.
	plausible = 6
)

// bandDraws is the share of the draws that set the spread. The rest count as no further off than those.
const bandDraws = 0.975

// The most that a draw of M may move a logarithm or an angle, as a standard deviation. M is linear in its draws, so a
// pole would otherwise cross the unit circle, and a lead multiply a doubtful gain. The rest goes to the gain.
const (
	mostTimeSpread    = 0.12
	mostDampingSpread = 0.2
	mostLeadSpread    = 0.3
)
