package series

import (
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/sdk"
)

// Uncertainty is the bootstrap's standard error and 95% percentile interval for each value of a quantity.
type Uncertainty struct {
	Name          string    `json:"name"`
	StandardError []float64 `json:"standard_error"`
	Lower         []float64 `json:"lower"`
	Upper         []float64 `json:"upper"`
}

func uncertaintyOf(r sdk.Replicates) Uncertainty {
	u, byValue := Uncertainty{Name: r.Name}, r.Values.Transposed()
	for j := range byValue.Rows {
		values := byValue.Row(j)
		slices.Sort(values)
		u.StandardError = append(u.StandardError, stat.StdDev(values, nil))
		// The kth of B values has k/(B+1) of the distribution below it; LinInterp takes k/B.
		at := func(p float64) float64 {
			b := float64(len(values))
			return stat.Quantile(min(1, p*(b+1)/b), stat.LinInterp, values, nil)
		}
		u.Lower, u.Upper = append(u.Lower, at(0.025)), append(u.Upper, at(0.975))
	}
	return u
}

// uncertainty returns the bootstrap's result for a quantity, if there is one.
func (m *Model) uncertainty(name string) (Uncertainty, bool) {
	if i := slices.IndexFunc(m.Uncertainty, func(u Uncertainty) bool { return u.Name == name }); i >= 0 {
		return m.Uncertainty[i], true
	}
	return Uncertainty{}, false
}
