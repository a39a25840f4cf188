package signal

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/gpx/gpx/plugins/qpgp/shape"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// Series is the series model "signal". It has every optional interface of one.
type Series struct{}

// Describe implements [sdk.Component].
func (Series) Describe() sdk.Info {
	return sdk.Info{
		Name:    "signal",
		Version: sdk.Version,
		Help:    "one cycle at any times, whose shape may drift and whose period may wander",
		Offers:  []sdk.Capability{sdk.Uneven, sdk.Resumes},
		Needs:   []sdk.Capability{sdk.Periodic},
	}
}

// windowBytes is about what a worker holds for each row of the window that it smooths.
const windowBytes = 6 << 10

// Size implements [sdk.Sizer].
func (Series) Size(_ context.Context, req sdk.SizeRequest) (int64, error) {
	const rowBytes = 300
	return int64(rowBytes*req.Rows + windowBytes*min(req.Rows, searchRows)), nil
}

// analysis is a search, with the signal that it was made in.
type analysis struct {
	Found
	units  Units
	record Record
	kernel *shape.Kernel // nil for the built-in one; closed
}

func spectrumOf(kernel *shape.Kernel) Spectrum {
	if kernel == nil {
		return Matern{}
	}
	return OfKernel{kernel}
}

func analyse(ctx context.Context, req sdk.SignalRequest) (a analysis, err error) {
	if len(req.Times) == 0 {
		return a, ErrFlat
	}
	if a.units = UnitsOf(req.Times, req.Values); a.units.Spread == 0 {
		return a, ErrFlat
	}
	if a.kernel, err = shape.Open(ctx, req.Kernel, req.Params); err != nil {
		return a, err
	}
	defer a.kernel.Close()
	a.record = a.units.Record(req.Times, req.Values, req.Errors)
	a.Found, err = Search{spectrumOf(a.kernel), req.Shortest, req.Longest, req.Workers}.Find(ctx, a.record)
	return a, err
}

func (a analysis) periods() sdk.Periods {
	p := sdk.Periods{Shortest: a.Shortest, Longest: a.Longest}
	if p.Best, p.Peaks = a.Periods(); a.Best().Form == Aperiodic {
		p.Best = sdk.Period{Probability: p.Best.Probability}
	}
	for _, m := range a.Tried {
		p.Tried, p.Evidence = append(p.Tried, 1/m.Frequency), append(p.Evidence, m.Evidence)
	}
	if a.Shortest >= a.Longest || len(a.record.observed().Times) < fewestValues {
		note := fmt.Sprintf("No period was sought: that takes %d values, and one of at most half the record.",
			fewestValues)
		return sdk.Periods{Unsought: true, Notes: []string{note}}
	}
	if a.Wild > 0 {
		p.Notes = append(p.Notes, "Values that lie far from all that the others say were left out.")
	}
	return p
}

// FindPeriod implements [sdk.PeriodFinder].
func (Series) FindPeriod(ctx context.Context, req sdk.SignalRequest) (sdk.Periods, error) {
	a, err := analyse(ctx, req)
	if errors.Is(err, ErrFlat) {
		return sdk.Periods{Unsought: true, Notes: []string{"No period was sought: " + err.Error() + "."}}, nil
	} else if err != nil {
		return sdk.Periods{}, err
	}
	return a.periods(), nil
}

// Smooth implements [sdk.SignalSmoother].
func (Series) Smooth(ctx context.Context, req sdk.SignalRequest) (sdk.Smoothed, error) {
	a, err := analyse(ctx, req)
	if err != nil {
		return sdk.Smoothed{}, err
	}
	s, err := a.Found.Smooth(ctx, a.record, req.Probabilities, workersFor(req.Job))
	if err != nil {
		return sdk.Smoothed{}, err
	}
	for _, values := range append(s.Quantiles, s.Mean) {
		a.units.restore(values)
	}
	vec.Scale(s.Variance, a.units.Spread*a.units.Spread, s.Variance)
	for i, z := range s.Surprise {
		if math.IsNaN(z) {
			s.Surprise[i] = 0
		}
	}
	return sdk.Smoothed{
		Periods:   a.periods(),
		Mean:      s.Mean,
		Variance:  s.Variance,
		Quantiles: s.Quantiles,
		Phase:     s.Phase,
		Surprise:  s.Surprise,
	}, nil
}

// workersFor returns as many as half of a job's memory can hold windows for.
func workersFor(job sdk.Job) int {
	return max(min(job.Workers, int(job.Memory/(2*windowBytes*searchRows))), 1)
}
