package config

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Format writes the fields that are set as YAML that [Entry.Assign] reads back, each line indented.
func Format(fields []Field, indent string) string {
	var b strings.Builder
	for _, f := range fields {
		items := f.Items()
		if len(items) == 0 || f.Is("local") {
			continue
		}
		fmt.Fprintf(&b, "%s%s: %s\n", indent, f.Name, FormatValue(items, f.IsList()))
	}
	return b.String()
}

// FormatValue writes one item, or a list of them.
func FormatValue(items []string, isList bool) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = quote(item)
	}
	if isList {
		return "[" + strings.Join(quoted, ", ") + "]"
	}
	return strings.Join(quoted, ", ")
}

var plain = regexp.MustCompile(`^[\w./]([\w./+*= -]*[\w./])?$`)

func quote(text string) string {
	if plain.MatchString(text) && !strings.EqualFold(text, "null") {
		return text
	}
	return strconv.Quote(text)
}
