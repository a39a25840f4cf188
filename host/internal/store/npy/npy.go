// Package npy streams float64 arrays in NumPy's format, version 1.0.
package npy

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const magic = "\x93NUMPY\x01\x00"

// WriteHeader starts an array whose values, in row-major order, follow through WriteValues.
func WriteHeader(w io.Writer, shape ...int) error {
	var dims strings.Builder
	for _, n := range shape {
		fmt.Fprintf(&dims, "%d,", n)
	}
	header := fmt.Sprintf("{'descr': '<f8', 'fortran_order': False, 'shape': (%s), }", dims.String())
	header += strings.Repeat(" ", 63-(len(magic)+2+len(header))%64) + "\n"
	_, err := w.Write(append(binary.LittleEndian.AppendUint16([]byte(magic), uint16(len(header))), header...))
	return err
}

// WriteValues writes the next values of an array.
func WriteValues(w io.Writer, values []float64) error {
	return binary.Write(w, binary.LittleEndian, values)
}

var headerForm = regexp.MustCompile(`^\{'descr': '<f8', 'fortran_order': False, 'shape': \(([\d, ]*)\), \} *\n$`)

// Read reads a whole row-major float64 array of at most limit values.
// Memory grows with the values that arrive, not with the shape that the header claims.
func Read(r io.Reader, limit int) (shape []int, values []float64, err error) {
	start := make([]byte, len(magic)+2)
	if _, err := io.ReadFull(r, start); err != nil {
		return nil, nil, err
	}
	header := make([]byte, binary.LittleEndian.Uint16(start[len(magic):]))
	if _, err := io.ReadFull(r, header); err != nil {
		return nil, nil, err
	}
	match := headerForm.FindSubmatch(header)
	if string(start[:len(magic)]) != magic || match == nil {
		return nil, nil, errors.New("not a row-major float64 array")
	}
	size := 1
	for _, dim := range strings.Fields(strings.ReplaceAll(string(match[1]), ",", " ")) {
		n, err := strconv.Atoi(dim)
		if err != nil || n > limit || size*n > limit {
			return nil, nil, fmt.Errorf("it has more than %d values", limit)
		}
		shape, size = append(shape, n), size*n
	}
	for len(values) < size {
		from, n := len(values), min(size-len(values), 1<<16)
		values = slices.Grow(values, n)[:from+n]
		if err := binary.Read(r, binary.LittleEndian, values[from:]); err != nil {
			return nil, nil, err
		}
	}
	// Reading to the end also lets a zip entry check its sum.
	if _, err := io.ReadFull(r, start[:1]); !errors.Is(err, io.EOF) {
		return nil, nil, cmp.Or(err, errors.New("it does not end with its values"))
	}
	return shape, values, nil
}
