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
		for i, item := range items {
			items[i] = quote(item)
		}
		value := strings.Join(items, ", ")
		if f.IsList() {
			value = "[" + value + "]"
		}
		fmt.Fprintf(&b, "%s%s: %s\n", indent, f.Name, value)
	}
	return b.String()
}

var plain = regexp.MustCompile(`^[\w./]([\w./+*= -]*[\w./])?$`)

func quote(text string) string {
	if plain.MatchString(text) && !strings.EqualFold(text, "null") {
		return text
	}
	return strconv.Quote(text)
}
