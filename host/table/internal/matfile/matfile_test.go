package matfile

import (
	"bytes"
	"encoding/binary"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// loadAll returns the numbers, or else the kind, of each variable.
func loadAll(data []byte) (map[string][]float64, map[string]string, error) {
	f, err := Open(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, nil, err
	}
	numbers, others := map[string][]float64{}, map[string]string{}
	for _, v := range f.Variables {
		if v.Unreadable != "" {
			others[v.Name] = v.Unreadable
		} else if numbers[v.Name], err = f.Load(v); err != nil {
			return nil, nil, err
		}
	}
	return numbers, others, nil
}

func fixture(t testing.TB, name string) []byte {
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestFilesFromOctave(t *testing.T) {
	want := map[string][]float64{
		"u": {0.5, -1.25, 1e-3, math.NaN()}, "row": {1, 2, 3, 4},
		"tall": {1, 2, 3, 4, 10, 20, 30, 40}, "wide": {1, 10, 2, 20, 3, 30, 4, 40},
		"counts": {-300, 0, 7, 32767}, "big": {4e9, 1, 2, 3}, "low": {0.5, float64(float32(-99.99)), 2, 3},
		"valve": {1, 0, 0, 1}, "Ts": {4}, "run.log.y": {4, 3, 2, 1}, "run.u": {9, 8, 7, 6},
	}
	wantOthers := map[string]string{
		"run.note": "text",
		"label":    "text",
		"cells":    "a cell array",
		"z":        "complex",
		"cube":     "an array of more than two dimensions",
	}
	for _, name := range []string{"v6.mat", "v7.mat"} {
		got, others, err := loadAll(fixture(t, name))
		if diff := cmp.Diff(want, got, cmpopts.EquateNaNs()) + cmp.Diff(wantOthers, others); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

// vectorFile returns a file with the double vector x, of a claimed length, stored in another type.
func vectorFile[T any](order binary.ByteOrder, kind, rows uint32, values []T) []byte {
	data, _ := binary.Append(nil, order, values)
	tags := []uint32{typeUint32, 8, classDouble, 0, typeInt32, 8, rows, 1, 1<<16 | typeInt8}
	body, _ := binary.Append(nil, order, tags)
	body, _ = binary.Append(append(body, "x\x00\x00\x00"...), order, []uint32{kind, uint32(len(data))})
	body = append(append(body, data...), make([]byte, -len(data)&7)...)
	file, _ := binary.Append(bytes.Repeat([]byte(" "), 124), order, []uint16{0x0100, 'M'<<8 | 'I'})
	file, _ = binary.Append(file, order, []uint32{typeMatrix, uint32(len(body))})
	return append(file, body...)
}

func TestStorageTypesInBothByteOrders(t *testing.T) {
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		for first, file := range map[float64][]byte{
			-100:     vectorFile(order, typeInt8, 2, []int8{-100, 3}),
			200:      vectorFile(order, typeUint8, 2, []uint8{200, 3}),
			-30000:   vectorFile(order, typeInt16, 2, []int16{-30000, 3}),
			60000:    vectorFile(order, typeUint16, 2, []uint16{60000, 3}),
			-2e9:     vectorFile(order, typeInt32, 2, []int32{-2e9, 3}),
			4e9:      vectorFile(order, typeUint32, 2, []uint32{4e9, 3}),
			-1 << 40: vectorFile(order, typeInt64, 2, []int64{-1 << 40, 3}),
			1 << 63:  vectorFile(order, typeUint64, 2, []uint64{1 << 63, 3}),
			0.25:     vectorFile(order, typeSingle, 2, []float32{0.25, 3}),
			0.1:      vectorFile(order, typeDouble, 2, []float64{0.1, 3}),
		} {
			if got, _, err := loadAll(file); err != nil || !cmp.Equal(got["x"], []float64{first, 3}) {
				t.Errorf("%v: got %v, %v; want [%v 3]", order, got, err, first)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	v7, flipped := fixture(t, "v7.mat"), fixture(t, "matrix.mat")
	flipped[len(flipped)-1] ^= 1 // in zlib's checksum
	one := vectorFile(binary.LittleEndian, typeUint8, 1, []uint8{1})
	for _, c := range []struct {
		data []byte
		want string
	}{
		{append(bytes.Repeat([]byte(" "), 124), "\x00\x02IM\x89HDF"...), "v7.3"},
		{[]byte("# Created by Octave\n"), "save -v7"},
		{v7[:len(v7)-5], "cut short"},
		{flipped, "damaged"},
		{vectorFile(binary.LittleEndian, typeDouble, 2e9, []float64{1}), "damaged"},
		{vectorFile(binary.LittleEndian, typeDouble, 2, []float64{1}), "damaged"},
		{append(one, bytes.Repeat(one[HeaderBytes:], MaxVariables)...), "the limit"},
	} {
		if _, _, err := loadAll(c.data); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want an error with %q", err, c.want)
		}
	}
}

func FuzzOpen(f *testing.F) {
	f.Add(fixture(f, "v6.mat"))
	f.Add(fixture(f, "matrix.mat"))
	f.Add(vectorFile(binary.BigEndian, typeInt16, 2, []int16{1, 2}))
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := Open(bytes.NewReader(data), int64(len(data)))
		if err != nil {
			return
		}
		for _, v := range file.Variables {
			if v.Unreadable != "" {
				continue
			}
			if values, err := file.Load(v); err == nil && len(values) != v.Rows*v.Cols {
				t.Errorf("%s is %d × %d but has %d values", v.Name, v.Rows, v.Cols, len(values))
			}
		}
	})
}
