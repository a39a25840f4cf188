package xlsx

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A style is what a cell's number format makes of its number. A workbook has no dates as such:
// a date is a count of days in a cell whose format shows one.
type style uint8

const (
	plain style = iota
	date        // with or without a time of day
	clock       // hours, minutes or seconds alone
)

// readStyles returns the style of each cell format, which cells give by its number.
func readStyles(p *part) ([]style, error) {
	custom := map[int]style{}
	var styles []style
	for list := range p.inside {
		if !list.is("numFmts") && !list.is("cellXfs") {
			continue
		}
		for e := range p.inside {
			id, _ := strconv.Atoi(e.attribute("numFmtId"))
			if e.is("numFmt") {
				custom[id] = styleOf(e.attribute("formatCode"))
			} else if s, ok := custom[id]; ok && e.is("xf") {
				styles = append(styles, s)
			} else if e.is("xf") {
				styles = append(styles, builtInStyle(id))
			}
		}
	}
	return styles, p.err
}

// builtInStyle knows the formats that ECMA-376 part 1, 18.8.30, gives by number. Those from 27 on,
// but for 45 to 47, are East Asian and Thai.
func builtInStyle(id int) style {
	switch {
	case id >= 18 && id <= 21, id >= 45 && id <= 47, id == 32, id == 33:
		return clock
	case id >= 14 && id <= 22, id >= 27 && id <= 36, id >= 50 && id <= 58, id >= 71 && id <= 81:
		return date
	}
	return plain
}

var (
	// notCode matches what a format shows or obeys without taking it from the number: quoted or
	// escaped text, padding, and a colour, condition or locale in brackets.
	notCode = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]|general`)
	elapsed = regexp.MustCompile(`^\[(?:h+|m+|s+)\]$`)
	// A zero after seconds is their fraction. Any other place for a digit makes the format a number's.
	digitPlace = regexp.MustCompile(`[#?]|(?:^|[^.,0])0`)
)

func styleOf(format string) style {
	codes := notCode.ReplaceAllStringFunc(strings.ToLower(format), func(s string) string {
		if elapsed.MatchString(s) {
			return "h"
		}
		return ""
	})
	codes, _, _ = strings.Cut(codes, ";") // The first section is that of positive numbers.
	switch {
	case digitPlace.MatchString(codes):
		return plain
	case strings.ContainsAny(codes, "yd"):
		return date
	case strings.ContainsAny(codes, "hs"):
		return clock
	case strings.Contains(codes, "m"):
		return date
	}
	return plain
}

// appendTime writes a count of days as a date or a time, to the millisecond that a spreadsheet
// keeps. It reports false if the cell is a plain number after all.
func (b *book) appendTime(to []byte, days float64, s style) ([]byte, bool) {
	const (
		lastDay      = 2958465 // 9999-12-31
		longestLapse = 4000    // More days in a clock's format are a date, of which only the time is shown.
	)
	if s == plain || !(days >= 0 && days <= lastDay) {
		return to, false
	}
	ms := int64(math.Round(days * 86400e3))
	if days < 1 || s == clock && days < longestLapse {
		return time.UnixMilli(ms).UTC().AppendFormat(fmt.Appendf(to, "%02d", ms/3600e3), ":04:05.999"), true
	}
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if b.from1904 {
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	} else if days < 60 { // Day 60 is 29 February 1900, which never was.
		epoch = epoch.AddDate(0, 0, 1)
	}
	layout := "2006-01-02 15:04:05.999"
	if ms%86400e3 == 0 {
		layout = time.DateOnly
	}
	return time.UnixMilli(epoch.UnixMilli()+ms).UTC().AppendFormat(to, layout), true
}
