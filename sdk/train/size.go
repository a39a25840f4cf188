package train

import (
	"math"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/gp"
)

// Size estimates the bytes of a fit that works on this many inducing × inducing matrices at once,
// besides the data, the workers' kernel blocks and the posteriors.
func Size(req sdk.SizeRequest, inducing, matrices int) int64 {
	const (
		blocks = 5 // a worker's scratch, and its slots for the terms of a kernel
		copies = 5 // of a posterior: as fitted, encoded, in transit, received and decoded
	)
	m, outputs := float64(inducing), float64(max(req.Outputs, 1))
	data := float64(req.Rows) * (float64(req.Dim) + copies*outputs + 3)
	numbers := data + float64(max(req.Workers, 1))*blocks*gp.Chunk*m +
		float64(matrices)*m*m + copies*outputs*m*(m+float64(req.Dim))
	return int64(min(8*numbers, math.MaxInt64/2))
}
