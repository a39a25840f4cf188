package sdk

import (
	"context"
	"slices"

	"github.com/gpx/gpx/sdk/wire"
)

// Version is the release of gpx, of its SDK and of the shipped plugins. After a change, run make version.
const Version = "0.2.0"

// Kind names one of the five interfaces.
type Kind string

// The kinds of component.
const (
	KindKernel        Kind = "kernel"
	KindApproximation Kind = "approximation"
	KindSimulator     Kind = "simulator"
	KindSeries        Kind = "series"
	KindMean          Kind = "mean"
)

// Capability is something optional that a component offers, or needs of its kernel.
type Capability string

// The capabilities that the host and the SDK act on.
const (
	// Features marks a kernel whose covariances implement [Featurer].
	Features Capability = "features"
	// Periodic marks a kernel that repeats exactly, with a parameter in the role [RolePeriod].
	Periodic Capability = "periodic"
	// Bilinear marks a kernel of the form xᵀMz. In a sum, its caller reads M once and adds the term itself.
	Bilinear Capability = "bilinear"
	// Expects marks a kernel that implements [Expecter].
	Expects Capability = "expectations"
	// Moments marks a simulator that gives a mean and a variance instead of samples.
	Moments Capability = "moments"
	// Wired marks an approximation that gives a [Wiring], and a simulator that can run one.
	Wired Capability = "wired"
	// Disturbs marks an approximation with hidden states that trains a disturbance too, and whose objective is the
	// log evidence of all measured values.
	Disturbs Capability = "disturbs"
	// Delays marks one that chooses its own delays, and weighs integrators against slow lags.
	Delays Capability = "delays"
	// Means marks an approximation or a simulator that heeds the mean functions in a request.
	Means Capability = "means"
	// Known marks an approximation that heeds [FitRequest.Known].
	Known Capability = "known"
	// Differentiates marks a simulator that heeds [SimulateRequest.WantJacobian].
	Differentiates Capability = "jacobian"
	// Tallies marks a simulator that implements [Tallier].
	Tallies Capability = "tallies"
)

// Component is the part common to all five interfaces.
type Component interface {
	Describe() Info
}

// Info is how a component presents itself.
type Info struct {
	Name       string       `json:"name"`
	Kind       Kind         `json:"kind"` // set by Serve
	Version    string       `json:"version"`
	Help       string       `json:"help"`
	Options    []Option     `json:"options,omitempty"`
	Parameters []Parameter  `json:"parameters,omitempty"` // kernels and mean functions only
	Variables  []string     `json:"variables,omitempty"`  // what a mean function reads
	Offers     []Capability `json:"offers,omitempty"`
	Needs      []Capability `json:"needs,omitempty"` // of the kernel
}

// Has reports whether the component offers c.
func (i Info) Has(c Capability) bool { return slices.Contains(i.Offers, c) }

// Job holds what every long call is told.
type Job struct {
	Options Options
	Seed    uint64
	Workers int   // at least 1; results must not depend on it
	Memory  int64 // bytes that the call may hold at once; 0 sets no limit
}

// Sizer is implemented by an approximation, a simulator or a series model whose memory can outgrow a machine.
// The host asks before the work starts, and refuses a job that cannot fit.
type Sizer interface {
	// Size returns the fewest bytes in which the job can run.
	Size(ctx context.Context, req SizeRequest) (int64, error)
}

// SizeRequest gives the dimensions of a job. Fields that do not apply are 0.
type SizeRequest struct {
	Job
	Rows     int // regressor rows to fit, or points of a series
	Steps    int // in the longest run
	Inducing int
	Dim      int // regressors
	Outputs  int
}

// Progress says how far a stage of a long call has come.
type Progress = wire.Progress

// Report passes progress on to whoever made the call. It is safe for concurrent use.
func Report(ctx context.Context, p Progress) { wire.Report(ctx, p) }
