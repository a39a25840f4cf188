package source

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/gpx/gpx/host/table/internal/cell"
)

// A Header is the headings of a file's columns.
type Header []Heading

// A Heading is a column's title. Both Name and Written select the column.
type Heading struct {
	Written string // "flow [l/s]"
	Name    string // "flow"
	Unit    string // "l/s"
	Index   bool   // the file says that this column labels its rows
}

// nameAndUnit matches "flow [l/s]", "flow[l/s]" and "flow (l/s)", but not "x[1]" or "y(k)".
var nameAndUnit = regexp.MustCompile(`^(.+?)(?:\s*\[([^\[\]]*[^\[\]\d][^\[\]]*)\]|\s+\(([^()]*[^()\d][^()]*)\))$`)

// IsBracketed reports whether s is written like a unit: [l/s] or (l/s).
func IsBracketed(s string) bool {
	return len(s) >= 2 && (s[0] == '[' && s[len(s)-1] == ']' || s[0] == '(' && s[len(s)-1] == ')')
}

// Fold returns what is left of a name without letter case, padding and the way its accents are encoded.
func Fold(name string) string {
	return strings.ToLower(norm.NFKC.String(strings.Join(strings.Fields(name), " ")))
}

// NewHeader makes a header of the cells of a row of names and, if there is one, a row of units.
// A column without a name is called c1, c2, … after its place.
func NewHeader(names, units []string) Header {
	header := make(Header, len(names))
	uses := map[string]int{}
	for j, name := range names {
		if name = cell.Unguard(name); name == "" {
			name = "c" + strconv.Itoa(j+1)
		}
		h := Heading{Written: name, Name: name}
		if m := nameAndUnit.FindStringSubmatch(name); m != nil {
			h.Name, h.Unit = m[1], m[2]+m[3]
		}
		if j < len(units) && units[j] != "" {
			if h.Name, h.Unit = name, units[j]; IsBracketed(h.Unit) {
				h.Unit = h.Unit[1 : len(h.Unit)-1]
			}
		}
		header[j] = h
		uses[Fold(h.Name)]++
	}
	for j, h := range header {
		if uses[Fold(h.Name)] > 1 && h.Name != h.Written { // "flow (in)" and "flow (out)"
			header[j] = Heading{Written: h.Written, Name: h.Written}
		}
	}
	return header
}

// Match returns the columns called exactly name, or else those called so in another letter case.
func (header Header) Match(name string) []int {
	var exact, folded []int
	for j, h := range header {
		if h.Name == name || h.Written == name {
			exact = append(exact, j)
		}
	}
	if exact != nil {
		return exact
	}
	name = Fold(name)
	for j, h := range header {
		if Fold(h.Name) == name || h.Written != h.Name && Fold(h.Written) == name {
			folded = append(folded, j)
		}
	}
	return folded
}

// Has reports whether each of names is a column.
func (header Header) Has(names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return len(header.Match(name)) == 0 })
}

// Names returns each column's Name.
func (header Header) Names() []string {
	names := make([]string, len(header))
	for j, h := range header {
		names[j] = h.Name
	}
	return names
}

// List quotes the first few names, for a message.
func List(names []string) string {
	const shown = 8
	list := fmt.Sprintf("%.40q", names[:min(len(names), shown)])
	if list = strings.ReplaceAll(list[1:len(list)-1], `" "`, `", "`); len(names) > shown {
		list += ", …"
	}
	return list
}

// A HeaderOrDataError reports a line that has both names and values.
type HeaderOrDataError struct {
	Place string
	Line  int
}

func (e *HeaderOrDataError) Error() string {
	return fmt.Sprintf("%s could be the header or data; give --header %d or --header none", e.Place, e.Line)
}
