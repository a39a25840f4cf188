// Package matfile reads the real vectors and matrices of MATLAB level-5 files,
// those that save writes with -v6 or -v7, and the ones inside scalar structs.
//
// The format is in MathWorks' "MAT-File Format": a 128-byte header, then tagged
// data elements, each an array or a zlib stream that holds one.
package matfile

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// Limits on what is read.
const (
	// MaxElements is the most numbers in a variable that is loaded.
	MaxElements = 100_000_000
	// MaxVariables is the most variables and struct fields in a file.
	MaxVariables = 4096
	// MaxStructBytes is the most unpacked bytes in all the structs of a file,
	// which must be unpacked to be listed.
	MaxStructBytes = 1 << 30

	maxDepth = 16 // of structs within structs
)

// HeaderBytes is the length of a file's header.
const HeaderBytes = 128

var errDamaged = errors.New("the MATLAB file is damaged or cut short; save it again")

// A Variable is an array in a file. A struct's field is named struct.field.
type Variable struct {
	Name       string
	Rows, Cols int
	Unreadable string // what it is, if not a real vector or matrix: "a cell array"

	element int64 // the offset of the top-level element that holds it
	data    int64 // the offset of its numbers in that element, unpacked
}

// A File is an open MAT-file.
type File struct {
	Variables []Variable // in the file's order

	r           io.ReaderAt
	size        int64
	order       binary.ByteOrder
	listed      int
	structBytes int64
}

// HasHeader reports whether a file that starts with head is a MAT-file of level 5 or later.
func HasHeader(head []byte) bool {
	if len(head) < HeaderBytes {
		return false
	}
	// The version, 0x0100 or 0x0200, and the letters MI, both in the writer's byte order.
	switch string(head[124:HeaderBytes]) {
	case "\x00\x01IM", "\x01\x00MI", "\x00\x02IM", "\x02\x00MI":
		return true
	}
	return false
}

// Open lists the variables of a file. It loads none.
func Open(r io.ReaderAt, size int64) (*File, error) {
	head := make([]byte, HeaderBytes)
	if _, err := r.ReadAt(head, 0); err != nil || !HasHeader(head) {
		return nil, errors.New(
			"not a MATLAB level-5 file; save it with save -v7 (a text file needs another extension than .mat)",
		)
	}
	f := &File{r: r, size: size, order: binary.LittleEndian}
	if bytes.HasSuffix(head, []byte("MI")) {
		f.order = binary.BigEndian
	}
	if f.order.Uint16(head[124:]) != 0x0100 {
		return nil, errors.New("MATLAB v7.3 (HDF5) files are not read; save it with save -v7")
	}
	subsystem := int64(f.order.Uint64(head[116:])) // MATLAB's own store for objects
	for offset := int64(HeaderBytes); offset < size; {
		s, next, err := f.element(offset)
		if err != nil {
			return nil, err
		}
		if offset != subsystem {
			if err := f.list(s, offset, "", 0); err != nil {
				return nil, err
			}
		}
		offset = next
	}
	return f, nil
}

// element returns the unpacked stream of the top-level element at offset, tag included, and the offset of the next.
func (f *File) element(offset int64) (*stream, int64, error) {
	var tag [8]byte
	if _, err := f.r.ReadAt(tag[:], offset); err != nil {
		return nil, 0, errDamaged
	}
	length := int64(f.order.Uint32(tag[4:]))
	next := offset + 8 + length
	if next > f.size {
		return nil, 0, errDamaged
	}
	if f.order.Uint32(tag[:]) != typeCompressed {
		return &stream{r: bufio.NewReader(io.NewSectionReader(f.r, offset, 8+length)), order: f.order}, next, nil
	}
	z, err := zlib.NewReader(io.NewSectionReader(f.r, offset+8, length))
	if err != nil {
		return nil, 0, errDamaged
	}
	return &stream{r: z, order: f.order}, next, nil
}

// Array classes and flags.
const (
	classStruct = 2
	classDouble = 6
	classUint64 = 15
	classOpaque = 17
	flagComplex = 0x0800
)

var classNames = map[uint32]string{1: "a cell array", classStruct: "a struct array", 4: "text", 5: "a sparse matrix"}

// list adds the array at which s stands. A struct's field, which stores no name, takes the one given.
func (f *File) list(s *stream, element int64, name string, depth int) error {
	if f.listed++; f.listed > MaxVariables {
		return fmt.Errorf("more than %d variables, the limit; save those needed to a file of their own", MaxVariables)
	}
	kind, length := s.tag()
	if s.failed || kind != typeMatrix {
		return errDamaged
	}
	if length == 0 {
		return nil
	}
	end := s.offset + length
	flags, dims, stored := s.arrayHeader()
	if s.failed || s.offset > end {
		return errDamaged
	}
	v := Variable{Name: name + stored, element: element, data: s.offset}
	switch class := flags & 0xff; {
	case class == classStruct && len(dims) == 2 && dims[0] == 1 && dims[1] == 1 && depth < maxDepth:
		if depth == 0 {
			f.structBytes += length
		}
		if err := f.listFields(s, v, depth); err != nil {
			return err
		}
	case class < classDouble || class > classUint64:
		if v.Unreadable = classNames[class]; v.Unreadable == "" {
			v.Unreadable = "an object such as a table, a timeseries or iddata"
		}
	case flags&flagComplex != 0:
		v.Unreadable = "complex"
	case len(dims) != 2:
		v.Unreadable = "an array of more than two dimensions"
	case dims[0] == 0 || dims[1] == 0:
		v.Unreadable = "empty"
	case int64(dims[0])*int64(dims[1]) > length:
		return errDamaged
	default:
		v.Rows, v.Cols = dims[0], dims[1]
	}
	if v.Rows > 0 || v.Unreadable != "" {
		f.Variables = append(f.Variables, v)
	}
	if depth > 0 {
		if s.skipTo(end); s.failed {
			return errDamaged
		}
	}
	return nil
}

func (f *File) listFields(s *stream, parent Variable, depth int) error {
	if f.structBytes > MaxStructBytes {
		return fmt.Errorf("its structs hold more than %d MiB, the limit; save the signals as plain variables",
			MaxStructBytes>>20)
	}
	width, names := s.short(), s.short()
	if s.failed || len(width) != 4 {
		return errDamaged
	}
	for step := int(s.order.Uint32(width)); step > 0 && len(names) >= step; names = names[step:] {
		field, _, _ := bytes.Cut(names[:step], []byte{0})
		name := parent.Name + "." + string(field[:min(len(field), maxName)])
		if err := f.list(s, parent.element, name, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// Load returns the numbers of a readable variable, column after column.
func (f *File) Load(v Variable) ([]float64, error) {
	count := v.Rows * v.Cols
	if count > MaxElements {
		return nil, fmt.Errorf("variable %s holds %d numbers, and the limit is %d", v.Name, count, MaxElements)
	}
	s, _, err := f.element(v.element)
	if err != nil {
		return nil, err
	}
	s.skipTo(v.data)
	values := s.numbers(count)
	// zlib checks its sum only at the end of the stream.
	if _, err := io.CopyN(io.Discard, s.r, MaxStructBytes); s.failed || !errors.Is(err, io.EOF) {
		return nil, errDamaged
	}
	return values, nil
}
