package table

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Options say how to read a file. The zero value reads every row and works out
// the layout. The tags give each field's flag, config key and help.
type Options struct {
	Rows       string   `yaml:"rows,omitempty" help:"data rows A:B of each file, from 0, end excluded; either end may be empty"`
	Names      []string `yaml:"names,omitempty" help:"names for the columns of a file without a header"`
	Sheet      string   `yaml:"sheet,omitempty" help:"sheet of an xlsx file, by name or number from 1"`
	Missing    []string `yaml:"missing,omitempty" help:"values that mark a gap, besides an empty cell, NaN and NA"`
	Experiment string   `yaml:"experiment,omitempty" help:"column whose value changes where a new experiment starts"`
	Time       []string `yaml:"time,omitempty" help:"time column of numbers or dates, or several such as year,month"`
	Start      string   `yaml:"start,omitempty" help:"time of row 0, a number or a date, where there is no time column"`
	Every      string   `yaml:"every,omitempty" help:"time step: a number, or such as 10ms, 15min, 1h, 1d, 1month, 1year"`
	Zone       string   `yaml:"zone,omitempty" help:"time zone of dates without an offset, such as Europe/Berlin"`
	DateOrder  string   `yaml:"date-order,omitempty" help:"order in dates such as 01/02/2024: dmy, mdy or ymd"`
	Separator  string   `yaml:"separator,omitempty" help:"column separator: comma, semicolon, tab, space or pipe (default: detected)"`
	Decimal    string   `yaml:"decimal,omitempty" help:"decimal mark: point or comma (default: detected)"`
	Header     string   `yaml:"header,omitempty" help:"line of the column names, from 1, or none (default: detected)"`
	BlankRows  string   `yaml:"blank-rows,omitempty" help:"what an empty row between data rows is: gap or skip"`
}

// Validate checks the options' syntax. It opens no file.
func (o Options) Validate() error {
	_, _, err := parseRows(o.Rows)
	return err
}

// parseRows reads A:B. An open end is math.MaxInt.
func parseRows(rows string) (from, to int, err error) {
	if rows == "" {
		return 0, math.MaxInt, nil
	}
	bound := func(s string, open int) (int, bool) {
		if s = strings.TrimSpace(s); s == "" {
			return open, true
		}
		n, err := strconv.Atoi(s)
		return n, err == nil && n >= 0
	}
	a, b, colon := strings.Cut(rows, ":")
	from, fromOK := bound(a, 0)
	to, toOK := bound(b, math.MaxInt)
	if !colon || !fromOK || !toOK {
		return 0, 0, fmt.Errorf("--rows %q is not a range; write A:B, A: or :B with rows counted from 0", rows)
	}
	if from >= to {
		return 0, 0, fmt.Errorf("--rows %s selects no row; the end is excluded and must be past the start", rows)
	}
	return from, to, nil
}
