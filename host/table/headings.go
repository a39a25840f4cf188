package table

// This file tells whether times head the columns of a table, and how.

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gpx/gpx/host/internal/timeaxis"
	"github.com/gpx/gpx/host/table/internal/cell"
	"github.com/gpx/gpx/host/table/internal/source"
)

// A division is a way to write times in a table.
type division struct {
	// first tells the part of the times that stands in the rows. It is nil where the headings have all.
	first func(text string) bool
	// part reads heading j, and returns nothing for one that is no time.
	part func(header source.Header, j int) string
	// count is how many headings there must be, if they are plain numbers.
	count int
	hours bool // the parts are times of day
}

const fewestTimes = 3

// divisions are the ways. The one that reads the most headings counts, and of several the first.
var divisions = []division{
	{first: isYear, part: monthAt},
	{first: isYear, count: 12, part: matching(`^(0?[1-9]|1[0-2])$`, "-$1")},
	{
		first: isDate,
		hours: true,
		part:  matching(`^(?i)(\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?)(?: ?[-–] ?\d\d?:\d\d.*)?$`, "$1"),
	},
	{first: isDate, hours: true, count: 24, part: matching(`^(?i:h|he|hr|hour)?[ _]?(\d\d?)$`, "$1")},
	{first: timeaxis.NamesMonth, part: func(header source.Header, j int) string {
		year := yearAt(header, j)
		return when(year != "", " "+year)
	}},
	{part: yearAt},
	{part: func(header source.Header, j int) string {
		name := header[j].Name
		count, _ := cell.Plain([]byte(name), '.')
		if timeaxis.IsDayCount(count) {
			return timeaxis.DayOfCount(count).Format(time.DateOnly)
		}
		return when(isDate(name), name)
	}},
}

func matching(pattern, part string) func(source.Header, int) string {
	heading := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	return func(header source.Header, j int) string {
		return when(heading().MatchString(header[j].Name), heading().ReplaceAllString(header[j].Name, part))
	}
}

// yearHeading matches 1990, Y1990, a provisional 1990* or 1990p, and 1990/91, which counts by its first year.
var yearHeading = regexp.MustCompile(`^(?i:y|yr|x|fy|year)?[ _]?(\d{4})(?:[/–-](\d\d|\d{4}))?(?: ?[*¹²³]+| ?[per])?$`)

func yearAt(header source.Header, j int) string {
	m := yearHeading.FindStringSubmatch(header[j].Name)
	if m == nil {
		return ""
	}
	year, _ := strconv.Atoi(m[1])
	return when(isYear(m[1]) && strings.HasSuffix(strconv.Itoa(year+1), m[2]), m[1])
}

// monthAt reads a month or a quarter by its English name. Twelve headings are the months in any language, if a few
// start like the English ones and each of those is in its place.
func monthAt(header source.Header, j int) string {
	start := func(k int) int {
		return timeaxis.MonthNumber(header[k].Name[:min(len(header[k].Name), 3)])
	}
	for first := max(j-11, 0); first <= min(j, len(header)-12); first++ {
		var placed, others int
		for k := range 12 {
			if month := start(first + k); month == k+1 {
				placed++
			} else if month > 0 {
				others++
			}
		}
		if placed >= fewestTimes && others == 0 {
			return fmt.Sprint("-", j-first+1)
		}
	}
	month := timeaxis.MonthNumber(strings.TrimSuffix(header[j].Name, "."))
	return when(month > 0, fmt.Sprint("-", month))
}

func when(holds bool, text string) string {
	if holds {
		return text
	}
	return ""
}

func isYear(text string) bool {
	v, _ := cell.Plain([]byte(text), '.')
	return timeaxis.IsYear(v)
}

func isDate(text string) bool {
	date, _ := timeaxis.Parts(text)
	return date
}

func isNumber(text string) bool {
	_, ok := cell.Either([]byte(text))
	return ok
}

// widen returns how a header and the rows under it divide their times, or nil if they are no wide table.
func widen(header source.Header, top []source.Row) (best *wide) {
	for _, d := range divisions {
		w := &wide{header: header, top: top, first: -1, hours: d.hours}
		for j := range header {
			if part := d.part(header, j); part != "" {
				w.columns, w.parts = append(w.columns, j), append(w.parts, part)
			} else {
				w.labels = append(w.labels, j)
			}
		}
		if len(w.columns) < fewestTimes || d.count > 0 && d.count != len(w.columns) || w.mostly(w.columns[0], isDate) {
			continue
		}
		if d.first != nil {
			k := slices.IndexFunc(w.labels, func(j int) bool { return w.mostly(j, d.first) })
			if k < 0 {
				continue
			}
			w.first = w.labels[k]
			w.labels = slices.Delete(w.labels, k, k+1)
		}
		if best == nil || len(w.columns) > len(best.columns) {
			best = w
		}
	}
	return best
}

// mostly reports whether most cells at the top of a column are of some kind, gaps aside.
func (w *wide) mostly(j int, is func(text string) bool) bool {
	lead := 0
	for _, r := range w.top {
		if text := r.Text(j); is(string(text)) {
			lead++
		} else if !(cell.Gaps{}).Has(text) {
			lead--
		}
	}
	return lead > 0
}

// headsData reports whether a row of data is headings: it has a label, and nothing else names the columns of times.
func (w *wide) headsData(above source.Header) bool {
	last := w.columns[len(w.columns)-1]
	labelled := w.first >= 0 || slices.ContainsFunc(w.labels, func(j int) bool { return !isNumber(w.header[j].Name) })
	backwards := slices.Clone(w.parts)
	slices.Reverse(backwards)
	inOrder := !isNumber(w.header[last].Name) || slices.IsSorted(w.parts) || slices.IsSorted(backwards)
	return labelled && inOrder && above[last].Name == "c"+strconv.Itoa(last+1)
}

var (
	summaryHeading = regexp.MustCompile(`(?i)total|sum|mean|average|avg|annual|change|growth|%`)
	holdsYear      = regexp.MustCompile(`^\d|(?:19|20)\d\d`)
)

var errHeadings = errors.New("times head its columns")

// check refuses headings that would lose values, or give them to the wrong time.
func (w *wide) check() error {
	from, to := w.columns[0], w.columns[len(w.columns)-1]
	for _, j := range w.labels {
		name := w.header[j].Written
		among := from < j && j < to || holdsYear.MatchString(name)
		if among && !summaryHeading.MatchString(name) && w.mostly(j, isNumber) {
			return fmt.Errorf("%w, and %q among them is not read as one; write it like %q, or delete that column",
				errHeadings, name, w.header[from].Written)
		}
	}
	seen := map[string]bool{}
	for k, part := range w.parts {
		name := w.header[w.columns[k]].Written
		if seen[part] {
			return fmt.Errorf("%w, and that of %q comes twice; give each measure rows of its own", errHeadings, name)
		}
		if seen[part] = true; k > 0 && w.first >= 0 && w.wraps(k) {
			return fmt.Errorf("%w, and %q follows %q, so it is not plain which year or day it belongs to; "+
				"start each row at the first month or hour", errHeadings, name, w.header[w.columns[k-1]].Written)
		}
	}
	return nil
}

// wraps reports whether month or hour k comes earlier in its year or day than the one to its left, against the order
// of the first two.
func (w *wide) wraps(k int) bool {
	place := func(k int) float64 {
		if seconds, isClock := timeaxis.SecondsOfDay(w.parts[k]); isClock {
			return seconds
		}
		number, _ := strconv.ParseFloat(strings.Trim(w.parts[k], "- "), 64)
		return number
	}
	return (place(k) < place(k-1)) != (place(1) < place(0))
}
