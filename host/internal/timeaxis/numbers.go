package timeaxis

// This file reads numbers that stand for dates.

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// PackedDate reads a number such as 202403, 20240301 or 202403010800 as a date, in Unix seconds.
func PackedDate(v float64) (seconds float64, ok bool) {
	const layout = "20060102150405"
	text := strconv.FormatFloat(v, 'f', -1, 64)
	if len(text) < 6 || len(text) > len(layout) || len(text)%2 != 0 {
		return 0, false
	}
	date, err := time.Parse(layout[:len(text)], text)
	return toSeconds(date), err == nil && IsYear(float64(date.Year()))
}

// IsYear reports whether a number may be the year of a record.
func IsYear(v float64) bool { return v >= 1600 && v <= 2200 && v == math.Trunc(v) }

// unixEpoch is 1970-01-01 as a spreadsheet counts days, from 1899-12-30.
const unixEpoch = 25569

// IsDayCount reports whether a spreadsheet would show a number as a date of 1950 to 2099.
func IsDayCount(v float64) bool { return v >= 18264 && v < 73051 }

// DayOfCount returns the date that a spreadsheet shows for a number.
func DayOfCount(v float64) time.Time { return toDate((v-unixEpoch)*secondsPerDay, time.UTC) }

var dateName = regexp.MustCompile(
	`(?i:(?:^|[ _.-])(?:date(?:time)?|datum|fecha)(?:$|[ _.-])|^(?:ds|day|week|month|quarter|period)$)|[a-z]Date`,
)

// NamesDates reports whether a column's name says that it holds dates. One called time may count anything.
func NamesDates(name string) bool { return dateName.MatchString(name) }

// readNumbers takes numbers for dates where they are, and numbers the hours of a day from 0.
func (b *Builder) readNumbers() {
	if b.hours.fromOne(b.assumed) {
		for _, times := range [][]float64{b.times, b.swapped} {
			for i := range times {
				times[i] -= 3600
			}
		}
		b.hours = hourNumbers{shifted: true}
	}
	b.readPackedDates(false)
	b.readDayCounts()
}

// hourNumbers notes which hours a column of their numbers holds.
type hourNumbers struct{ seen, zero, one, last, shifted bool }

// fromOne reports whether the day's first hour is number 1, as in the files of grid operators. Rows that go on from
// earlier ones may hold too few hours to show it.
func (h hourNumbers) fromOne(earlier *Clock) bool {
	if earlier != nil && earlier.IsDate() {
		h.one = earlier.HoursFromOne
	}
	return h.seen && !h.zero && (h.one || h.last)
}

// clock returns a cell as a time of day, if it is the number of an hour.
func (h *hourNumbers) clock(cell string) string {
	hour, err := strconv.Atoi(cell)
	if err != nil || hour < 0 || hour > 24 {
		return cell
	}
	h.seen = true
	h.zero, h.one, h.last = h.zero || hour == 0, h.one || hour == 1, h.last || hour == 24
	return cell + ":00"
}

// readPackedDates takes numbers for dates if all are packed dates of one length, and dates are
// expected, or as numbers they would be uneven.
func (b *Builder) readPackedDates(expected bool) {
	t := b.times
	even := !expected
	for i := 2; i < len(t) && even; i++ {
		even = t[i]-t[i-1] == t[1]-t[0]
	}
	if b.isDate || even || slices.Max(t) > 10*slices.Min(t) {
		return
	}
	var dates []float64
	for _, v := range t {
		date, ok := PackedDate(v)
		if !ok {
			return
		}
		dates = append(dates, date)
	}
	digits := len(fmt.Sprintf("%.0f", t[0]))
	b.times, b.isDate = dates, true
	b.form = stamp{precision: min(precision(digits/2-1), toDay), hasClock: digits > 8}
}

// readDayCounts takes a column that is named for dates as a spreadsheet's, unless its step is given as a plain number.
// Each time goes to the roundest one that the digits allow.
func (b *Builder) readDayCounts() {
	_, hasUnit, _ := parseStep("", b.spec.Every+b.spec.Resample)
	counted := b.spec.Every+b.spec.Resample != "" && !hasUnit || b.assumed != nil && !b.assumed.IsDate()
	if b.isDate || counted || !NamesDates(b.name) {
		return
	}
	if !IsDayCount(slices.Min(b.times)) || !IsDayCount(slices.Max(b.times)) {
		return
	}
	decimals := 0
	for i, v := range b.times {
		_, fraction, _ := strings.Cut(strconv.FormatFloat(v, 'f', -1, 64), ".")
		decimals, b.times[i] = max(decimals, len(fraction)), (v-unixEpoch)*secondsPerDay
	}
	doubt, unit := max(0.51*secondsPerDay/math.Pow10(decimals), 1e-4), 1e-3
	for _, coarser := range []float64{1, 60} {
		if !slices.ContainsFunc(b.times, func(t float64) bool { return math.Abs(math.Remainder(t, coarser)) > doubt }) {
			unit = coarser
		}
	}
	for i, t := range b.times {
		b.times[i] = t - math.Remainder(t, unit)
	}
	b.isDate, b.form = true, stamp{precision: toDay, hasClock: decimals > 0}
}
