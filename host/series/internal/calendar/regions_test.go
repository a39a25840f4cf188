package calendar

import (
	"slices"
	"strings"
	"testing"
	"time"
)

// namesOn lists the holidays of a region on a date.
func namesOn(t *testing.T, code, date string) (names []string) {
	t.Helper()
	h, err := HolidaysOf(code)
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range h.Events {
		if slices.Contains(e.Days, daysIn(t, date)[0]) {
			names = append(names, e.Name)
		}
	}
	return names
}

func TestKnownDates(t *testing.T) {
	for code, c := range map[string]struct{ off, working string }{
		"MX":     {"2024-02-05 2024-03-18 2024-09-16 2024-10-01 2024-11-18", "2024-03-21 2024-11-20"},
		"AR":     {"2024-02-12 2024-03-29 2024-04-02 2024-06-20 2024-07-09 2024-11-18", "2024-11-20"},
		"RU":     {"2024-01-03 2024-01-08 2024-02-23 2024-05-09 2024-06-12 2024-11-04", "2024-01-09 2024-12-25"},
		"NZ":     {"2022-06-24 2023-07-14 2024-06-28 2024-02-06 2024-04-25 2024-10-28", "2021-07-02"},
		"KE":     {"2023-06-01 2023-10-20 2024-04-10 2024-12-12", "2024-07-04"},
		"BJ":     {"2024-01-10 2024-04-10 2024-05-09 2024-08-01", "2024-07-14"},
		"LU":     {"2019-05-09 2023-06-23 2024-05-20 2024-12-26", "2017-05-09"},
		"DE-MV":  {"2023-03-08 2024-03-08 2024-10-31", "2022-03-08 2024-11-01"},
		"JP":     {"2024-01-08 2024-02-23 2024-03-20 2024-05-06 2021-07-23", "2024-12-25 2021-10-11"},
		"CN":     {"2024-02-12 2024-04-04 2024-06-10 2024-09-17 2024-10-07", "2024-10-08"},
		"IN":     {"2024-01-26 2024-08-15 2024-10-02 2023-11-12", "2024-07-04"},
		"KR":     {"2024-02-09 2024-02-12 2024-05-15 2024-09-17 2024-10-09", "2024-09-19"},
		"TR":     {"2024-04-10 2024-04-23 2024-06-17 2024-07-15 2024-10-29", "2015-07-15"},
		"ECB":    {"2024-03-29 2024-04-01 2024-05-01 2024-12-26", "2024-05-09"},
		"GB":     {"2024-04-01 2024-08-26 2022-09-19", "2024-08-05"},
		"GB-SCT": {"2024-01-02 2024-08-05", "2024-08-26"},
		"DE":     {"2017-10-31", "2024-10-31"},
		"CA":     {"2024-05-20 2024-10-14", "2024-11-28"},
		"BR":     {"2024-02-13", "2024-02-15"},
		"SE":     {"2024-06-21", "2024-06-30"},
	} {
		for date := range strings.FieldsSeq(c.off) {
			if namesOn(t, code, date) == nil {
				t.Errorf("%s has no holiday on %s", code, date)
			}
		}
		for date := range strings.FieldsSeq(c.working) {
			if names := namesOn(t, code, date); names != nil {
				t.Errorf("%s has %q on %s", code, names, date)
			}
		}
	}
}

func TestAHolidayKeepsItsIdentity(t *testing.T) {
	for _, c := range []struct{ code, usual, other string }{
		{"US", "2024-07-04", "2021-07-05"}, // for a Sunday
		{"KR", "2023-05-05", "2024-05-06"},
		{"JP", "2019-05-03", "2020-05-06"}, // for a Sunday, past two other holidays
		{"CN", "2024-10-01", "2024-10-04"}, // for a working weekend
		{"TR", "2024-04-10", "2040-10-08"}, // estimated
		{"NZ", "2024-06-03", "2019-06-03"}, // renamed
		{"JP", "2024-10-14", "2019-10-14"},
	} {
		usual, other := namesOn(t, c.code, c.usual), namesOn(t, c.code, c.other)
		if len(usual) != 1 || !slices.Equal(usual, other) {
			t.Errorf("%s has %q on %s, and %q on %s", c.code, usual, c.usual, other, c.other)
		}
	}
}

func TestEveryRegionIsWhole(t *testing.T) {
	for code := range current.names() {
		h, err := HolidaysOf(code)
		if err != nil || len(h.Events) == 0 || h.FirstYear > 2023 || h.LastYear < 2026 {
			t.Errorf("%s: %d holidays from %d to %d, %v", code, len(h.Events), h.FirstYear, h.LastYear, err)
		}
		for _, e := range h.Events {
			if strings.Contains(e.Name, "observed") || strings.Contains(e.Name, "estimated") {
				t.Errorf("%s has %q", code, e.Name)
			}
		}
	}
	for code := range format2.names() {
		_, errThen := Format2Holidays(code)
		if _, errNow := HolidaysOf(code); errThen != nil || errNow != nil {
			t.Errorf("%s: %v, %v", code, errThen, errNow)
		}
	}
}

func TestAnUnknownCodeGetsTheNearest(t *testing.T) {
	for given, want := range map[string]string{
		"USA": "US", "uk": "GB", "South Korea": "KR", "DE-BX": "DE-BB or DE-BE or DE-BW or DE-BY",
	} {
		if _, err := HolidaysOf(given); err == nil || !strings.HasSuffix(err.Error(), "did you mean "+want+"?") {
			t.Errorf("%s: got %v, want %s", given, err, want)
		}
	}
}

func TestYearsWithoutDiwaliAreRefused(t *testing.T) {
	h, err := HolidaysOf("IN")
	if err != nil {
		t.Fatal(err)
	}
	for year, covered := range map[int]bool{2000: false, 2001: true, 2035: true, 2036: false} {
		if err := h.Cover([]time.Time{time.Date(year, 6, 1, 0, 0, 0, 0, time.UTC)}); (err == nil) != covered {
			t.Errorf("%d: got %v", year, err)
		}
	}
}
