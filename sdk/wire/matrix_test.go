package wire_test

import (
	"encoding/binary"
	"slices"
	"testing"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/gpx/gpx/sdk/linalg"
	pb "github.com/gpx/gpx/sdk/proto/gpx/v2"
	"github.com/gpx/gpx/sdk/wire"
)

func TestAMatrixIsLittleEndianRows(t *testing.T) {
	whole := linalg.FromRows([][]float64{{1, 2, 3}, {4, 5, 6}})
	for _, c := range []struct {
		m    linalg.Matrix
		want []float64
	}{
		{whole, whole.Data},
		{whole.Slice(0, 2, 1, 3), []float64{2, 3, 5, 6}},
		{whole.Slice(1, 2, 0, 2), []float64{4, 5}},
		{whole.RowRange(1, 1), []float64{}},
	} {
		encoded := wire.EncodeMatrix(c.m)
		want, _ := binary.Append(nil, binary.LittleEndian, c.want)
		if !slices.Equal(encoded.GetData(), want) || wire.CheckMatrices(encoded) != nil {
			t.Errorf("%v is sent as %v", c.m, encoded)
		}
		misaligned := append(make([]byte, 1, 64), encoded.GetData()...)[1:]
		for _, data := range [][]byte{encoded.GetData(), misaligned} {
			got := wire.DecodeMatrix(&pb.Matrix{Rows: encoded.GetRows(), Cols: encoded.GetCols(), Data: data})
			shaped := got.Rows == c.m.Rows && got.Cols == c.m.Cols && got.Stride == got.Cols
			if !shaped || !slices.Equal(got.Data, c.want) {
				t.Errorf("%v comes back as %v", c.m, got)
			}
		}
	}
}

func TestAMatrixIsNotCopied(t *testing.T) {
	if m := linalg.Identity(3); &wire.DecodeMatrix(wire.EncodeMatrix(m)).Data[0] != &m.Data[0] {
		t.Error("it has other memory")
	}
}

func TestAMatrixWithTooFewElementsIsRefused(t *testing.T) {
	for _, stride := range []int{0, 2, 3} {
		short := linalg.Matrix{Rows: 2, Cols: 2, Stride: stride, Data: make([]float64, 3)}
		if wire.CheckMatrices(wire.EncodeMatrix(short)) == nil {
			t.Errorf("stride %d passes", stride)
		}
	}
}

// One piece of code, in any language, serves every method only as long as this holds.
func TestAllMethodsHaveOneForm(t *testing.T) {
	methods := 0
	starts := func(m protoreflect.MessageDescriptor, names ...protoreflect.Name) {
		for i, name := range names {
			if field := m.Fields().ByName(name); field == nil || int(field.Number()) != i+1 {
				t.Errorf("field %d of %s is not %s", i+1, m.Name(), name)
			}
		}
	}
	for file := range func(yield func(protoreflect.FileDescriptor) bool) {
		protoregistry.GlobalFiles.RangeFilesByPackage("gpx.v2", yield)
	} {
		for i := range file.Services().Len() {
			service := file.Services().Get(i)
			for j := range service.Methods().Len() {
				m := service.Methods().Get(j)
				if methods++; !m.IsStreamingClient() || !m.IsStreamingServer() {
					t.Errorf("%s does not stream both ways", m.Name())
				}
				starts(m.Input(), "chunk", "component")
				starts(m.Output(), "chunk", "progress", "failure")
			}
		}
	}
	if methods == 0 {
		t.Error("no method was seen")
	}
}
