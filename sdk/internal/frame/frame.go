// Package frame lays kernel requests out in a slot.
//
// A slot is an array of float64. Its first elements are a header: the operation, then the counts from
// which both sides derive the same views of the rest.
package frame

import (
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/gpx/gpx/sdk/internal/doorbell"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/wire"
)

// Op is an operation that a kernel performs.
type Op int

// The operations. Their numbers are part of the protocol.
const (
	OpOpen Op = iota + 1
	OpBind
	OpEvaluate
	OpPullback
	OpFeatures
	OpExpect
)

// line is a cache line in elements. It is also the length of the header.
const line = 8

// OpOf returns the operation that the slot asks for.
func OpOf(s doorbell.Slot) Op { return Op(s.Floats()[0]) }

// Shape holds the counts of an evaluation or a pullback.
type Shape struct {
	Rows, Points, Dim int // X is Rows × Dim, and Z is Points × Dim
	Diagonal          int // Rows, or 0 where the diagonal is not wanted
	Lists             int // evaluation: Rows where each row has its own points, else 0
	Extra             int // evaluation: all own points; pullback: parameters
	Gradients         int // pullback: Points, or 0 where their gradient is not wanted
}

// Evaluation views a request for covariances.
type Evaluation struct {
	X, Z, Own linalg.Matrix
	Counts    []float64 // how many rows of Own belong to each row of X

	Results  []float64 // the next three, end to end
	Block    linalg.Matrix
	Diagonal []float64
	OwnRows  linalg.Matrix // 1 × Own.Rows
}

// Pullback views a request for gradients.
type Pullback struct {
	X, Z linalg.Matrix

	Seeds           []float64 // the next two, end to end
	Weights         linalg.Matrix
	DiagonalWeights []float64

	Results []float64 // the next two, end to end
	Params  []float64
	Points  linalg.Matrix
}

// NewEvaluation prepares the slot for an evaluation.
func NewEvaluation(s doorbell.Slot, shape Shape) (Evaluation, error) {
	if err := shape.begin(s, OpEvaluate); err != nil {
		return Evaluation{}, err
	}
	return ReadEvaluation(s), nil
}

// ReadEvaluation views the evaluation in the slot.
func ReadEvaluation(s doorbell.Slot) (e Evaluation) {
	n, c := readShape(s)
	e.Results = c.take(n.Rows*n.Points + n.Diagonal + n.Extra)
	e.X, e.Z, e.Own = c.matrix(n.Rows, n.Dim), c.matrix(n.Points, n.Dim), c.matrix(n.Extra, n.Dim)
	e.Counts = c.take(n.Lists)
	c = e.Results
	e.Block, e.Diagonal, e.OwnRows = c.matrix(n.Rows, n.Points), c.take(n.Diagonal), c.matrix(1, n.Extra)
	return e
}

// NewPullback prepares the slot for a pullback.
func NewPullback(s doorbell.Slot, shape Shape) (Pullback, error) {
	if err := shape.begin(s, OpPullback); err != nil {
		return Pullback{}, err
	}
	return ReadPullback(s), nil
}

// ReadPullback views the pullback in the slot.
func ReadPullback(s doorbell.Slot) (p Pullback) {
	n, c := readShape(s)
	p.Seeds = c.take(n.Rows*n.Points + n.Diagonal)
	p.X, p.Z = c.matrix(n.Rows, n.Dim), c.matrix(n.Points, n.Dim)
	p.Results = c.take(n.Extra + n.Gradients*n.Dim)
	c = p.Seeds
	p.Weights, p.DiagonalWeights = c.matrix(n.Rows, n.Points), c.take(n.Diagonal)
	c = p.Results
	p.Params, p.Points = c.take(n.Extra), c.matrix(n.Gradients, n.Dim)
	return p
}

func (n Shape) begin(s doorbell.Slot, op Op) error {
	size := n.Rows*n.Points + n.Diagonal + n.Lists + n.Extra + (n.Rows+n.Points+n.Extra+n.Gradients)*n.Dim
	return begin(s, size, op, n.Rows, n.Points, n.Dim, n.Diagonal, n.Lists, n.Extra, n.Gradients)
}

func readShape(s doorbell.Slot) (Shape, cursor) {
	h := s.Floats()
	return Shape{int(h[1]), int(h[2]), int(h[3]), int(h[4]), int(h[5]), int(h[6]), int(h[7])}, h[line:]
}

// NewBind writes a request to set the parameters.
func NewBind(s doorbell.Slot, params []float64) error {
	if err := begin(s, len(params), OpBind, len(params)); err != nil {
		return err
	}
	copy(s.Floats()[line:], params)
	return nil
}

// ReadBind views the parameters in the slot.
func ReadBind(s doorbell.Slot) []float64 { return s.Floats()[line:][:int(s.Floats()[1])] }

// Encode writes a message that is too rare to need a layout of its own.
func Encode(s doorbell.Slot, op Op, message proto.Message) error {
	data, err := proto.Marshal(message)
	if err != nil {
		return err
	}
	if err := begin(s, len(data)/8+1, op, len(data)); err != nil {
		return err
	}
	copy(wire.Bytes(s.Floats()[line:]), data)
	return nil
}

// Decode reads what Encode wrote. The message shares no memory with the slot.
func Decode(s doorbell.Slot, message proto.Message) error {
	data, size := wire.Bytes(s.Floats()[line:]), int(s.Floats()[1])
	if size < 0 || size > len(data) {
		return fmt.Errorf("its message of %d bytes does not fit its slot", size)
	}
	if err := proto.Unmarshal(data[:size], message); err != nil {
		return err
	}
	return wire.CheckMatrices(message)
}

func begin(s doorbell.Slot, size int, op Op, counts ...int) error {
	if err := s.Reserve(line + size); err != nil {
		return err
	}
	h := s.Floats()
	h[0] = float64(op)
	for i, n := range counts {
		h[1+i] = float64(n)
	}
	return nil
}

// cursor hands out consecutive views, none of which can be extended into the next.
type cursor []float64

func (c *cursor) take(n int) []float64 {
	view := (*c)[:n:n]
	*c = (*c)[n:]
	return view
}

func (c *cursor) matrix(rows, cols int) linalg.Matrix {
	return linalg.Wrap(rows, cols, c.take(rows*cols))
}
