package sdk

import (
	"strings"
	"testing"
)

func TestWordsAndSpans(t *testing.T) {
	period := Span("period", 2, 100, "", "auto")
	carry := Int("carry", 0, 0, 9, "").Or("auto", "off")
	for _, c := range []struct {
		option     Option
		text, want string
	}{
		{period.Option, "AUTO", "auto"},
		{period.Option, "12", "12"},
		{period.Option, "2 : 20", "2:20"},
		{period.Option, "1", "least allowed value, 2; give auto, or a number or a span A:B"},
		{period.Option, "20:2", "write 2:20"},
		{period.Option, "2.5", "not a whole number"},
		{carry.Option, "off", "off"},
		{carry.Option, "3", "3"},
		{carry.Option, "1:2", "give auto, or off, or a number"},
	} {
		setting, err := c.option.Parse(c.text)
		if err != nil && !strings.HasSuffix(err.Error(), c.want) && !strings.Contains(err.Error(), c.want+";") {
			t.Errorf("%q: got %v, want %q", c.text, err, c.want)
		}
		if got := c.option.Format(setting.Value); err == nil && got != c.want {
			t.Errorf("%q reads back as %q, want %q", c.text, got, c.want)
		}
	}
	options := Options{period.Set(3, 7)}
	first, last := period.In(options)
	if first != 3 || last != 7 || period.Word(options) != "" || carry.Word(options) != "auto" {
		t.Errorf("got %d:%d and the words %q, %q", first, last, period.Word(options), carry.Word(options))
	}
}
