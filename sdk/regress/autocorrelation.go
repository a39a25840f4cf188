package regress

import "github.com/gpx/gpx/sdk/linalg/vec"

// CorrelationTime returns the number of values that count as one: 1 + 2·Σρ over the lags until their autocorrelation ρ
// has died away. Their mean is about 0, and so is a gap. It is at most longest.
func CorrelationTime(values []float64, longest float64) float64 {
	const negligible = 0.05
	time, power := 1.0, vec.Dot(values, values)
	for lag := 1; lag < len(values)/4 && time < longest; lag++ {
		rho := vec.Dot(values[lag:], values[:len(values)-lag]) / power
		if !(rho > negligible) {
			break
		}
		time = min(time+2*rho, longest)
	}
	return time
}
