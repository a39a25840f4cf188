package matfile

import (
	"encoding/binary"
	"io"
	"math"
	"slices"
	"strings"
)

// Types of data elements.
const (
	typeInt8       = 1
	typeUint8      = 2
	typeInt16      = 3
	typeUint16     = 4
	typeInt32      = 5
	typeUint32     = 6
	typeSingle     = 7
	typeDouble     = 9
	typeInt64      = 12
	typeUint64     = 13
	typeMatrix     = 14
	typeCompressed = 15
)

var typeWidths = map[uint32]int{
	typeInt8: 1, typeUint8: 1, typeInt16: 2, typeUint16: 2, typeInt32: 4, typeUint32: 4,
	typeSingle: 4, typeDouble: 8, typeInt64: 8, typeUint64: 8,
}

const (
	maxName  = 256               // MATLAB's own limit is 63
	maxShort = 64 * MaxVariables // a struct's field names
)

// A stream reads data elements in order. After a fault, failed is set and reads give zeros.
type stream struct {
	r      io.Reader
	order  binary.ByteOrder
	offset int64
	failed bool
}

func (s *stream) read(p []byte) {
	if !s.failed {
		_, err := io.ReadFull(s.r, p)
		s.offset, s.failed = s.offset+int64(len(p)), err != nil
	}
}

func (s *stream) skipTo(offset int64) {
	if s.failed = s.failed || offset < s.offset || offset > MaxStructBytes; !s.failed {
		_, err := io.CopyN(io.Discard, s.r, offset-s.offset)
		s.offset, s.failed = offset, err != nil
	}
}

// tag reads an element's type and length in bytes. An element of up to four
// bytes may pack both into one word.
func (s *stream) tag() (kind uint32, length int64) {
	var word [4]byte
	s.read(word[:])
	if kind = s.order.Uint32(word[:]); kind>>16 != 0 {
		return kind & 0xffff, int64(kind >> 16)
	}
	s.read(word[:])
	return kind, int64(s.order.Uint32(word[:]))
}

// short reads an element that describes an array, and its padding to eight bytes.
func (s *stream) short() []byte {
	_, length := s.tag()
	if s.failed = s.failed || length > maxShort; s.failed {
		return nil
	}
	data := make([]byte, length)
	s.read(data)
	s.skipTo((s.offset + 7) &^ 7)
	return data
}

// arrayHeader reads the elements with which every array begins.
func (s *stream) arrayHeader() (flags uint32, dims []int, name string) {
	data := s.short()
	if len(data) != 8 {
		s.failed = true
		return 0, nil, ""
	}
	if flags = s.order.Uint32(data); flags&0xff != classOpaque {
		for data = s.short(); len(data) >= 4; data = data[4:] {
			dims = append(dims, int(int32(s.order.Uint32(data))))
			s.failed = s.failed || dims[len(dims)-1] < 0
		}
	}
	// Simulink logs a signal as 1 × 1 × n.
	for len(dims) > 2 && slices.Contains(dims, 1) {
		i := slices.Index(dims, 1)
		dims = slices.Delete(dims, i, i+1)
	}
	data = s.short()
	return flags, dims, strings.ToValidUTF8(string(data[:min(len(data), maxName)]), "?")
}

// numbers reads an element of count numbers. MATLAB stores whole doubles in the
// narrowest integer type that holds them.
func (s *stream) numbers(count int) []float64 {
	kind, length := s.tag()
	width := typeWidths[kind]
	if s.failed = s.failed || width == 0 || length != int64(count)*int64(width); s.failed {
		return nil
	}
	// The slice grows with the data that is there, not with the length that the file claims.
	var values []float64
	buffer := make([]byte, min(length, 64<<10))
	for len(values) < count && !s.failed {
		chunk := buffer[:min(len(buffer), (count-len(values))*width)]
		s.read(chunk)
		if len(values)+len(chunk)/width > cap(values) {
			values = slices.Grow(values, min(count-len(values), max(3*len(values), len(chunk))))
		}
		for ; len(chunk) > 0; chunk = chunk[width:] {
			values = append(values, s.number(kind, chunk))
		}
	}
	return values
}

func (s *stream) number(kind uint32, b []byte) float64 {
	switch kind {
	case typeInt8:
		return float64(int8(b[0]))
	case typeUint8:
		return float64(b[0])
	case typeInt16:
		return float64(int16(s.order.Uint16(b)))
	case typeUint16:
		return float64(s.order.Uint16(b))
	case typeInt32:
		return float64(int32(s.order.Uint32(b)))
	case typeUint32:
		return float64(s.order.Uint32(b))
	case typeSingle:
		return float64(math.Float32frombits(s.order.Uint32(b)))
	case typeInt64:
		return float64(int64(s.order.Uint64(b)))
	case typeUint64:
		return float64(s.order.Uint64(b))
	}
	return math.Float64frombits(s.order.Uint64(b))
}
