// Package cell tells what the text of one cell means: a number, a date, a gap or a spreadsheet's error.
package cell

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/gpx/gpx/host/internal/timeaxis"
)

// A Kind is what a cell holds.
type Kind int

// The kinds of cell.
const (
	KindGap    Kind = iota
	KindNumber      // with either decimal mark
	KindDate        // or a time of day
	KindError       // where a spreadsheet failed to compute a value
	KindText
	Kinds // their count
)

// Gaps are the user's marks of a missing value. The zero value knows the usual ones.
type Gaps struct {
	words   []string
	numbers []float64
}

// usualGaps are those of spreadsheets, data frames, databases and statistical offices. A dash may mean 0, and is none.
var usualGaps = []string{
	"NaN", "NA", "N/A", "#N/A", "-NaN", "<NA>", "NaT", "null", "None", "undefined", `\N`, ".", "..", "...", ":",
}

// NewGaps adds words and numbers to the usual marks.
func NewGaps(missing []string) Gaps {
	var g Gaps
	for _, word := range missing {
		word = strings.TrimSpace(word)
		if v, ok := Either([]byte(word)); ok {
			g.numbers = append(g.numbers, v, float64(float32(v))) // as a single-precision column holds it
		} else {
			g.words = append(g.words, word)
		}
	}
	return g
}

// Has reports whether text is empty or a word for a gap.
func (g Gaps) Has(text []byte) bool {
	is := func(word string) bool { return len(word) == len(text) && strings.EqualFold(word, string(text)) }
	return len(text) == 0 || slices.ContainsFunc(usualGaps, is) || slices.ContainsFunc(g.words, is)
}

// HasNumber reports whether v, such as -99.99, marks a gap.
func (g Gaps) HasNumber(v float64) bool { return slices.Contains(g.numbers, v) }

// Kind returns what text is.
func (g Gaps) Kind(text []byte) Kind {
	switch _, isNumber := Either(text); {
	case g.Has(text):
		return KindGap
	case isNumber:
		return KindNumber
	case IsDate(text):
		return KindDate
	case IsError(text):
		return KindError
	}
	return KindText
}

// IsDate reports whether text is a date or a time of day.
func IsDate(text []byte) bool { return len(text) < 256 && timeaxis.IsDate(string(text)) }

// Uncalculated is the text of a workbook's formula that has no saved result.
const Uncalculated = "#UNCALCULATED!"

// errorValue matches #DIV/0!, #N/A and their translations, such as #¡VALOR!, #N/D and #Н/Д. They are in
// capitals, and all but a few have a slash or end in ! or ?.
var errorValue = regexp.MustCompile(
	`^#(?:[¡¿]?\p{Lu}[\p{Lu}/0_.]*[!?]|\p{Lu}+/\p{Lu}+|NV|YOK|HIÁNYZIK|NEDOSTUPNÝ|\p{Lu}+_K_DISPOZICI|GETTING_DATA)$`,
)

// IsError reports whether text is a spreadsheet's error value, in any language.
func IsError(text []byte) bool { return len(text) > 0 && text[0] == '#' && errorValue.Match(text) }

// StartsComment reports whether text begins with #, % or //.
func StartsComment(text []byte) bool {
	return len(text) > 0 && (text[0] == '#' || text[0] == '%' || bytes.HasPrefix(text, []byte("//")))
}

var states = map[string]float64{
	"on": 1, "yes": 1, "open": 1, "running": 1,
	"off": 0, "no": 0, "closed": 0, "stopped": 0,
}

// State reads the position of a switch as 1 or 0. Kind calls these words text, since they also head columns.
func State(text []byte) (v float64, ok bool) {
	if len(text) <= len("running") {
		v, ok = states[strings.ToLower(string(text))]
	}
	return v, ok
}

// Look returns text as it shows: without invisible characters, with plain single spaces, and with accents in one form.
func Look(text string) string {
	visible := strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cf, unicode.Variation_Selector) || unicode.IsControl(r) && !unicode.IsSpace(r) {
			return -1
		}
		return r
	}, text)
	return norm.NFC.String(strings.Join(strings.Fields(visible), " "))
}
