package timeaxis

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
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
		return nil, fmt.Errorf("unknown time zone %q; give a name such as Europe/Berlin or an offset such as +01:00",
			name)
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

// localise turns the wall-clock times of rows, which were recorded in that order, into instants.
// A date without a time of day exists even if its midnight does not. A time that the zone
// skips becomes NaN if its row is empty.
func (b *Builder) localise(rows []int, zone *time.Location) error {
	// A log that begins in the repeated hour and leaves it without going back began in its second pass.
	secondPass := true
	for k, i := range rows {
		if first, last, _ := instants(b.times[i], zone); first == last {
			break
		}
		secondPass = secondPass && (k == 0 || b.times[i] > b.times[rows[k-1]])
	}
	before := math.Inf(-1)
	for _, i := range rows {
		first, last, exists := instants(b.times[i], zone)
		if !exists && b.form.hasClock {
			if !b.isEmpty(i) {
				return errorAt(i, "%s does not exist in %s, whose clocks skip it; "+
					"if the logger ignores daylight saving, give its offset, as in --zone +01:00",
					toDate(b.times[i], time.UTC).Format(time.DateTime), zone)
			}
			b.times[i] = math.NaN()
			continue
		}
		secondPass = secondPass && first != last
		if b.times[i] = first; secondPass || first <= before {
			b.times[i] = last
		}
		before = b.times[i]
	}
	return nil
}

// savingZones has a zone for each widely used pair of daylight-saving rule and offset.
var savingZones = []string{
	"Europe/Berlin", "Europe/London", "Europe/Lisbon", "Europe/Helsinki",
	"America/New_York", "America/Chicago", "America/Denver", "America/Los_Angeles",
	"America/Anchorage", "America/Halifax",
	"Australia/Sydney", "Australia/Adelaide", "Pacific/Auckland",
	"America/Santiago", "America/Sao_Paulo", "America/Mexico_City", "Asia/Jerusalem", "Africa/Cairo",
}

// A namedZone is what a name such as CEST stands for.
type namedZone struct {
	offset int
	known  bool
}

// resolveZoneName gives s the offset that its zone name stands for. Where that is not known,
// s stays a wall-clock time in the user's zone.
func (b *Builder) resolveZoneName(s *stamp) error {
	if s.ownZone != "" && len(b.times) == 0 && s.precision != clockOnly {
		if _, err := LoadZone(s.ownZone); err == nil { // The offsets give the instants without it.
			b.spec.Zone = cmp.Or(b.spec.Zone, s.ownZone)
		}
	}
	name := s.zoneName
	if name == "" {
		return nil
	}
	if strings.Contains(name, "/") {
		if b.spec.Zone = cmp.Or(b.spec.Zone, name); b.spec.Zone != name {
			return fmt.Errorf("the other times, or --zone, are in %s; write them all in one zone", b.spec.Zone)
		}
		_, err := LoadZone(name)
		return err
	}
	z, met := b.named[name]
	if !met {
		zones := []string{b.spec.Zone}
		if name != "CST" && name != "IST" { // Central or China; Israel, Irish or India
			zones = append(zones, savingZones...)
		}
		z = findAbbreviation(name, zones)
		b.named[name] = z
	}
	if !z.known && b.spec.Zone == "" {
		return fmt.Errorf("%s does not tell the offset; give the zone, as in --zone America/Chicago", name)
	}
	s.hasOffset, s.offset = z.known, z.offset
	return nil
}

// findAbbreviation looks for name in the winter and summer time of zones.
func findAbbreviation(name string, zones []string) namedZone {
	for _, zoneName := range zones {
		zone, err := LoadZone(zoneName)
		if err != nil {
			continue
		}
		for _, month := range []time.Month{time.January, time.July} {
			if abbreviation, offset := time.Date(2020, month, 1, 0, 0, 0, 0, zone).Zone(); abbreviation == name {
				return namedZone{offset, true}
			}
		}
	}
	return namedZone{}
}

// followOffsets finds a zone for dates whose offsets change, so that days and months are counted
// on the writer's wall clock. Failing that, dates that all show one time of day lose their offsets.
func (b *Builder) followOffsets() {
	if slices.Min(b.offsets) == slices.Max(b.offsets) {
		return
	}
	for _, name := range savingZones {
		if zone, err := LoadZone(name); err == nil && b.hasOffsetsOf(zone) {
			b.spec.Zone = name
			return
		}
	}
	walls := make([]float64, len(b.times))
	for i, t := range b.times {
		if walls[i] = t + float64(b.offsets[i]); math.Mod(walls[i]-walls[0], secondsPerDay) != 0 {
			return
		}
	}
	b.times, b.form.hasOffset = walls, false
}

func (b *Builder) hasOffsetsOf(zone *time.Location) bool {
	for i, t := range b.times {
		if _, offset := toDate(t, zone).Zone(); offset != int(b.offsets[i]) {
			return false
		}
	}
	return true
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
