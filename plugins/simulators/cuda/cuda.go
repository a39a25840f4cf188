// Package cuda holds pathwise sampling and PIMC on an NVIDIA GPU, in float64.
//
// The mathematics is that of packages pathwise and retain, and device.cu does it. The Go side tabulates the
// kernel's terms, fetches random features from their plugins, and cuts a job into batches of trajectories and
// windows of steps. Each window is one launch.
//
// Eight trajectories make a tile, whose kernel values come from products on the float64 tensor cores. A kernel plugin
// supplies only a table of its profile and random features.
package cuda

import (
	"context"
	_ "embed"
	"fmt"
	"sync"

	"github.com/gpx/gpx/plugins/simulators/cuda/internal/driver"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/rollout"
)

//go:generate nvcc -ptx -std=c++17 -arch=compute_80 -o device_80.ptx device.cu
//go:generate nvcc -ptx -std=c++17 -arch=compute_90 -o device_90.ptx device.cu
//go:generate sh -c "sha256sum device.cu > device.sum"

var (
	//go:embed device_80.ptx
	ampere string
	//go:embed device_90.ptx
	hopper string // whose tensor cores take a whole strip at once
)

// ErrNoGPU is wrapped by the error of every call on a machine without a suitable GPU.
var ErrNoGPU = driver.ErrNoGPU

var device = sync.OnceValues(func() (*driver.Device, error) {
	return driver.Open(func(major int) string {
		switch {
		case major >= 9:
			return hopper
		case major == 8:
			return ampere
		}
		return ""
	})
})

var (
	features = sdk.Int("features", 256, 1, 1<<16,
		"random features for each term of the kernel; unless it is given, a curve of one variable takes 48")
	share = sdk.Int("share", tile, tile, 1<<30,
		"consecutive trajectories that share a set of features, a multiple of 8; sharing among many biases the band")
)

// Simulator is one of the two methods.
type Simulator struct {
	info sdk.Info
	pimc bool
}

// Pathwise draws a whole function for each trajectory.
func Pathwise() Simulator {
	return Simulator{info: sdk.Info{
		Name:    "cuda",
		Version: sdk.Version,
		Help:    "pathwise on an NVIDIA GPU, for thousands to millions of trajectories",
		Options: []sdk.Option{features.Option, share.Option},
		Offers:  []sdk.Capability{sdk.Wired},
		Needs:   []sdk.Capability{sdk.Features},
	}}
}

// PIMC correlates a trajectory's steps through the inducing values only.
func PIMC() Simulator {
	return Simulator{pimc: true, info: sdk.Info{
		Name: "cuda-pimc", Version: sdk.Version, Help: "pimc on an NVIDIA GPU; its kernel needs no random features",
		Offers: []sdk.Capability{sdk.Wired},
	}}
}

// Describe implements [sdk.Component].
func (s Simulator) Describe() sdk.Info { return s.info }

// Simulate implements [sdk.Simulator].
func (s Simulator) Simulate(
	ctx context.Context,
	req sdk.SimulateRequest,
	emit func(sdk.Block) error,
) (sdk.SimulateResponse, error) {
	return sdk.SimulateResponse{}, s.with(ctx, req, func(j *job) error { return j.send(ctx, emit) })
}

// Tally implements [sdk.Tallier].
func (s Simulator) Tally(ctx context.Context, req sdk.TallyRequest) (total sdk.Tally, err error) {
	err = s.with(ctx, req.SimulateRequest, func(j *job) (err error) {
		total, err = j.count(ctx, req.Census)
		return err
	})
	return total, err
}

// with puts a request on the device for the length of a call to use.
func (s Simulator) with(ctx context.Context, req sdk.SimulateRequest, use func(*job) error) error {
	j := &job{SimulateRequest: req, pimc: s.pimc, features: features.In(req.Options), share: share.In(req.Options)}
	if j.share%tile != 0 {
		return fmt.Errorf("share must be a multiple of %d, not %d", tile, j.share)
	}
	if req.Wiring != nil && !features.Given(req.Options) {
		j.features = rollout.CurveFeatures
	}
	gpu, err := device()
	if err != nil {
		return fmt.Errorf("%w; the simulators pathwise and pimc do the same on the CPU", err)
	}
	return rollout.WithModels(ctx, req, func(models []*rollout.Model) error {
		for _, m := range models {
			p, err := j.newProcess(ctx, m)
			if err != nil {
				return err
			}
			j.processes = append(j.processes, p)
		}
		return gpu.Use(ctx, func(session *driver.Session) error {
			j.gpu = session
			if err := j.upload(); err != nil {
				return err
			}
			return use(j)
		})
	})
}
