package table

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gpx/gpx/host/internal/timeaxis"
	"github.com/gpx/gpx/host/table/internal/cell"
	"github.com/gpx/gpx/host/table/internal/source"
	"github.com/gpx/gpx/sdk/suggest"
)

// Options say how to read a file. The zero value reads every row and works out
// the layout. The tags give each field's flag, config key and help.
type Options struct {
	Rows       string   `yaml:"rows,omitempty" help:"data rows A:B of each file, from 0, end excluded; either end may be empty"`
	Names      []string `yaml:"names,omitempty" help:"names for the columns of a file without a header"`
	Sheet      string   `yaml:"sheet,omitempty" help:"sheet of an xlsx file, by name or number from 1"`
	Missing    []string `yaml:"missing,omitempty" help:"values that mark a gap, besides an empty cell, NaN and NA"`
	Experiment string   `yaml:"experiment,omitempty" help:"column whose value changes where a new experiment starts"`
	Time       []string `yaml:"time,omitempty" help:"time column of numbers or dates, several such as year,month, or none (default: the column of dates, if there is one)"`
	Start      string   `yaml:"start,omitempty" help:"time of row 0, a number or a date, where there is no time column"`
	Every      string   `yaml:"every,omitempty" help:"time step: a number, or such as 10ms, 15min, 1h, 1d, 1month, 1year"`
	Resample   string   `yaml:"resample,omitempty" help:"put uneven times on this step, written like --every: each step's mean over time"`
	Aggregate  []string `yaml:"aggregate,omitempty" help:"with --resample: sum adds up the readings of the series or the outputs; COLUMN=sum or COLUMN=mean is for one column"`
	Absent     string   `yaml:"absent,omitempty" help:"what a time step without a row is: gap or zero (default gap)"`
	Silence    string   `yaml:"silence,omitempty" help:"with --resample, the longest that a value is held (default: 10 steps, or 10 of the signal's usual intervals)"`
	Zone       string   `yaml:"zone,omitempty" help:"time zone of dates without an offset, such as Europe/Berlin"`
	DateOrder  string   `yaml:"date-order,omitempty" help:"order in dates such as 01/02/2024: dmy, mdy or ymd"`
	Separator  string   `yaml:"separator,omitempty" help:"column separator: comma, semicolon, tab, space, pipe or none (default: detected)"`
	Decimal    string   `yaml:"decimal,omitempty" help:"decimal mark: point or comma (default: detected)"`
	Header     string   `yaml:"header,omitempty" help:"line of the column names, from 1, or none (default: detected)"`
	BlankRows  string   `yaml:"blank-rows,omitempty" help:"what an empty row between data rows is: gap or skip"`
}

// NoTime is the value of Options.Time that reads the rows as they stand, whatever dates a file has.
const NoTime = "none"

// RowRange returns the data rows that valid options select, end excluded.
func (o Options) RowRange() (from, to int) {
	from, to, _ = parseRows(o.Rows)
	return from, to
}

// Validate checks the options' syntax. It opens no file.
func (o Options) Validate() error {
	if _, _, err := parseRows(o.Rows); err != nil {
		return err
	}
	if _, ok := separators[strings.ToLower(o.Separator)]; !ok && o.Separator != "" {
		choices := []string{"comma", "semicolon", "tab", "space", "pipe", "none"}
		return suggest.Unknown("--separator", o.Separator, choices)
	}
	if _, ok := decimalMarks[strings.ToLower(o.Decimal)]; !ok && o.Decimal != "" {
		return suggest.Unknown("--decimal", o.Decimal, []string{"point", "comma"})
	}
	if o.Header != "" && !o.noHeader() && o.headerLine() < 1 {
		return fmt.Errorf("--header %q is not a line number from 1, or none", o.Header)
	}
	if choices := []string{"gap", "skip"}; o.BlankRows != "" && !slices.Contains(choices, o.BlankRows) {
		return suggest.Unknown("--blank-rows", o.BlankRows, choices)
	}
	choices := []string{absentGap, absentZero}
	if o.Absent != "" && !slices.Contains(choices, strings.ToLower(o.Absent)) {
		return suggest.Unknown("--absent", o.Absent, choices)
	}
	for _, entry := range o.Aggregate {
		if _, how := splitAggregate(entry); how != "sum" && how != "mean" {
			return suggest.Unknown("--aggregate", how, []string{"mean", "sum"})
		}
	}
	seen := map[string]bool{}
	for _, name := range o.Names {
		if name = strings.TrimSpace(name); name == "" || seen[name] {
			return fmt.Errorf("--names %s: each column needs a name of its own", strings.Join(o.Names, ","))
		}
		seen[name] = true
	}
	return o.validateTime()
}

func (o Options) validateTime() error {
	switch named := len(o.timeColumns()) > 0; {
	case named && o.Start != "":
		return errors.New("give --time or --start, not both")
	case o.Resample != "" && (o.Every != "" || o.Start != "" || o.noTime()):
		return errors.New(
			"--resample reads each row's time from a column, so it does not go with --every, --start or --time none",
		)
	case o.Silence != "" && o.Resample == "":
		return errors.New("--silence needs --resample")
	case len(o.Aggregate) > 0 && o.Resample == "":
		return errors.New("--aggregate needs --resample, the step to sum over")
	case o.absent(absentZero) && o.Resample != "":
		return errors.New("--absent zero does not go with --resample; with --aggregate sum, a step without a row is 0")
	case o.absent(absentZero) && (o.noTime() || !named && o.Every != ""):
		return errors.New("--absent zero needs a column of times, to tell which steps have no row")
	case !named && o.Every != "":
		if _, err := o.timeSpec().Clock(); err != nil {
			return err
		}
	}
	return o.timeSpec().Validate()
}

var (
	separators = map[string]byte{
		"comma": ',', "semicolon": ';', "tab": '\t', "space": ' ', "pipe": '|', "none": source.NoSeparator,
		",": ',', ";": ';', "\t": '\t', `\t`: '\t', " ": ' ', "|": '|',
	}
	decimalMarks = map[string]byte{"point": '.', "comma": ',', ".": '.', ",": ','}
)

// settings returns what a format needs to know of r.
func (r Request) settings() source.Settings {
	_, to, _ := parseRows(r.Rows)
	return source.Settings{
		Sheet:      r.Sheet,
		Separator:  separators[strings.ToLower(r.Separator)],
		Decimal:    decimalMarks[strings.ToLower(r.Decimal)],
		HeaderLine: r.headerLine(),
		NoHeader:   r.noHeader(),
		Names:      r.Names,
		Gaps:       cell.NewGaps(r.Missing),
		Wanted:     r.named(),
		ID:         r.id(),
		TopOnly:    to <= MaxRows,
		Memory:     cmp.Or(r.Memory, DefaultMemory),
	}
}

// Untimed returns the options for a file that lacks their time columns.
func (o Options) Untimed() Options {
	o.Time, o.Resample, o.Silence, o.Aggregate, o.Absent = nil, "", "", nil, ""
	return o
}

// Uses reports whether a name is that of a column or a time column of the request.
func (r Request) Uses(name string) bool {
	same := func(own string) bool { return source.Fold(own) == source.Fold(name) }
	return slices.ContainsFunc(slices.Concat(r.Columns, r.Time), same)
}

// id returns the column of ids, if there is one.
func (r Request) id() string {
	if r.grouped {
		return r.Experiment
	}
	return ""
}

// named returns the columns that must exist and are given by name.
func (r Request) named() []string {
	return slices.DeleteFunc(slices.Concat(r.Columns, r.timeColumns(), []string{r.Experiment}), func(name string) bool {
		_, numbered := columnNumber(name)
		return numbered || name == ""
	})
}

const absentGap, absentZero = "gap", "zero"

func (o Options) absent(kind string) bool { return strings.EqualFold(o.Absent, kind) }

// splitAggregate reads COLUMN=HOW, or HOW alone.
func splitAggregate(entry string) (column, how string) {
	at := strings.LastIndex(entry, "=")
	return strings.TrimSpace(entry[:max(at, 0)]), strings.ToLower(strings.TrimSpace(entry[at+1:]))
}

func (o Options) noTime() bool { return len(o.Time) == 1 && strings.EqualFold(o.Time[0], NoTime) }

// timeColumns returns the time columns that the user named.
func (o Options) timeColumns() []string {
	if o.noTime() {
		return nil
	}
	return o.Time
}

func (o Options) noHeader() bool { return strings.EqualFold(o.Header, "none") }

// headerLine is 0 unless the user gave the line.
func (o Options) headerLine() int {
	line, _ := strconv.Atoi(o.Header)
	return line
}

func (o Options) timeSpec() timeaxis.Spec {
	return timeaxis.Spec{
		Start: o.Start, Every: o.Every, Zone: o.Zone, DateOrder: o.DateOrder, Resample: o.Resample, Silence: o.Silence,
		Sparse: o.Absent != "",
	}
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
