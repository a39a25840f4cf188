package statespace

import (
	"math"
	"slices"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/minimise"
	"github.com/gpx/gpx/sdk/plant"
)

// shape gives the sizes of a model, and so the layout of its parameters θ: M row by row, the gain if it
// observes, and then for each curve its column b of B, its row p of P and its whitened inducing values.
type shape struct {
	states, dim, outputs int
	observes             bool
}

func (s shape) rows() int { return s.states + s.outputs }
func (s shape) cols() int { return s.states + s.dim + 1 }

// linear returns the number of parameters before the curves'.
func (s shape) linear() int {
	if s.observes {
		return s.rows()*s.cols() + s.states*s.outputs
	}
	return s.rows() * s.cols()
}

// model is a point in the search. Its slices are never changed once it has been trained, so copies share them.
type model struct {
	shape
	theta   []float64
	bases   []*basis       // by curve
	starts  linalg.Matrix  // pieces × states: the state before each piece of the data
	colours []plant.Colour // by output; nil for white errors

	loss       float64 // the negative log posterior; +Inf if the model runs away
	occam      float64 // the logarithm of the factor by which the data narrow the prior
	score      float64 // the negative log evidence, by Laplace's method
	iterations int
	stop       sdk.Stop
	descent    minimise.Marquardt // lets training go on where it paused
}

// curve views one curve's part of a vector that is laid out like θ.
type curve struct {
	at      int // where b begins
	b, p, v []float64
}

func (m *model) curve(k int, of []float64) curve {
	at := m.linear()
	for _, b := range m.bases[:k] {
		at += m.rows() + m.cols() - 1 + b.table.Cols
	}
	p, v := at+m.rows(), at+m.rows()+m.cols()-1
	return curve{at, of[at:p], of[p:v], of[v : v+m.bases[k].table.Cols]}
}

// first returns where the curve's inducing values begin.
func (c curve) first() int { return c.at + len(c.b) + len(c.p) }

func (m *model) matrix() linalg.Matrix { return linalg.Wrap(m.rows(), m.cols(), m.theta) }

func (m *model) gain() linalg.Matrix {
	if !m.observes {
		return linalg.New(m.states, m.outputs)
	}
	return linalg.Wrap(m.states, m.outputs, m.theta[m.rows()*m.cols():])
}

// with returns the model with one more curve, untrained.
func (m model) with(b, p, v []float64, of *basis) model {
	return model{
		shape:   m.shape,
		theta:   slices.Concat(m.theta, b, p, v),
		bases:   append(slices.Clone(m.bases), of),
		starts:  m.starts,
		colours: m.colours,
	}
}

func (m *model) failed() bool { return !(m.loss < math.Inf(1)) }

func (m *model) system() *plant.System {
	s := &plant.System{
		Wiring: sdk.Wiring{
			M:    m.matrix(),
			Gain: m.gain(),
			P:    linalg.New(len(m.bases), m.cols()),
			B:    linalg.New(m.rows(), len(m.bases)),
		},
	}
	for k, basis := range m.bases {
		c := m.curve(k, m.theta)
		copy(s.P.Row(k), c.p)
		for i, b := range c.b {
			s.B.Set(i, k, b)
		}
		s.Means = append(s.Means, basis.mean(c.v))
	}
	return s
}

// The precisions of the priors on scaled data, with the state whitened.
const (
	linearPrecision = 0.1
	startPrecision  = 0.25
)

// precisions returns the diagonal of the prior's precision. Its mean is 0.
func (m *model) precisions() []float64 {
	all := slices.Repeat([]float64{1}, len(m.theta))
	vec.Scale(all[:m.linear()], linearPrecision, all[:m.linear()])
	for k, basis := range m.bases {
		b := m.curve(k, all).b
		vec.Scale(b, basis.anchor, b)
	}
	return all
}
