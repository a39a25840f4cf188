package rollout

import (
	"math"
	"math/bits"
	"slices"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// lags is the recursion of a GP-NARX model. Each output is a Gaussian process, and all read the same
// regressor, so a step only shifts values.
type lags struct {
	*lanes
	layout     sdk.Layout
	posteriors []sdk.Posterior
	past       linalg.Matrix // lanes × (mask+1)·outputs: a ring of what was fed back
	mask       int
}

func newLags(l *lanes, req sdk.SimulateRequest) *lags {
	count, outputs, depth := len(l.runs), req.Layout.Outputs, 1<<bits.Len(uint(req.Layout.MaxLag()))
	l.points, l.drawn = slices.Repeat([]linalg.Matrix{linalg.New(count, req.Layout.Dim())}, outputs), l.values
	return &lags{
		lanes:      l,
		layout:     req.Layout,
		posteriors: req.Posteriors,
		past:       linalg.New(count, depth*outputs),
		mask:       depth - 1,
	}
}

func (*lags) restart(int, int) {}

// locate reads the segment, except for outputs since the run's start.
func (l *lags) locate(lane, step int) {
	point, past := l.points[0].Row(lane), l.past.Row(lane)
	segment, row := &l.segments[l.runs[lane].Segment], l.runs[lane].Start+step
	measured, stride, inputs, outputs, mask := segment.Data, segment.Stride, l.layout.Inputs, l.layout.Outputs, l.mask
	for j, r := range l.layout.Regressors {
		if output := r.Column - inputs; output >= 0 && r.Lag <= step {
			point[j] = past[((step-r.Lag)&mask)*outputs+output]
		} else {
			point[j] = measured[(row-r.Lag)*stride+r.Column]
		}
	}
}

func (l *lags) advance(lane, step int) {
	for output := range l.layout.Outputs {
		*l.fed(lane, step, output) = l.values.At(output, lane)
	}
}

func (l *lags) disturb(lane, step, output int, normal float64) {
	*l.fed(lane, step, output) += math.Sqrt(l.posteriors[output].Noise) * normal
}

func (l *lags) fed(lane, step, output int) *float64 {
	return &l.past.Data[lane*l.past.Stride+(step&l.mask)*l.layout.Outputs+output]
}
