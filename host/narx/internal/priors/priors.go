// Package priors holds the values that the host's fit of a plant rests on: what it believes where no log can speak,
// and the limits on its work. Those of a disturbance are in sdk/plant.
package priors

// Beliefs about what a log lacks.
const (
	// WideGap is the share of an input's range from which a stretch that was never logged counts as beyond it.
	WideGap = 0.15
	// Runaway is the multiple of an output's range that a sound model does not reach on an input like the logged one,
	// unless a linear model comes near that too.
	Runaway = 2
	// Unstable is the error of a linear model's free runs, in standard deviations of the outputs, beyond which the
	// plant counts as unstable. An integrator under a load stays within a few.
	Unstable = 10
)

// Beliefs about the stack.
const (
	// Decisive is the log odds at which the evidence overturns the first candidate, which is the simplest. It is
	// twice 400 to 1, since only that one pays for finding its delays.
	Decisive = 12
	// Clear is the log score by which another model must forecast better, to overturn the evidence. It then lacks a
	// third of the error, so what the favourite takes for a disturbance is the plant.
	Clear = 0.35
	// DelayGain is the fall in Akaike's criterion that the best of some thousand delays hardly reaches by chance.
	DelayGain = 24
	// LeastWeight keeps out members that would cost more to run than they add.
	LeastWeight = 0.1
	MostMembers = 4
)

// Limits on the work. They cost only precision.
const (
	ScreenRows = 6000   // that linear models compare lags on
	SearchRows = 20_000 // that are divided into folds
	ScoredRows = 2000   // in each fold
	Samples    = 48     // trajectories of a held-out run
	Resamples  = 40     // of the held-out rows
	Blocks     = 24     // that a resample weighs
	// Alternatives is how many models an approximation with hidden states may give besides its best.
	Alternatives = 2
	// LongestDelay is in rows.
	LongestDelay = 2000
	// UsualLead is the rows beyond the delays that start a held-out run.
	UsualLead = 50
	// MostRegressors and RowsPerRegressor bound a nonlinear lag model, and the next two a linear one.
	MostRegressors         = 64
	RowsPerRegressor       = 12
	MostLinearRegressors   = 160
	RowsPerLinearRegressor = 8
	// FirstRegressors is about the most that a nonlinear model starts with.
	FirstRegressors = 32
	// InducingPairsPerRow bounds the square of the inducing count: 200 need 400 rows, and 400 need 1,600.
	InducingPairsPerRow = 100
	// Contending is the log score within which the best lag model must lie of the best of all, for others to be tried.
	Contending = 0.1
	// Worthwhile is what one of them must gain, for its own neighbours to be tried.
	Worthwhile = 0.03
)
