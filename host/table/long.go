package table

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gpx/gpx/host/table/internal/cell"
	"github.com/gpx/gpx/host/table/internal/source"
)

// A longForm is a file with one reading a row, as historians and databases export them:
// a time, a tag that names the signal, and a value. The tags are then the table's columns.
type longForm struct {
	tag, value int
	quality    int // a column that may call a reading bad, or -1
	tags       source.Header
	signals    map[string][]int // for each requested tag, the columns of the Table that it fills
}

func (l *longForm) columns() []int {
	if l == nil {
		return nil
	}
	return []int{l.tag, l.value, l.quality}
}

// isBad reports whether the historian itself rejects a row's reading.
func (l *longForm) isBad(r *source.Row) bool {
	return l.quality >= 0 && strings.HasPrefix(strings.ToLower(string(r.Cell(l.quality))), "bad")
}

// maxTags bounds the different cells that are remembered of a column.
const maxTags = 100_000

// findTags looks for the wanted names in the file's columns of text, and returns nil if none holds
// any. It reads the whole file, which may be sorted by tag.
func (f *file) findTags(ctx context.Context, wanted []string) (*longForm, error) {
	units := map[int]map[string]string{} // per column of text, each different cell and the unit beside it
	for j := range f.Header {
		if f.kind(j) == cell.KindText {
			units[j] = map[string]string{}
		}
	}
	if len(units) == 0 {
		return nil, nil
	}
	candidates := slices.Sorted(maps.Keys(units))
	unit := f.called(nil, "unit", "units", "uom")
	for r, err := range f.Rows(slices.Concat(candidates, []int{max(unit, 0)})) {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		} else if _, tooLarge := errors.AsType[*source.MemoryError](err); tooLarge {
			return nil, err
		} else if err != nil {
			break // The reading proper reports it, if it gets that far.
		}
		for _, j := range candidates {
			tag := r.Cell(j)
			if _, seen := units[j][string(tag)]; !seen && len(units[j]) < maxTags && len(tag) > 0 && len(tag) < 256 {
				units[j][string(tag)] = ""
				if unit >= 0 {
					units[j][string(tag)] = string(r.Cell(unit))
				}
			}
		}
	}
	for _, j := range candidates {
		long := &longForm{
			tag:     j,
			quality: f.called([]int{j}, "quality", "status"),
			value:   -1,
			signals: map[string][]int{},
		}
		for _, tag := range slices.Sorted(maps.Keys(units[j])) {
			long.tags = append(long.tags, source.Heading{Written: tag, Name: tag, Unit: units[j][tag]})
		}
		if slices.ContainsFunc(wanted, func(name string) bool { return len(long.tags.Match(name)) > 0 }) {
			return long, nil
		}
	}
	return nil, nil
}

// findValueColumn returns the column of a long file's readings: the one called so, or the only other one of numbers.
func (f *file) findValueColumn(used []int) (int, error) {
	if j := f.called(used, "value", "_value", "val", "reading"); j >= 0 {
		return j, nil
	}
	var numeric []int
	for j := range f.Header {
		if f.kind(j) == cell.KindNumber && !slices.Contains(used, j) {
			numeric = append(numeric, j)
		}
	}
	if len(numeric) != 1 {
		return 0, fmt.Errorf("%s has a row for each tag and time, but %d columns of numbers; "+
			"name the one that holds the readings \"value\"", f.Name, len(numeric))
	}
	return numeric[0], nil
}
