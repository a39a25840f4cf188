package report

import (
	"fmt"
	"math"
	"strconv"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/gpx/gpx/host/internal/validate/score"
)

// Percent words a share between 0 and 1, with the digits it takes not to round to none or all.
func Percent(share float64) string {
	if !score.Value(share).Defined() {
		return score.Value(share).String()
	}
	digits := 1
	if edge := min(math.Abs(share), math.Abs(1-share)); edge == 0 {
		digits = 0
	} else if edge < 0.001 {
		digits = min(int(math.Ceil(-math.Log10(100*edge))), 6)
	}
	if math.Abs(share) >= 100 {
		return fmt.Sprintf("%.3g%%", 100*share)
	}
	return strconv.FormatFloat(100*share, 'f', digits, 64) + "%"
}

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
