package serve

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/suggest"
)

// block is the past or a plan, as a request gives it.
type block struct {
	key    string        // that names it in messages
	values linalg.Matrix // rows × signals; NaN is a gap
	// timeColumns names the columns of times, if it has any, and times holds each row's cells in them.
	timeColumns []string
	times       [][]string
}

// blockOf reads {"NAME": [VALUE, …], …}, which must have these signals, and no other column but the time.
func blockOf(key string, text json.RawMessage, signals []string, t timing) (b block, err error) {
	var columns map[string]json.RawMessage
	if text != nil && json.Unmarshal(text, &columns) != nil {
		return b, fmt.Errorf("%s must be an object with a list of numbers for each of %q", key, signals)
	}
	b = block{key: key, timeColumns: t.columnsAmong(columns)}
	for _, name := range slices.Sorted(maps.Keys(columns)) {
		if !slices.Contains(signals, name) && !slices.Contains(b.timeColumns, name) {
			return b, fmt.Errorf("%s: %w", key, t.unknown(name, signals))
		}
	}
	if err := b.readValues(columns, signals, len(text)); err != nil {
		return b, err
	}
	return b, b.readTimes(columns, signals)
}

// unknown explains a column that is neither a signal nor part of a whole time.
func (t timing) unknown(name string, signals []string) error {
	if slices.Contains(t.columns, name) {
		return fmt.Errorf("column %q is only a part of the time; give all of %q, or none", name, t.columns)
	}
	if t.name != "" {
		signals = append(slices.Clip(signals), t.name)
	}
	return suggest.Unknown("column", clip(name), signals)
}

// readValues takes the size in bytes of the columns' text, which bounds the number of values.
func (b *block) readValues(columns map[string]json.RawMessage, signals []string, size int) error {
	for j, name := range signals {
		if columns[name] == nil {
			return fmt.Errorf("%s lacks column %q; it needs a list of numbers for each of %q", b.key, name, signals)
		}
		values, err := listOf[*float64](columns[name])
		switch {
		case err != nil:
			return fmt.Errorf("%s: column %q must be a flat list of finite numbers, with null for a gap", b.key, name)
		case j == 0 && len(values)*len(signals) > size: // Then the others are shorter, and need no room.
			return fmt.Errorf("%s: column %q is longer than the others; give each the same rows", b.key, name)
		case j == 0:
			b.values = linalg.New(len(values), len(signals))
		case len(values) != b.values.Rows:
			return b.unequal(name, len(values), signals[0])
		}
		for i, v := range values {
			if v == nil {
				b.values.Set(i, j, math.NaN())
			} else {
				b.values.Set(i, j, *v)
			}
		}
	}
	return nil
}

func (b *block) readTimes(columns map[string]json.RawMessage, signals []string) error {
	for j, name := range b.timeColumns {
		items, err := listOf[json.RawMessage](columns[name])
		if err != nil {
			return fmt.Errorf("%s: column %q: %w", b.key, name, err)
		}
		if j == 0 {
			b.times = make([][]string, len(items))
		}
		if j == 0 && len(signals) == 0 {
			b.values.Rows = len(items)
		}
		if len(items) != b.values.Rows {
			return b.unequal(name, len(items), slices.Concat(signals, b.timeColumns)[0])
		}
		for i, item := range items {
			cell := textOf(item)
			if cell == "" || cell == "null" {
				return fmt.Errorf("%s row %d has no time in column %q; give it one, or leave out the row",
					b.key, i, name)
			}
			b.times[i] = append(b.times[i], cell)
		}
	}
	return nil
}

func (b *block) unequal(name string, length int, first string) error {
	return fmt.Errorf("%s: column %q has %d values and %q has %d; give each the same rows",
		b.key, name, length, first, b.values.Rows)
}
