package rollout

import (
	"math"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// states is the recursion of a model with hidden states, whose Gaussian processes are its curves.
type states struct {
	*lanes
	*sdk.Wiring
	layout sdk.Layout
	starts linalg.Matrix // runs × states
	v      linalg.Matrix // lanes × len(v)
	m      linalg.Matrix // lanes × the elements of each one's M
	next   []float64     // [x⁺; y]
}

func newStates(l *lanes, req sdk.SimulateRequest) *states {
	w, count := req.Wiring, len(l.runs)
	s := &states{
		lanes: l, Wiring: w, layout: req.Layout, starts: req.States,
		v: linalg.New(count, w.M.Cols), m: linalg.New(count, w.M.Rows*w.M.Cols), next: make([]float64, w.M.Rows),
	}
	for lane := range count {
		s.v.Set(lane, w.M.Cols-1, 1)
		linalg.Wrap(w.M.Rows, w.M.Cols, s.m.Row(lane)).CopyFrom(w.M)
	}
	for range w.Curves() {
		l.points = append(l.points, linalg.New(count, 1))
	}
	l.drawn = linalg.New(w.Curves(), count)
	return s
}

// drawM gives each lane the M of its trajectory.
func (s *states) drawM(seed uint64, first int) {
	for lane := range s.m.Rows {
		addSpread(s.m.Row(lane), s.Wiring, seed, first+lane)
	}
}

// addSpread turns the elements of M into those of one trajectory.
func addSpread(m []float64, w *sdk.Wiring, seed uint64, trajectory int) {
	random := WiringKey(seed).With(trajectory).Rand()
	for i := range w.Spread.Rows {
		vec.Axpy(random.NormFloat64(), w.Spread.Row(i), m)
	}
}

func (s *states) restart(lane, run int) { copy(s.v.Row(lane), s.starts.Row(run)) }

func (s *states) locate(lane, step int) {
	v, run := s.v.Row(lane), &s.runs[lane]
	s.layout.Fill(v[s.States():], s.segments[run.Segment], run.Start+step)
	for k, points := range s.points {
		points.Data[lane] = dot(s.P.Row(k), v)
	}
}

func (s *states) advance(lane, _ int) {
	v, m := s.v.Row(lane), s.m.Row(lane)
	for i := range s.next {
		sum := dot(m[i*len(v):], v)
		for k := range s.drawn.Rows {
			sum += s.B.At(i, k) * s.drawn.At(k, lane)
		}
		s.next[i] = sum
	}
	n := s.States()
	for i, x := range s.next[:n] {
		v[i] = x
		s.alive[lane] = s.alive[lane] && math.Abs(x) <= Ceiling // A state may run away unseen by the outputs.
	}
	for output, y := range s.next[n:] {
		s.values.Set(output, lane, y)
	}
}

func (s *states) disturb(lane, _, output int, normal float64) {
	noise := math.Sqrt(s.Noise[output]) * normal
	for i := range s.States() {
		s.v.Row(lane)[i] += s.Gain.At(i, output) * noise
	}
}

// dot is for vectors too short to repay a call to assembly. It reads the first len(v) of a.
func dot(a, v []float64) (sum float64) {
	a = a[:len(v)]
	for i, x := range v {
		sum += a[i] * x
	}
	return sum
}

// CurveFeatures is enough random features for a function of one variable, whose spectrum has no directions to cover.
const CurveFeatures = 48
