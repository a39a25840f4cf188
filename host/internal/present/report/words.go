package report

import (
	"strconv"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// level words the level of a band as the user gave it: 95%, 99.5%.
func level(share float64) string {
	return strconv.FormatFloat(100*share, 'g', 6, 64) + "%"
}

func integer(n int) string {
	return message.NewPrinter(language.English).Sprint(n)
}

// counted words a count with its regular noun: 1 row, 1,200 rows.
func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return integer(n) + " " + noun
}
