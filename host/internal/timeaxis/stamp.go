package timeaxis

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

// An order says where day, month and year stand in a date such as 01/02/03.
type order int

const (
	dayFirst order = iota
	monthFirst
	yearFirst
)

var orders = map[string]order{"dmy": dayFirst, "mdy": monthFirst, "ymd": yearFirst}

// A precision is the finest calendar field that a stamp spells out.
type precision int

const (
	clockOnly precision = iota
	toYear
	toMonth
	toDay
)

// A stamp is a date, a time of day or both, as written.
type stamp struct {
	fields    [3]int // year, month, day; as written if unordered
	unordered bool
	shortYear bool // two digits
	precision precision
	hasClock  bool
	seconds   float64 // since midnight
	hasOffset bool
	offset    int    // seconds east of UTC
	zoneName  string // such as CEST or Europe/Berlin
	ownZone   string // the zone whose offset is given, as in +01:00[Europe/Berlin]
}

// maxStampBytes is room for a range of two dates with their zones.
const maxStampBytes = 128

// IsDate reports whether text spells a date or a time of day.
func IsDate(text string) bool {
	date, clock := Parts(text)
	return date || clock
}

// Parts reports whether text spells a date, a time of day, or both.
func Parts(text string) (date, clock bool) {
	s, ok := parseStamp(text)
	if !ok {
		return false, false
	}
	_, dmy := s.wall(dayFirst)
	_, mdy := s.wall(monthFirst)
	_, ymd := s.wall(yearFirst)
	exists := dmy || mdy || ymd
	return exists && s.precision != clockOnly, exists && s.hasClock
}

// wall returns the stamp's Unix seconds were it in UTC, and whether the date exists.
func (s stamp) wall(o order) (float64, bool) {
	if s.precision == clockOnly {
		return s.seconds, true
	}
	year, month, day := s.fields[0], s.fields[1], s.fields[2]
	if s.unordered && o == dayFirst {
		year, day = day, year
	} else if s.unordered && o == monthFirst {
		year, month, day = day, year, month
	}
	if s.shortYear { // POSIX: 69 to 99 are in the 1900s.
		year = 1969 + (year+31)%100
	}
	inRange := 1 <= year && year <= 9999 && 1 <= month && month <= 12 && 1 <= day
	if !inRange || day > 28 && day > daysIn(year, time.Month(month)) {
		return 0, false
	}
	return float64(time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC).Unix()) + s.seconds, true
}

// parseStamp reads a moment, or the start of a range such as "1.3.2024 08:00 - 1.3.2024 09:00".
func parseStamp(text string) (stamp, bool) {
	if len(text) > maxStampBytes {
		return stamp{}, false
	}
	if s, ok := parseMoment(text); ok {
		if s.precision == clockOnly { // The end of 08:00-08:15 is no offset, and a real one would change no interval.
			s.hasOffset, s.offset, s.zoneName = false, 0, ""
		}
		return s, true
	}
	for _, mark := range []string{" - ", "–", " to ", "/"} {
		from, to, isRange := strings.Cut(text, mark)
		if !isRange {
			continue
		}
		start, startOK := parseMoment(strings.TrimSpace(from))
		end, endOK := parseMoment(strings.TrimSpace(to))
		if startOK && endOK {
			if !start.hasOffset && start.zoneName == "" { // A zone may be written once, at the end.
				start.hasOffset, start.offset, start.zoneName = end.hasOffset, end.offset, end.zoneName
			}
			return start, true
		}
	}
	return stamp{}, false
}

func parseMoment(text string) (s stamp, ok bool) {
	date := text
	if colon := strings.IndexByte(text, ':'); colon >= 0 {
		date = strings.TrimRight(text[:colon], "0123456789")
		if !s.parseClock(text[len(date):]) {
			return s, false
		}
		if date == "" {
			return s, true
		}
		date = strings.TrimRight(strings.TrimSuffix(date, "T"), " ,_")
	}
	ok = s.parseDate(date) || !s.hasClock && s.parsePeriod(date)
	return s, ok && s.seconds <= secondsPerDay
}

// parseClock reads 9:30, 09:30:15.25, 9:30 PM, 09:30+01:00 and elapsed times such as 130:15.
func (s *stamp) parseClock(text string) bool {
	hour, n, text := cutNumber(text)
	if n == 0 || n > 5 {
		return false
	}
	minute, n, text := cutNumber(strings.TrimPrefix(text, ":"))
	if n != 2 || minute > 59 {
		return false
	}
	second := 0.0
	if rest, ok := strings.CutPrefix(text, ":"); ok {
		text = strings.TrimLeft(rest, "0123456789.,")
		var err error
		second, err = strconv.ParseFloat(strings.Replace(rest[:len(rest)-len(text)], ",", ".", 1), 64)
		if err != nil || second >= 60 {
			return false
		}
	}
	text = strings.TrimSpace(text)
	if half, rest, _ := strings.Cut(text, " "); strings.EqualFold(half, "AM") || strings.EqualFold(half, "PM") {
		if hour > 12 {
			return false
		}
		if hour %= 12; strings.EqualFold(half, "PM") {
			hour += 12
		}
		text = strings.TrimSpace(rest)
	}
	s.hasClock, s.seconds = true, float64(hour*3600+minute*60)+second
	return text == "" || s.parseZone(text)
}

var zoneName = regexp.MustCompile(`^(?:[A-Z]{2,4}[TZK]|[A-Z][a-z]+(?:/[A-Z][A-Za-z_-]+)+)$`)

// parseZone reads an offset, a name such as CEST or (Europe/Berlin), or an offset and then a name.
func (s *stamp) parseZone(text string) bool {
	if offset, zone, ok := strings.Cut(text, "["); ok && offset != "" && s.parseOffset(offset) {
		s.ownZone, ok = strings.CutSuffix(zone, "]")
		return ok
	}
	text = strings.Trim(text, "()[]")
	offset, name := text, ""
	if i := strings.IndexAny(text, " (["); i >= 0 {
		offset, name = text[:i], strings.TrimLeft(text[i:], " ([")
	}
	if s.parseOffset(strings.ToUpper(offset)) {
		return name == "" || name == "UTC" || zoneName.MatchString(name)
	}
	s.hasOffset, s.offset, s.zoneName = false, 0, text
	return zoneName.MatchString(text)
}

// parseOffset reads Z, UTC, +01, +0100 and +01:00.
func (s *stamp) parseOffset(text string) bool {
	s.hasOffset = true
	text = strings.TrimPrefix(strings.TrimPrefix(text, "UTC"), "GMT")
	if text == "" || text == "Z" {
		return true
	}
	v, n, rest := cutNumber(strings.Replace(text[1:], ":", "", 1))
	if n <= 2 {
		v *= 100
	}
	if s.offset = v/100*3600 + v%100*60; text[0] == '-' {
		s.offset = -s.offset
	}
	return (text[0] == '+' || text[0] == '-') && rest == "" && n > 0 && v < 2400 && v%100 < 60
}

// parseDate reads 2024-03-01, 1/3/24, 1 March 2024, Mar 1, 2024, 2024-03, 03/2024 and 2024-Q1.
func (s *stamp) parseDate(text string) bool {
	var numbers, digits [3]int
	count, month := 0, 0
	spaced := strings.ContainsAny(text, ", ")
	for text != "" {
		if v, n, rest := cutNumber(text); n > 0 {
			if count == 3 || n == 3 || n > 4 {
				return false
			}
			numbers[count], digits[count], text = v, n, rest
			count++
		} else {
			end := strings.IndexAny(text, "-/., ")
			if end < 0 {
				end = len(text)
			}
			if month != 0 {
				return false
			}
			if month, text = MonthNumber(text[:end]), text[end:]; month == 0 {
				return false
			}
		}
		if text == "-" || text == "," {
			return false
		}
		text = strings.TrimLeft(text, "-/., ")
	}
	a, b := numbers[0], numbers[1]
	s.precision = toDay
	switch {
	case month == 0 && spaced: // a list of numbers
		return false
	case month == 0 && count == 3 && digits[0] == 4:
		s.fields = numbers
	case month == 0 && count == 3:
		s.fields, s.unordered, s.shortYear = numbers, true, digits[2] == 2
		return digits[2] > 1
	case month == 0 && count == 2 && digits[0] == 4:
		s.fields, s.precision = [3]int{a, b, 1}, toMonth
	case month == 0 && count == 2 && digits[1] == 4:
		s.fields, s.precision = [3]int{b, a, 1}, toMonth
	case month > 0 && count == 1 && digits[0] == 4:
		s.fields, s.precision = [3]int{a, month, 1}, toMonth
	case month > 0 && count == 2 && digits[0] == 4:
		s.fields = [3]int{a, month, b}
	case month > 0 && count == 2 && digits[1] > 1:
		s.fields, s.shortYear = [3]int{b, month, a}, digits[1] == 2
	default:
		return false
	}
	return true
}

var (
	numberedPeriod = regexp.MustCompile(`^(\d{4})-?([MmWw])(\d\d?)$`)
	shortMonth     = regexp.MustCompile(`^([A-Za-z]{3})-(\d\d)$`)
)

// parsePeriod reads a month as statistical offices and spreadsheets write it, 2024M03 or Mar-24,
// and an ISO week such as 2024-W09, which counts by its Monday.
func (s *stamp) parsePeriod(text string) bool {
	if m := shortMonth.FindStringSubmatch(text); m != nil {
		year, _, _ := cutNumber(m[2])
		*s = stamp{fields: [3]int{year, MonthNumber(m[1]), 1}, shortYear: true, precision: toMonth}
		return s.fields[1] > 0
	}
	m := numberedPeriod.FindStringSubmatch(text)
	if m == nil {
		return false
	}
	year, _, _ := cutNumber(m[1])
	number, _, _ := cutNumber(m[3])
	if strings.EqualFold(m[2], "M") {
		*s = stamp{fields: [3]int{year, number, 1}, precision: toMonth}
		return true
	}
	day := time.Date(year, time.January, 4+7*(number-1), 0, 0, 0, 0, time.UTC) // Week 1 holds 4 January.
	monday := day.AddDate(0, 0, -(int(day.Weekday())+6)%7)
	*s = stamp{fields: [3]int{monday.Year(), int(monday.Month()), monday.Day()}, precision: toDay}
	_, week := monday.ISOWeek()
	return week == number
}

// SecondsOfDay reads a time of day.
func SecondsOfDay(text string) (float64, bool) {
	s, ok := parseStamp(text)
	return s.seconds, ok && s.precision == clockOnly
}

// NamesMonth reports whether a word is a month or a quarter.
func NamesMonth(word string) bool { return MonthNumber(word) > 0 }

// MonthNumber returns 1 to 12 for an English month name, three or more of its
// first letters, or a quarter such as Q2 (its first month), and else 0.
func MonthNumber(word string) int {
	if len(word) == 2 && (word[0] == 'Q' || word[0] == 'q') && word[1] >= '1' && word[1] <= '4' {
		return 3*int(word[1]-'1') + 1
	}
	for m := time.January; m <= time.December && len(word) >= 3; m++ {
		if name := m.String(); len(word) <= len(name) && strings.EqualFold(word, name[:len(word)]) {
			return int(m)
		}
	}
	return 0
}

// cutNumber takes the leading digits, nine at most, off text.
func cutNumber(text string) (value, digits int, rest string) {
	for digits < min(len(text), 9) && text[digits] >= '0' && text[digits] <= '9' {
		value = 10*value + int(text[digits]-'0')
		digits++
	}
	return value, digits, text[digits:]
}

// layout returns the format that shows all that stamps like s spell out.
func (s stamp) layout(zoned bool) string {
	switch {
	case s.precision == clockOnly && s.seconds > secondsPerDay:
		return elapsedLayout
	case s.precision == clockOnly:
		return "15:04:05.999999"
	case s.hasClock && zoned:
		return "2006-01-02T15:04:05.999999Z07:00"
	case s.hasClock:
		return "2006-01-02 15:04:05.999999"
	}
	return [...]string{toYear: "2006", toMonth: "2006-01", toDay: time.DateOnly}[s.precision]
}

// offsetName names the stamp's offset as LoadZone reads it.
func (s stamp) offsetName() string {
	return time.Unix(0, 0).In(time.FixedZone("", s.offset)).Format("Z07:00")
}
