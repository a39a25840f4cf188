package table

import (
	"context"
	"errors"
)

// A Description is what a file holds and how it was read.
type Description struct {
	Source       string              `json:"source"`
	Format       string              `json:"format"` // text, xlsx or mat
	Sheet        string              `json:"sheet,omitempty"`
	Separator    string              `json:"separator,omitempty"` // as in Options
	Decimal      string              `json:"decimal,omitempty"`   // as in Options
	HeaderLine   int                 `json:"header_line"`         // from 1; 0 without a header
	SkippedLines int                 `json:"skipped_lines"`       // titles, comments, units and blank lines
	Rows         int                 `json:"rows"`
	Experiments  int                 `json:"experiments"`
	Columns      []ColumnDescription `json:"columns"`
	Time         *TimeDescription    `json:"time,omitempty"`
	Notes        []string            `json:"notes,omitempty"` // what was left out, and why
}

// A ColumnDescription summarises a column. Min, Max and Mean are nil unless it holds numbers.
type ColumnDescription struct {
	Name    string   `json:"name"`
	Unit    string   `json:"unit,omitempty"`
	Kind    string   `json:"kind"`  // number, date, text or empty
	Count   int      `json:"count"` // cells that are not gaps
	Gaps    int      `json:"gaps"`
	Min     *float64 `json:"min,omitempty"`
	Max     *float64 `json:"max,omitempty"`
	Mean    *float64 `json:"mean,omitempty"`
	Problem string   `json:"problem,omitempty"` // why a column with some numbers cannot be used
}

// A TimeDescription summarises the time axis.
type TimeDescription struct {
	Name    string `json:"name"`
	First   string `json:"first"`
	Last    string `json:"last"`
	Step    string `json:"step"`
	Skipped int    `json:"skipped"` // samples that the time column skips
}

// Describe reads a whole file and summarises every column.
func Describe(_ context.Context, _ string, _ Options) (*Description, error) {
	return nil, errors.ErrUnsupported
}
