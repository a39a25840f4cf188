package export

import (
	"fmt"
	"math"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/gpx/gpx/sdk/linalg"
)

// syntax writes values as a language's literals. Its formats take what stands within them.
type syntax struct {
	quote         func(string) string
	form          func(form) string
	record, field string // its fields; a name and a value
	list          string // the name of the elements' type, the elements, and their number
	numbers       string // likewise
	triangle      string // likewise
	matrix        string // its numbers, rows and columns
	empty         string // a list
}

var (
	cSyntax = syntax{
		quote: quoteC, form: func(f form) string { return "FORM_" + strings.ToUpper(string(f)) },
		record: "{%s}", field: ".%s = %s", list: "{(const %s[]){%s}, %d}", empty: "{0, 0}",
		numbers: "(const double[]){%[2]s}", triangle: "(const double[]){%[2]s}", matrix: "{%s, %d, %d}",
	}
	pythonSyntax = syntax{
		quote: strconv.QuoteToASCII, form: func(f form) string { return strconv.Quote(string(f)) },
		record: "_Record(%s)", field: "%s=%s", list: "[%[2]s]", empty: "[]",
		numbers: "np.array([%[2]s])", triangle: "_lower([%[2]s])", matrix: "%s.reshape(%d, %d)",
	}
)

// quoteC writes in octal whatever could end a string, or begin an escape or a trigraph.
func quoteC(text string) string {
	quoted := []byte{'"'}
	for _, b := range []byte(text) {
		if b < ' ' || b > '~' || strings.IndexByte(`"\?`, b) >= 0 {
			quoted = fmt.Appendf(quoted, `\%03o`, b)
		} else {
			quoted = append(quoted, b)
		}
	}
	return string(quoted) + `"`
}

var wordStart = regexp.MustCompile(`\B[A-Z]`)

// literal writes a value of this package's plain types, with the names of fields in snake case.
func (s syntax) literal(value any) (string, error) {
	switch v := value.(type) {
	case string:
		return s.quote(v), nil
	case form:
		return s.form(v), nil
	case int:
		return strconv.Itoa(v), nil
	case bool:
		return map[bool]string{false: "0", true: "1"}[v], nil
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return "", fmt.Errorf("the model holds the number %g", v)
		}
		return strconv.FormatFloat(v, 'e', -1, 64), nil
	case []float64:
		if len(v) == 0 {
			return "0", nil
		}
		return s.elements(s.numbers, reflect.ValueOf(v))
	case triangle:
		return s.elements(s.triangle, reflect.ValueOf(v))
	case linalg.Matrix:
		if v.Rows*v.Cols == 0 {
			return fmt.Sprintf(s.record, fmt.Sprintf(s.field, "rows", "0")), nil
		}
		numbers, err := s.literal(v.Clone().Data)
		return fmt.Sprintf(s.matrix, numbers, v.Rows, v.Cols), err
	}
	v := reflect.ValueOf(value)
	if v.Kind() == reflect.Slice {
		return s.elements(s.list, v)
	}
	var fields []string
	for i := range v.NumField() {
		text, err := s.literal(v.Field(i).Interface())
		if err != nil {
			return "", err
		}
		name := strings.ToLower(wordStart.ReplaceAllString(v.Type().Field(i).Name, "_$0"))
		fields = append(fields, fmt.Sprintf(s.field, name, text))
	}
	return fmt.Sprintf(s.record, lines(fields)), nil
}

func (s syntax) elements(format string, list reflect.Value) (text string, err error) {
	if list.Len() == 0 {
		return s.empty, nil
	}
	items := make([]string, list.Len())
	for i := range items {
		if items[i], err = s.literal(list.Index(i).Interface()); err != nil {
			return "", err
		}
	}
	return fmt.Sprintf(format, list.Type().Elem().Name(), lines(items), len(items)), nil
}

// lines joins items by commas. Unless they are short, they are indented on lines of their own, several to a line.
func lines(items []string) string {
	const width, indent = 72, "\n  "
	if joined := strings.Join(items, ", "); len(joined) <= width && !strings.Contains(joined, "\n") {
		return joined
	}
	var text strings.Builder
	used := width
	for _, item := range items {
		if used += len(item) + len(", "); used > width {
			text.WriteString(indent)
			used = len(item)
		} else {
			text.WriteString(" ")
		}
		text.WriteString(strings.ReplaceAll(item, "\n", indent) + ",")
	}
	return text.String() + "\n"
}
