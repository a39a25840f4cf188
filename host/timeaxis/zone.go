package timeaxis

import (
	"fmt"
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
