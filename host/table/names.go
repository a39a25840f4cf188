package table

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/gpx/gpx/sdk/suggest"
)

// A heading is a column's title. Both name and written select the column.
type heading struct {
	written string // "flow [l/s]"
	name    string // "flow"
	unit    string // "l/s"
}

// nameAndUnit matches "flow [l/s]", "flow[l/s]" and "flow (l/s)", but not "x[1]" or "y(k)".
var nameAndUnit = regexp.MustCompile(`^(.+?)(?:\s*\[([^\[\]]*[^\[\]\d][^\[\]]*)\]|\s+\(([^()]*[^()\d][^()]*)\))$`)

func isBracketed(s string) bool {
	return len(s) >= 2 && (s[0] == '[' && s[len(s)-1] == ']' || s[0] == '(' && s[len(s)-1] == ')')
}

// fold returns what is left of a name without letter case, padding and the way its accents are encoded.
func fold(name string) string {
	return strings.ToLower(norm.NFKC.String(strings.Join(strings.Fields(name), " ")))
}

func newHeadings(names, units []string) []heading {
	header := make([]heading, len(names))
	uses := map[string]int{}
	for j, name := range names {
		if name = unguard(name); name == "" {
			name = "c" + strconv.Itoa(j+1)
		}
		h := heading{written: name, name: name}
		if m := nameAndUnit.FindStringSubmatch(name); m != nil {
			h.name, h.unit = m[1], m[2]+m[3]
		}
		if j < len(units) && units[j] != "" {
			if h.name, h.unit = name, units[j]; isBracketed(h.unit) {
				h.unit = h.unit[1 : len(h.unit)-1]
			}
		}
		header[j] = h
		uses[fold(h.name)]++
	}
	for j, h := range header {
		if uses[fold(h.name)] > 1 && h.name != h.written { // "flow (in)" and "flow (out)"
			header[j] = heading{written: h.written, name: h.written}
		}
	}
	return header
}

func (l *layout) setHeader(names, units []string, width int) {
	padded := make([]string, width)
	copy(padded, names)
	l.header, l.headerless = newHeadings(padded, units), names == nil
}

// applyNames gives the columns the names in Options.Names.
func (f *file) applyNames() error {
	names := f.req.Names
	switch {
	case len(names) == 0:
	case !f.headerless:
		if !(Request{Columns: names}).fits(f.header) {
			return fmt.Errorf("%s names its columns itself (%s); leave out --names, or replace those names with --header none",
				f.source, listNames(f.names()))
		}
	case len(names) != len(f.header):
		return fmt.Errorf("%s has %d columns, and --names gives %d; name each column", f.source, len(f.header), len(names))
	default:
		trimmed := make([]string, len(names))
		for j, name := range names {
			trimmed[j] = strings.TrimSpace(name)
		}
		f.setHeader(trimmed, nil, len(names))
	}
	return nil
}

func (l *layout) names() []string {
	names := make([]string, len(l.header))
	for j, h := range l.header {
		names[j] = h.name
	}
	return names
}

func listNames(names []string) string {
	const shown = 8
	list := fmt.Sprintf("%.40q", names[:min(len(names), shown)])
	if list = strings.ReplaceAll(list[1:len(list)-1], `" "`, `", "`); len(names) > shown {
		list += ", …"
	}
	return list
}

// matches returns the columns called exactly name, or else those called so in another letter case.
func matches(header []heading, name string) []int {
	var exact, folded []int
	for j, h := range header {
		if h.name == name || h.written == name {
			exact = append(exact, j)
		}
	}
	if exact != nil {
		return exact
	}
	name = fold(name)
	for j, h := range header {
		if fold(h.name) == name || h.written != h.name && fold(h.written) == name {
			folded = append(folded, j)
		}
	}
	return folded
}

func columnNumber(name string) (int, bool) {
	n, err := strconv.Atoi(strings.TrimSpace(name))
	return n, err == nil
}

// find returns the column, from 0, with a name or else a number.
func (f *file) find(name string) (int, error) {
	found := matches(f.header, name)
	if len(found) == 1 {
		return found[0], nil
	}
	if len(found) > 1 {
		return 0, fmt.Errorf("%s: %q names both column %d and column %d; give the number", f.source, name, found[0]+1, found[1]+1)
	}
	if n, ok := columnNumber(name); ok && n >= 1 && n <= len(f.header) {
		return n - 1, nil
	}
	if why, ok := f.unreadable[fold(name)]; ok {
		return 0, fmt.Errorf("%s: %s", f.source, why)
	}
	names := f.names()
	nearest, _ := suggest.Nearest(name, names)
	return 0, &UnknownColumnError{Source: f.source, Name: name, Nearest: nearest, Available: names, Headerless: f.headerless}
}

// named returns the columns that must exist and are given by name.
func (r Request) named() []string {
	return slices.DeleteFunc(slices.Concat(r.Columns, r.Time, []string{r.Experiment}), func(name string) bool {
		_, numbered := columnNumber(name)
		return numbered || name == ""
	})
}

// fits reports whether header has every name that r needs.
func (r Request) fits(header []heading) bool {
	return !slices.ContainsFunc(r.named(), func(name string) bool { return len(matches(header, name)) == 0 })
}
