package wire

import (
	"fmt"
	"unsafe"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/gpx/gpx/sdk/linalg"
	pb "github.com/gpx/gpx/sdk/proto/gpx/v2"
)

// Bytes views floats as their bytes, which are little-endian on every platform that gpx runs on.
func Bytes(floats []float64) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(floats))), 8*len(floats))
}

// EncodeMatrix returns a message that shares the elements of m, unless its rows have gaps between them.
// A matrix with too few elements for its shape goes without any, for the receiver to refuse.
func EncodeMatrix(m linalg.Matrix) *pb.Matrix {
	encoded := &pb.Matrix{Rows: int64(m.Rows), Cols: int64(m.Cols)}
	if m.Rows > 0 && m.Cols > 0 && m.Stride >= m.Cols && len(m.Data) >= (m.Rows-1)*m.Stride+m.Cols {
		if m.Stride > m.Cols && m.Rows > 1 {
			m = m.Clone()
		}
		encoded.Data = Bytes(m.Data[:m.Rows*m.Cols])
	}
	return encoded
}

// DecodeMatrix returns a matrix that shares the bytes of m, if they are aligned as floats must be.
func DecodeMatrix(m *pb.Matrix) linalg.Matrix {
	decoded := linalg.Matrix{Rows: int(m.GetRows()), Cols: int(m.GetCols()), Stride: int(m.GetCols())}
	data := m.GetData()
	switch start := unsafe.Pointer(unsafe.SliceData(data)); {
	case len(data) < 8:
	case uintptr(start)%8 == 0:
		decoded.Data = unsafe.Slice((*float64)(start), len(data)/8)
	default:
		decoded.Data = make([]float64, len(data)/8)
		copy(Bytes(decoded.Data), data)
	}
	return decoded
}

// CheckMatrices refuses a message that holds, at any depth, a matrix whose bytes do not fill its shape.
func CheckMatrices(m proto.Message) (err error) {
	if matrix, ok := m.(*pb.Matrix); ok {
		rows, cols, size := matrix.GetRows(), matrix.GetCols(), len(matrix.GetData())
		need := 8 * float64(rows) * float64(cols) // In floats, which do not wrap round.
		if rows < 0 || cols < 0 || need != float64(size) {
			return &Failure{
				Code:    Broken,
				Message: fmt.Sprintf("it returned a matrix of the wrong shape: %d × %d, in %d bytes", rows, cols, size),
			}
		}
		return nil
	}
	m.ProtoReflect().Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		switch {
		case field.Message() == nil || field.IsMap():
		case field.IsList():
			for i := 0; i < value.List().Len() && err == nil; i++ {
				err = CheckMatrices(value.List().Get(i).Message().Interface())
			}
		default:
			err = CheckMatrices(value.Message().Interface())
		}
		return err == nil
	})
	return err
}
