package timeaxis

import (
	"fmt"
	"math"
	"slices"
	"sync"
	"time"
	_ "time/tzdata" // Small containers have no zone files.
)

// zones caches LoadZone, which every label calls.
var zones sync.Map

// LoadZone returns the zone with an IANA name or an offset such as +01:00. The empty name is UTC.
func LoadZone(name string) (*time.Location, error) {
	if name == "" {
		return time.UTC, nil
	}
	if zone, ok := zones.Load(name); ok {
		return zone.(*time.Location), nil
	}
	zone, err := time.LoadLocation(name)
	if t, notOffset := time.Parse("Z07:00", name); notOffset == nil {
		_, offset := t.Zone()
		zone, err = time.FixedZone(name, offset), nil
	}
	if err != nil {
		return nil, fmt.Errorf("unknown time zone %q; give a name such as Europe/Berlin or an offset such as +01:00", name)
	}
	zones.Store(name, zone)
	return zone, nil
}

// instants returns the first and last moment at which clocks in zone show wall.
// They differ in the hour that autumn repeats; ok is false in the one that spring skips.
func instants(wall float64, zone *time.Location) (first, last float64, ok bool) {
	offsetAt := func(t float64) float64 {
		_, offset := toDate(t, zone).Zone()
		return float64(offset)
	}
	first, last = wall-offsetAt(wall-secondsPerDay), wall-offsetAt(wall+secondsPerDay)
	if first == last {
		return first, last, true
	}
	firstOK, lastOK := wall-offsetAt(first) == first, wall-offsetAt(last) == last
	if !lastOK {
		last = first
	} else if !firstOK {
		first = last
	}
	return first, last, firstOK || lastOK
}

// localise turns one experiment's wall-clock times into instants, in place.
// A date without a time of day exists even if its midnight does not.
func localise(times []float64, zone *time.Location, hasClock bool) error {
	// A log that begins in the repeated hour and leaves it without going back began in its second pass.
	secondPass := true
	for i, wall := range times {
		if first, last, _ := instants(wall, zone); first == last {
			break
		}
		secondPass = secondPass && (i == 0 || wall > times[i-1])
	}
	for i, wall := range times {
		first, last, ok := instants(wall, zone)
		if !ok && hasClock {
			return errorAt(i, "%s does not exist in %s, whose clocks skip it; if the logger ignores daylight saving, give its offset, as in --zone +01:00",
				toDate(wall, time.UTC).Format(time.DateTime), zone)
		}
		secondPass = secondPass && first != last
		if times[i] = first; secondPass || i > 0 && first <= times[i-1] {
			times[i] = last
		}
	}
	return nil
}

// savingZones has a zone for each widely used daylight-saving rule.
var savingZones = []string{
	"Europe/Berlin", "Europe/London", "Europe/Helsinki", "America/New_York", "Australia/Sydney",
	"Pacific/Auckland", "America/Santiago", "America/Sao_Paulo", "America/Mexico_City", "Asia/Jerusalem", "Africa/Cairo",
}

// atClockChange reports whether two wall-clock times are one step apart in some zone.
func atClockChange(before, after, step float64) bool {
	if math.Abs(math.Abs(after-before-step)-3600) > Tolerance*step {
		return false
	}
	return slices.ContainsFunc(savingZones, func(name string) bool {
		zone, err := LoadZone(name)
		if err != nil {
			return false
		}
		from, _, fromOK := instants(before, zone)
		_, to, toOK := instants(after, zone)
		return fromOK && toOK && math.Abs(to-from-step) <= Tolerance*step
	})
}
