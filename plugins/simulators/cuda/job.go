package cuda

import (
	"context"
	"fmt"
	"math"
	"math/bits"

	"github.com/gpx/gpx/plugins/simulators/cuda/internal/driver"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/rollout"
)

// mostTiles in a batch fill the largest GPU many times over.
const mostTiles = 8192

// job is a request on the device.
type job struct {
	sdk.SimulateRequest
	pimc            bool
	features, share int
	processes       []*process

	gpu        *driver.Session
	device     deviceJob
	batchTiles int       // the most in a batch
	staging    []float64 // of features
}

// process is the Gaussian process of an output or a curve.
type process struct {
	*rollout.Model
	profiles []profile // by term
	shape    setShape
	device   deviceProcess
}

func (j *job) newProcess(ctx context.Context, m *rollout.Model) (p *process, err error) {
	type profiles struct{}
	p = &process{Model: m}
	p.profiles, err = rollout.Remember(m, profiles{}, func() (all []profile, bytes int64, err error) {
		for term, params := range j.Kernel.Split(m.Params) {
			own, err := newProfile(ctx, j.Kernel, term, params)
			if err != nil {
				return nil, 0, err
			}
			all, bytes = append(all, own), bytes+8*int64(len(own.pieces.Data))
		}
		return all, bytes, nil
	})
	if err != nil || j.pimc {
		return p, err
	}
	bases, err := p.drawFeatures(0, j.features, 0)
	p.shape = shapeOf(bases)
	return p, err
}

// upload puts on the device all that the batches share, and makes room for one of them.
func (j *job) upload() error {
	l := j.Layout
	j.device = deviceJob{
		regressors: driver.Upload(j.gpu, regressorsOf(l)), data: j.matrices(j.Segments...),
		bounds: driver.Upload(j.gpu, rollout.Bounds(j.SimulateRequest)), noiseSD: driver.Upload(j.gpu, j.noiseSD()),
		ceiling: rollout.Ceiling, share: int32(j.share / tile), pimc: flag(j.pimc), noisy: flag(j.Noisy),
		processCount: int32(len(j.processes)), regressorCount: int32(l.Dim()),
		inputs: int32(l.Inputs), outputs: int32(l.Outputs),
		dim: int32(j.Kernel.Dim), width: int32(roundUp(j.Kernel.Dim+1, 4)),
	}
	if j.Wiring != nil {
		j.uploadWiring()
	}
	for _, p := range j.processes {
		j.uploadProcess(p)
	}
	j.divideSharedMemory()
	if j.tileBytes() > j.gpu.SharedBytes {
		return fmt.Errorf("the model needs %d KiB of fast memory for eight trajectories, and this GPU has %d; "+
			"fit it with fewer inducing inputs or lags, or simulate it on the CPU",
			j.tileBytes()>>10, j.gpu.SharedBytes>>10)
	}
	j.makeRoom()
	return j.gpu.Err()
}

func regressorsOf(l sdk.Layout) (all []pair) {
	for _, r := range l.Regressors {
		all = append(all, pair{int32(r.Column), int32(r.Lag)})
	}
	return all
}

func (j *job) noiseSD() []float64 {
	all := make([]float64, j.Layout.Outputs)
	for output := range all {
		if j.Wiring != nil {
			all[output] = math.Sqrt(j.Wiring.Noise[output])
		} else {
			all[output] = math.Sqrt(j.Posteriors[output].Noise)
		}
	}
	return all
}

// matrices uploads the rows of some matrices, end to end.
func (j *job) matrices(all ...linalg.Matrix) numbers {
	var values []float64
	for _, m := range all {
		for i := 0; i < m.Rows && m.Cols > 0; i++ {
			values = append(values, m.Row(i)...)
		}
	}
	return driver.Upload(j.gpu, values)
}

// strips uploads a plain vector, padded to whole strips.
func (j *job) strips(vector []float64) numbers {
	padded := make([]float64, roundUp(len(vector), strip))
	copy(padded, vector)
	return driver.Upload(j.gpu, padded)
}

func (j *job) uploadWiring() {
	w, d := j.Wiring, &j.device
	d.m, d.p, d.b = j.strips(w.M.Clone().Data), j.matrices(w.P), j.matrices(w.B)
	d.gain, d.starts = j.matrices(w.Gain), j.matrices(j.States)
	d.states, d.mStrips = int32(w.States()), int32(ceilDiv(w.M.Rows*w.M.Cols, strip))
	d.wiringKey, d.spreadWidth = rollout.WiringKey(j.Seed), int32(roundUp(w.Spread.Rows, 4))
	d.spread = driver.Upload(j.gpu, pack(w.Spread.Transposed(), w.Spread.Rows))
}

func (j *job) uploadProcess(p *process) {
	width, rows := int(j.device.width), roundUp(p.Inducing.Rows, strip)
	var terms []deviceTerm
	for _, factors := range j.Kernel.Products {
		for i, term := range factors {
			f := p.profiles[term]
			terms = append(terms, deviceTerm{
				forms:  driver.Upload(j.gpu, pack(f.forms(p.Inducing), width)),
				pieces: driver.Upload(j.gpu, f.pieces.Data), metric: driver.Upload(j.gpu, f.metric),
				radial: flag(f.radial), bits: int32(f.bits), last: flag(i == len(factors)-1),
			})
		}
	}
	j.device.terms = int32(len(terms))
	p.device = deviceProcess{
		terms:    driver.Upload(j.gpu, terms),
		root:     driver.Upload(j.gpu, pack(lower(p.Root), rows)),
		whiten:   driver.Upload(j.gpu, pack(lower(p.Inverse), rows)),
		unwhiten: driver.Upload(j.gpu, pack(lower(p.Inverse).Transposed(), rows)),
		mean:     j.strips(p.Mean),
		inducing: driver.Upload(j.gpu, packPoints(p.Inducing, width)),
		bases:    driver.Upload(j.gpu, p.shape.bases),
		key:      p.Key, jitterSD: math.Sqrt(p.Jitter),
		strips: int32(rows / strip), featureStrips: int32(len(p.shape.bases)), setSize: int32(p.shape.size(width)),
	}
}

// lower returns a copy of a triangular matrix, whatever lies above its diagonal.
func lower(m linalg.Matrix) linalg.Matrix {
	m = m.Clone()
	for i := range m.Rows {
		clear(m.Row(i)[i+1:])
	}
	return m
}

// divideSharedMemory lays out the rows of a tile.
func (j *job) divideSharedMemory() {
	d := &j.device
	take := func(rows int32) (first int32) {
		first, d.rows = d.rows, d.rows+rows
		return first
	}
	points := d.width
	if j.Wiring != nil {
		take(int32(j.Wiring.M.Cols))
		points *= d.processCount
	} else {
		var longest uint
		for _, r := range j.Layout.Regressors {
			if r.Column >= j.Layout.Inputs {
				longest = max(longest, uint(r.Lag-1))
			}
		}
		d.depth = 1 << bits.Len(longest)
		take(d.depth * d.outputs)
	}
	var inducing int32
	for _, p := range j.processes {
		inducing = max(inducing, strip*p.device.strips)
	}
	d.alive, d.points, d.norms = take(1), take(points), take(d.processCount*d.terms)
	d.sums = take((1 + d.pimc) * d.processCount * warps)
	d.values, d.block = take(d.processCount+d.states+d.outputs), take(d.pimc*inducing)
	d.scratchRows = max(2*inducing, d.spreadWidth)
}

func (j *job) tileBytes() int { return 8 * tile * int(j.device.rows) }

// makeRoom sizes the batches, so that the functions of one take at most half of the free memory.
func (j *job) makeRoom() {
	d := &j.device
	each := tile * int(d.scratchRows+strip*d.mStrips)
	for _, p := range j.processes {
		each += tile*strip*int(p.device.strips+p.device.featureStrips) + int(p.device.setSize)
	}
	first, end := j.tiles()
	batches := ceilDiv(end-first, max(min(mostTiles, j.gpu.FreeBytes()/2/(8*max(each, 1))), 1))
	j.batchTiles = ceilDiv(end-first, max(batches, 1))

	room := func(rows int32) numbers { return driver.New[float64](j.gpu, j.batchTiles*tile*int(rows)) }
	d.scratch, d.ownM = room(d.scratchRows), room(strip*d.mStrips)
	var all []deviceProcess
	for _, p := range j.processes {
		p.device.weights = room(strip * (p.device.strips + p.device.featureStrips))
		p.device.features = driver.New[float64](j.gpu, (j.batchTiles/int(d.share)+2)*int(p.device.setSize))
		all = append(all, p.device)
	}
	d.processes = driver.Upload(j.gpu, all)
}

// tiles returns the range of those that hold the request's trajectories.
func (j *job) tiles() (first, end int) { return j.First / tile, ceilDiv(j.First+j.Count, tile) }
