package matfile

import (
	"context"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpx/gpx/host/table/internal/source"
)

// A column is one signal of a variable. Time runs along a matrix's longer side.
type column struct {
	variable Variable
	signal   int
}

func (c column) length() int { return max(c.variable.Rows, c.variable.Cols) }

// at returns sample i from the variable's values, which are in column order.
func (c column) at(values []float64, i int) float64 {
	switch v := c.variable; {
	case i >= c.length():
		return math.NaN()
	case v.Rows >= v.Cols:
		return values[c.signal*v.Rows+i]
	default:
		return values[i*v.Rows+c.signal]
	}
}

// Format is MATLAB's level-5 file as a table.
type Format struct{}

// Detect implements source.Format.
// It goes by the name too, so that Open can say what is wrong with another kind of .mat file.
func (Format) Detect(in source.Input) bool {
	return HasHeader(in.Head(HeaderBytes)) || strings.EqualFold(filepath.Ext(in.Name), ".mat")
}

// Open implements source.Format. It makes a column of each vector, and columns name_1, name_2, … of each matrix.
func (Format) Open(_ context.Context, in source.Input, settings source.Settings) (*source.File, error) {
	m, err := Open(in, in.Size)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", in.Name, err)
	}
	f := &source.File{Name: in.Name, Format: "mat"}
	var columns []column
	var names []string
	for _, v := range m.Variables {
		signals := min(v.Rows, v.Cols)
		if len(columns)+signals > source.MaxColumns {
			v.Unreadable = fmt.Sprintf("past the limit of %d columns", source.MaxColumns)
		}
		if v.Unreadable != "" {
			why := fmt.Sprintf("variable %q is %s; only real vectors and matrices are read", v.Name, v.Unreadable)
			f.Refuse(v.Name, why)
			f.Note("%s", why)
			continue
		}
		for k := range signals {
			columns, names = append(columns, column{v, k}), append(names, fmt.Sprintf("%s_%d", v.Name, k+1))
		}
		if signals == 1 {
			names[len(names)-1] = v.Name
		} else {
			reason := fmt.Sprintf("variable %q holds %d signals; choose one by its number, as gpx inspect lists them",
				v.Name, signals)
			f.Refuse(v.Name, reason)
		}
	}
	if len(columns) == 0 {
		return nil, fmt.Errorf("%s: %s", in.Name, append(f.Notes, "holds no variables")[0])
	}
	oneMatrix := len(columns) > 1 && columns[0].variable == columns[len(columns)-1].variable
	if oneMatrix || len(settings.Names) > 0 && settings.NoHeader {
		names = nil // One matrix is a table without a header.
	}
	f.SetHeader(names, nil, len(columns))
	f.Rows = func(used []int) source.Rows {
		next, err := load(f, m, columns, used, settings.Memory)
		if err != nil {
			next = func() (*source.Row, error) { return nil, err }
		}
		return source.Pull(next)
	}
	return f, nil
}

// load reads the variables of the used columns, and returns a function that gives their rows in turn.
func load(f *source.File, m *File, columns []column, used []int, memory int64) (func() (*source.Row, error), error) {
	for _, j := range used {
		if a, b := columns[used[0]], columns[j]; a.length() != b.length() {
			return nil, fmt.Errorf(
				"%s: %s has length %d and %s %d, so they are not one record; choose variables of one length",
				f.Name, a.variable.Name, a.length(), b.variable.Name, b.length(),
			)
		}
	}
	if len(used) == 0 {
		for j := range columns {
			used = append(used, j)
		}
	}
	var variables []Variable
	total := 0
	for _, j := range used {
		if v := columns[j].variable; !slices.Contains(variables, v) {
			variables, total = append(variables, v), total+v.Rows*v.Cols
			f.MostRows = max(f.MostRows, columns[j].length())
		}
	}
	if f.MostRows > source.MaxRows {
		return nil, fmt.Errorf("%s: %w", f.Name, source.ErrManyRows)
	}
	if total > MaxElements {
		return nil, fmt.Errorf(
			"%s: the variables hold %d numbers, and the limit is %d; save the signals needed as vectors",
			f.Name, total, MaxElements,
		)
	}
	if need := 8 * int64(total); need > memory {
		return nil, fmt.Errorf("%s: %w", f.Name, &source.MemoryError{
			What: "the variables", Need: need, Limit: memory, Remedy: "save the signals needed as vectors",
		})
	}
	values := make([][]float64, len(columns))
	for _, v := range variables {
		loaded, err := m.Load(v)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.Name, err)
		}
		for _, j := range used {
			if columns[j].variable == v {
				values[j] = loaded
			}
		}
	}
	r := &source.Row{Numbers: slices.Repeat([]float64{math.NaN()}, len(columns))}
	return func() (*source.Row, error) {
		if r.Line == f.MostRows {
			return nil, io.EOF
		}
		for _, j := range used {
			r.Numbers[j] = columns[j].at(values[j], r.Line)
		}
		r.Line++
		return r, nil
	}, nil
}
