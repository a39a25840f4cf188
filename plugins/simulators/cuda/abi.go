package cuda

import (
	"structs"

	"github.com/gpx/gpx/plugins/simulators/cuda/internal/driver"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/tally"
)

// This file mirrors the constants, structs and layouts of device.cu, which explains them.

const (
	tile      = 8
	strip     = 16
	warps     = 8
	threads   = 32 * warps
	pimcTiles = 5
)

type (
	numbers = driver.Array[float64]
	pair    = [2]int32
)

type deviceTerm struct {
	_                     structs.HostLayout
	forms, pieces, metric numbers
	radial, bits, last    int32
}

type deviceProcess struct {
	_                              structs.HostLayout
	terms                          driver.Array[deviceTerm]
	root, whiten, unwhiten         numbers
	mean, inducing                 numbers
	bases                          driver.Array[pair]
	features, weights              numbers
	key                            sdk.Key
	jitterSD                       float64
	strips, featureStrips, setSize int32
}

type deviceJob struct {
	_                                                            structs.HostLayout
	processes                                                    driver.Array[deviceProcess]
	regressors                                                   driver.Array[pair]
	data, bounds, noiseSD                                        numbers
	m, p, b, gain, starts, spread                                numbers
	ownM, scratch                                                numbers
	wiringKey                                                    sdk.Key
	ceiling                                                      float64
	firstTile, tiles, share, pimc, noisy                         int32
	processCount, terms, regressorCount, inputs, outputs, states int32
	dim, width, depth                                            int32
	mStrips, spreadWidth, scratchRows                            int32
	alive, points, norms, sums, values, block, rows              int32
}

type devicePiece struct {
	_                           structs.HostLayout
	key                         sdk.Key
	row                         int64
	run, from, to, skip, column int32
}

type deviceWindow struct {
	_                                                        structs.HostLayout
	job                                                      deviceJob
	pieces                                                   driver.Array[devicePiece]
	resumed, suspended, samples                              numbers
	blockTiles, outputStride, columnStride, trajectoryStride int32
}

type deviceLimit struct {
	_                                  structs.HostLayout
	offset, gain, noise, doubt         numbers
	transition, drive, starts, readout numbers
	state                              numbers
	threshold                          float64
	output, above, states, draws       int32
}

type deviceHistogram struct {
	_                       structs.HostLayout
	sum                     int64
	squaresHigh, squaresLow uint64
	counts                  [tally.Bins]uint32
}

type deviceCensus struct {
	_                                              structs.HostLayout
	samples, centre, reach, grain                  numbers
	places                                         driver.Array[tally.Position]
	limits                                         driver.Array[deviceLimit]
	histograms                                     driver.Array[deviceHistogram]
	counts                                         driver.Array[int]
	marked                                         driver.Array[int32]
	seed                                           uint64
	first, trajectories, position, columns         int32
	positions, outputs, outputStride, columnStride int32
}

// packed is a matrix in strips, as the tensor cores read it. Its width is a multiple of 4.
type packed struct {
	width int
	data  []float64
}

func newPacked(rows, cols int) packed {
	width := roundUp(cols, 4)
	return packed{width, make([]float64, roundUp(rows, strip)*width)}
}

func (p packed) set(i, j int, v float64) {
	p.data[i/strip*strip*p.width+j/4*4*strip+i%8*8+j%4*2+i%strip/8] = v
}

// pack pads a matrix with zeros to at least some width.
func pack(m linalg.Matrix, width int) []float64 {
	p := newPacked(m.Rows, width)
	for i := range m.Rows {
		for j, v := range m.Row(i) {
			p.set(i, j, v)
		}
	}
	return p.data
}

// packPoints lays out each eight points, extended by a 1, as the vector of a tile.
func packPoints(points linalg.Matrix, width int) []float64 {
	data := make([]float64, roundUp(points.Rows, strip)*width)
	for i := range points.Rows {
		vector := data[i/tile*tile*width:]
		for row, v := range append(points.Row(i)[:points.Cols:points.Cols], 1) {
			vector[row*tile+(i%tile^(row&2)<<1)] = v
		}
	}
	return data
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func roundUp(a, multiple int) int { return ceilDiv(a, multiple) * multiple }

func flag(set bool) int32 {
	if set {
		return 1
	}
	return 0
}
