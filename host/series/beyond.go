package series

// This file allows for regressors beyond their training range, where a linear effect is a guess.

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpx/gpx/host/internal/sampling"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// trusted is how far a linear effect is taken to hold beyond a regressor's training range, in widths of that range.
const trusted = 0.5

// doubt holds, by position, the standard deviation of the error of such a guess. It is nil where there is none.
type doubt struct {
	sd    []float64
	floor float64
}

// doubtOf returns that of a forecast, and names the regressors that cause it.
func doubtOf(s model.Scope) (d doubt, findings []model.Finding) {
	y := s.OutputColumns()[0]
	if d.floor = math.Inf(-1); y.Min >= 0 {
		d.floor = 0
	}
	for j, c := range s.Columns[:s.Record.Inputs] {
		named := false
		for t, row := range s.Rows {
			v := s.Record.Values.At(row, j)
			distance := c.Beyond(v) - trusted
			if distance <= 0 {
				continue
			}
			if d.sd == nil {
				d.sd = make([]float64, len(s.Rows))
			}
			d.sd[t] = max(d.sd[t], sampling.Growth*sampling.Excess(distance)*(y.Max-y.Min))
			if !named {
				text := fmt.Sprintf(
					"the regressor %q is %.6g in row %d of the forecast, far outside its training range of "+
						"%.6g to %.6g; its effect there is a guess, so check its unit",
					c.Name, v, t+1, c.Min, c.Max,
				)
				findings, named = append(findings, model.Finding{Level: model.Caution, Text: text}), true
			}
		}
	}
	return d, findings
}

// widen adds the error to an output's spread and to each side of its bands.
func (d doubt) widen(out *model.Output) {
	for _, b := range append(slices.Clone(out.Bands), model.Band{Level: 0.95, Lower: out.Lower, Upper: out.Upper}) {
		z := distuv.UnitNormal.Quantile(0.5 + b.Level/2)
		for t, sd := range d.sd {
			if middle := (b.Lower[t] + b.Upper[t]) / 2; sd > 0 {
				half := math.Hypot(b.Upper[t]-middle, z*sd)
				b.Lower[t], b.Upper[t] = max(middle-half, min(d.floor, b.Lower[t])), middle+half
			}
		}
	}
	for t, sd := range d.sd {
		out.SD[t], out.LatentSD[t] = math.Hypot(out.SD[t], sd), math.Hypot(out.LatentSD[t], sd)
	}
}

// spread adds the error to some paths, paths × positions. Each path keeps its own share of it throughout.
func (d doubt) spread(paths linalg.Matrix, key sdk.Key) {
	for i := 0; d.sd != nil && i < paths.Rows; i++ {
		z := key.With(i).Normal()
		for t, v := range paths.Row(i) {
			paths.Set(i, t, max(v+z*d.sd[t], min(d.floor, v)))
		}
	}
}
