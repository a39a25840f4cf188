package table

import (
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/gpx/gpx/host/table/internal/matfile"
)

// A matColumn is one signal of a variable. Time runs along a matrix's longer side.
type matColumn struct {
	variable matfile.Variable
	signal   int
}

func (c matColumn) length() int { return max(c.variable.Rows, c.variable.Cols) }

// at returns sample i from the variable's values, which are in column order.
func (c matColumn) at(values []float64, i int) float64 {
	switch v := c.variable; {
	case i >= c.length():
		return math.NaN()
	case v.Rows >= v.Cols:
		return values[c.signal*v.Rows+i]
	default:
		return values[i*v.Rows+c.signal]
	}
}

// openMAT makes a column of each vector, and columns name_1, name_2, … of each matrix.
func openMAT(in *input, req Request) (*file, error) {
	m, err := matfile.Open(in, in.size)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", in.name, err)
	}
	f := &file{source: in.name, format: formatMAT, req: req, unreadable: map[string]string{}}
	var columns []matColumn
	var names []string
	for _, v := range m.Variables {
		signals := min(v.Rows, v.Cols)
		if len(columns)+signals > MaxColumns {
			v.Unreadable = fmt.Sprintf("past the limit of %d columns", MaxColumns)
		}
		if v.Unreadable != "" {
			why := fmt.Sprintf("variable %q is %s; only real vectors and matrices are read", v.Name, v.Unreadable)
			f.unreadable[fold(v.Name)], f.notes = why, append(f.notes, why)
			continue
		}
		for k := range signals {
			columns, names = append(columns, matColumn{v, k}), append(names, fmt.Sprintf("%s_%d", v.Name, k+1))
		}
		if signals == 1 {
			names[len(names)-1] = v.Name
		} else {
			f.unreadable[fold(v.Name)] = fmt.Sprintf("variable %q holds %d signals; choose one by its number, as gpx inspect lists them", v.Name, signals)
		}
	}
	if len(columns) == 0 {
		return nil, fmt.Errorf("%s: %s", in.name, append(f.notes, "holds no variables")[0])
	}
	if len(columns) > 1 && columns[0].variable == columns[len(columns)-1].variable || len(req.Names) > 0 && req.noHeader() {
		names = nil // One matrix is a table without a header.
	}
	f.setHeader(names, nil, len(columns))
	f.start = func(used []int) (nextRecord, error) { return f.startMAT(m, columns, used) }
	return f, f.applyNames()
}

func (f *file) startMAT(m *matfile.File, columns []matColumn, used []int) (nextRecord, error) {
	for _, j := range used {
		if a, b := columns[used[0]], columns[j]; a.length() != b.length() {
			return nil, fmt.Errorf("%s: %s has length %d and %s %d, so they are not one record; choose variables of one length",
				f.source, a.variable.Name, a.length(), b.variable.Name, b.length())
		}
	}
	if len(used) == 0 {
		for j := range columns {
			used = append(used, j)
		}
	}
	var variables []matfile.Variable
	total := 0
	for _, j := range used {
		if v := columns[j].variable; !slices.Contains(variables, v) {
			variables, total = append(variables, v), total+v.Rows*v.Cols
			f.mostRows = max(f.mostRows, columns[j].length())
		}
	}
	if f.mostRows > MaxRows {
		return nil, fmt.Errorf("%s: %w", f.source, errManyLines)
	}
	if total > matfile.MaxElements {
		return nil, fmt.Errorf("%s: the variables hold %d numbers, and the limit is %d; save the signals needed as vectors", f.source, total, matfile.MaxElements)
	}
	values := make([][]float64, len(columns))
	for _, v := range variables {
		loaded, err := m.Load(v)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.source, err)
		}
		for _, j := range used {
			if columns[j].variable == v {
				values[j] = loaded
			}
		}
	}
	r := &record{numbers: make([]float64, len(columns))}
	return func() (*record, error) {
		if r.line == f.mostRows {
			return nil, io.EOF
		}
		for _, j := range used {
			r.numbers[j] = columns[j].at(values[j], r.line)
		}
		r.line++
		return r, nil
	}, nil
}
