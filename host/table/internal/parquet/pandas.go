package parquet

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"

	pq "github.com/parquet-go/parquet-go"

	"github.com/gpx/gpx/host/table/internal/source"
)

// An index without a name is stored under storedIndex. unnamedIndex is what DataFrame.reset_index calls it.
const (
	storedIndex  = "__index_level_0__"
	unnamedIndex = "index"
)

// A pandasFrame is what pandas notes of a frame. See "Storing pandas DataFrame objects in Apache Parquet format" in
// its developer guide.
type pandasFrame struct {
	Indexes []json.RawMessage `json:"index_columns"` // each a column's name or a rangeIndex
	Columns []struct {
		Name      string `json:"field_name"`
		NumpyType string `json:"numpy_type"`
		Metadata  struct{ Timezone string }
	}
}

type rangeIndex struct {
	Kind              string
	Name              any
	Start, Stop, Step int64
}

func pandasFrameOf(file *pq.File) (frame pandasFrame) {
	text, _ := file.Lookup("pandas")
	_ = json.Unmarshal([]byte(text), &frame) // Other writers leave it out.
	return frame
}

// timeType matches datetime64[ns], timedelta64[us] and period[Q-DEC].
var timeType = regexp.MustCompile(`^(\w+)\[([^,]+)\]$`)

func (f pandasFrame) meanings() map[string]meaning {
	meanings := map[string]meaning{}
	for _, c := range f.Columns {
		m := meaning{zone: c.Metadata.Timezone}
		switch match := timeType.FindStringSubmatch(c.NumpyType); {
		case match == nil:
		case match[1] == "datetime64":
			m.local = m.zone == ""
		case match[1] == "timedelta64":
			m.perSecond = perSecond[match[2]]
		case match[1] == "period":
			m.frequency = match[2]
		}
		meanings[c.Name] = m
	}
	return meanings
}

func (f pandasFrame) storedIndexes() (names []string) {
	for _, index := range f.Indexes {
		var name string
		if json.Unmarshal(index, &name) == nil {
			names = append(names, name)
		}
	}
	return names
}

// rangeColumns returns the indexes that only the metadata holds. One without a name mostly just numbers the rows,
// so it is a column only if it is wanted.
func (f pandasFrame) rangeColumns(rows int, wanted []string) (columns []column) {
	isIndex := func(name string) bool { return source.Fold(name) == unnamedIndex }
	for _, index := range f.Indexes {
		var r rangeIndex
		if json.Unmarshal(index, &r) != nil || r.Kind != "range" || r.Step == 0 {
			continue
		}
		c := column{convert: signed, rule: func(row int) pq.Value { return pq.Int64Value(r.Start + int64(row)*r.Step) }}
		c.name, c.index = unnamedIndex, true
		if r.Name != nil {
			c.name = fmt.Sprint(r.Name)
		} else if !slices.ContainsFunc(wanted, isIndex) {
			continue
		}
		if r.length() != int64(rows) { // Each part of a frame carries the range of the whole.
			c.unreadable = true
			c.remark = fmt.Sprintf("the index %q is not stored, and its range is that of other rows; "+
				"write the frame with index=True", c.name)
		}
		columns = append(columns, c)
	}
	return columns
}

func (r rangeIndex) length() int64 {
	span, step := r.Stop-r.Start, r.Step
	if step < 0 {
		span, step = -span, -step
	}
	return max((span+step-1)/step, 0)
}
