package series

import "github.com/gpx/gpx/host/model"

// probabilities lists the quantiles that a result needs: the median, the 95% band, then each further band.
func probabilities(b model.Bands) []float64 {
	all := []float64{0.5, 0.025, 0.975}
	for _, level := range b.Levels {
		all = append(all, 0.5-level/2, 0.5+level/2)
	}
	return all
}

// setQuantiles takes those that [probabilities] lists.
func setQuantiles(out *model.Output, b model.Bands, quantiles [][]float64) {
	if out.Lower, out.Upper, out.Bands = quantiles[1], quantiles[2], nil; b.Median {
		out.Median = quantiles[0]
	}
	for i, level := range b.Levels {
		out.Bands = append(out.Bands, model.Band{Level: level, Lower: quantiles[3+2*i], Upper: quantiles[4+2*i]})
	}
}

// outputFrom returns an output without its first rows.
func outputFrom(out model.Output, row int) model.Output {
	out.Prediction, out.LatentSD = out.From(row), out.LatentSD[row:]
	if out.Median != nil {
		out.Median = out.Median[row:]
	}
	for i, b := range out.Bands {
		out.Bands[i].Lower, out.Bands[i].Upper = b.Lower[row:], b.Upper[row:]
	}
	return out
}
