package calendar

import (
	"cmp"
	"compress/gzip"
	_ "embed" // for the tables
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/agnivade/levenshtein"
)

// A table is text in which tabs part the fields. A region is a line
//
//	#code  first year  last year  country  other names
//
// and then a line for each holiday: its name, and its days as steps from day 0. A region that names a
// country has that country's holidays too, but for those that it lists itself, with other days or with none.
type table func() string

var (
	// `make holidays` generates this one.
	//go:embed regions/current.txt.gz
	currentGzip string
	// This one never changes. It has the days that github.com/rickar/cal v2.1.33 gives, in that library's order.
	//go:embed regions/format2.txt.gz
	format2Gzip string

	current, format2 = unpacked(currentGzip), unpacked(format2Gzip)
)

// suggested is the most codes that an error offers.
const suggested = 5

// HolidaysOf returns the public holidays of a region. It takes a code such as US or DE-BY, in either case.
func HolidaysOf(code string) (Holidays, error) { return current.holidays(code) }

// Format2Holidays returns those that a model of format 2 was fitted with, whose file holds only their code.
func Format2Holidays(code string) (Holidays, error) { return format2.holidays(code) }

// unpacked puts the work off until the table is needed.
func unpacked(packed string) table {
	return sync.OnceValue(func() string {
		var text strings.Builder
		must(io.Copy(&text, must(gzip.NewReader(strings.NewReader(packed)))))
		return text.String()
	})
}

// must is for reading the embedded tables, every line of which a test reads.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (t table) holidays(code string) (Holidays, error) {
	_, region, known := strings.Cut(t(), "\n#"+strings.ToUpper(code)+"\t")
	if !known || strings.Contains(code, "\t") {
		return Holidays{}, fmt.Errorf("unknown country or region %q; did you mean %s?", code, t.nearest(code))
	}
	region, _, _ = strings.Cut(region, "\n#")
	lines := strings.Split(strings.TrimSuffix(region, "\n"), "\n")
	head := strings.Split(lines[0], "\t")
	var h Holidays
	if country := head[2]; country != "" {
		h = must(t.holidays(country))
	}
	h.FirstYear, h.LastYear = must(strconv.Atoi(head[0])), must(strconv.Atoi(head[1]))
	inherited := h.Events
	var own []Event
	for _, line := range lines[1:] {
		event := parseEvent(line)
		inherited = slices.DeleteFunc(inherited, func(e Event) bool { return e.Name == event.Name })
		if len(event.Days) > 0 || head[2] == "" {
			own = append(own, event)
		}
	}
	h.Events = append(inherited, own...)
	return h, nil
}

func parseEvent(line string) Event {
	name, steps, _ := strings.Cut(line, "\t")
	event, date := Event{Name: name}, 0
	for step := range strings.FieldsSeq(steps) {
		date += must(strconv.Atoi(step))
		event.Days = append(event.Days, date)
	}
	return event
}

// names returns, for each code, the code itself and the other names of its region.
func (t table) names() map[string][]string {
	names := map[string][]string{}
	for line := range strings.Lines(t()) {
		if head, isRegion := strings.CutPrefix(line, "#"); isRegion {
			fields := strings.Split(head, "\t")
			names[fields[0]] = append(strings.Fields(fields[4]), fields[0])
		}
	}
	return names
}

// nearest lists the codes that the fewest slips would turn into the given one, or into a name of their region.
func (t table) nearest(given string) string {
	given = strings.ReplaceAll(strings.ToUpper(given), " ", "")
	slips := map[string]int{}
	var codes []string
	for code, names := range t.names() {
		var distances []int
		for _, name := range names {
			distances = append(distances, levenshtein.ComputeDistance(given, name))
		}
		slips[code] = 2 * slices.Min(distances)
		// The first letters are seldom the mistake.
		if !strings.HasPrefix(given, code[:2]) {
			slips[code]++
		}
		codes = append(codes, code)
	}
	slices.SortFunc(codes, func(a, b string) int { return cmp.Or(slips[a]-slips[b], strings.Compare(a, b)) })
	least := slips[codes[0]]
	return strings.Join(slices.DeleteFunc(codes[:suggested], func(c string) bool { return slips[c] > least }), " or ")
}
