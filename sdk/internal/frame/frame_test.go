package frame

import (
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"

	pb "github.com/gpx/gpx/sdk/proto/gpx/v2"
)

// tight is a slot with no more room than was asked for.
type tight []float64

func (s *tight) Floats() []float64 { return *s }

func (s *tight) Reserve(n int) error {
	*s = make([]float64, n)
	return nil
}

// laidOut checks the header, and that the parts follow it end to end with these lengths.
func laidOut(t *testing.T, s tight, header []float64, parts [][]float64, lengths []int) {
	t.Helper()
	want := slices.Clone(header)
	for i, part := range parts {
		if cap(part) != len(part) {
			t.Errorf("part %d can be extended into the next", i)
		}
		copy(part, slices.Repeat([]float64{float64(100 + i)}, len(part)))
		want = append(want, slices.Repeat([]float64{float64(100 + i)}, lengths[i])...)
	}
	if !slices.Equal(s[:len(want)], want) {
		t.Errorf("the slot holds\n%v, want\n%v", s, want)
	}
}

// The layouts are those of sdk/proto/README.md.
func TestEvaluationLayout(t *testing.T) {
	for _, c := range [][6]int{{2, 3, 5, 2, 2, 7}, {2, 3, 5, 0, 0, 0}, {4, 0, 1, 4, 0, 0}} {
		r, m, d, g, l, own := c[0], c[1], c[2], c[3], c[4], c[5]
		var s tight
		e, err := NewEvaluation(&s, Shape{Rows: r, Points: m, Dim: d, Diagonal: g, Lists: l, Extra: own})
		if err != nil || len(e.Results) != r*m+g+own || e.X.Cols != d || e.Block.Cols != m {
			t.Fatalf("%v: %+v, %v", c, e, err)
		}
		laidOut(t, s, []float64{3, float64(r), float64(m), float64(d), float64(g), float64(l), float64(own), 0},
			[][]float64{e.Block.Data, e.Diagonal, e.OwnRows.Data, e.X.Data, e.Z.Data, e.Own.Data, e.Counts},
			[]int{r * m, g, own, r * d, m * d, own * d, l})
	}
}

func TestPullbackLayout(t *testing.T) {
	for _, c := range [][6]int{{2, 3, 5, 2, 7, 3}, {2, 3, 5, 0, 1, 0}} {
		r, m, d, g, params, q := c[0], c[1], c[2], c[3], c[4], c[5]
		var s tight
		p, err := NewPullback(&s, Shape{Rows: r, Points: m, Dim: d, Diagonal: g, Extra: params, Gradients: q})
		if err != nil || len(p.Seeds) != r*m+g || len(p.Results) != params+q*d {
			t.Fatalf("%v: %+v, %v", c, p, err)
		}
		laidOut(t, s, []float64{4, float64(r), float64(m), float64(d), float64(g), 0, float64(params), float64(q)},
			[][]float64{p.Weights.Data, p.DiagonalWeights, p.X.Data, p.Z.Data, p.Params, p.Points.Data},
			[]int{r * m, g, r * d, m * d, params, q * d})
	}
}

func TestBindLayout(t *testing.T) {
	var s tight
	params := []float64{0.5, 7}
	err := NewBind(&s, params)
	if err != nil || !slices.Equal(s, tight{2, 2, 0, 0, 0, 0, 0, 0, 0.5, 7}) || !slices.Equal(ReadBind(&s), params) {
		t.Errorf("the slot holds %v, %v", s, err)
	}
}

func TestAMessageOutlivesItsSlot(t *testing.T) {
	for n := range 10 { // Its length takes every remainder by 8.
		sent := &pb.OpenRequest{Component: "abcdefghij"[:n], Dim: 3}
		var s tight
		var received pb.OpenRequest
		if err := Encode(&s, OpOpen, sent); err != nil || OpOf(&s) != 1 || int(s[1]) != proto.Size(sent) {
			t.Fatalf("the slot holds %v, %v", s, err)
		}
		err := Decode(&s, &received)
		if clear(s); err != nil || !proto.Equal(sent, &received) {
			t.Errorf("sent %v, received %v, %v", sent, &received, err)
		}
	}
}

func TestAMalformedAnswerIsRefused(t *testing.T) {
	var s tight
	if err := Encode(&s, OpFeatures, &pb.Basis{Slopes: &pb.Matrix{Rows: 2, Cols: 2}}); err != nil {
		t.Fatal(err)
	}
	for _, size := range []float64{s[1], s[1] - 1, -1, 1e6} {
		if s[1] = size; Decode(&s, &pb.Basis{}) == nil {
			t.Errorf("a length of %g passes", size)
		}
	}
}
