package parquet

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"
	"time"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/gpx/gpx/host/internal/timeaxis"
)

const (
	timeOfDay = "15:04:05.999999999"
	wallClock = time.DateOnly + " " + timeOfDay
)

// notATime is NumPy's missing time, which fastparquet may store in place of a null.
const notATime = math.MinInt64

func asTime(layout string, moment func(count int64) time.Time) converter {
	return func(to []byte, v pq.Value) ([]byte, float64) {
		if integer(v) == notATime {
			return nil, math.NaN()
		}
		return moment(integer(v)).AppendFormat(to, layout), math.NaN()
	}
}

func sinceEpoch(count, perSecond int64) time.Time {
	return time.Unix(count/perSecond, count%perSecond*(1e9/perSecond)).UTC()
}

func unitsPerSecond(unit format.TimeUnit) int64 {
	switch unit.Value.(type) {
	case *format.MilliSeconds:
		return perSecond["ms"]
	case *format.MicroSeconds:
		return perSecond["us"]
	}
	return perSecond["ns"]
}

func timestampConverter(t *format.TimestampType, m meaning) converter {
	units := unitsPerSecond(t.Unit)
	m.local = m.local || !t.IsAdjustedToUTC
	write := m.stampWriter()
	return func(to []byte, v pq.Value) ([]byte, float64) {
		if v.Int64() == notATime {
			return nil, math.NaN()
		}
		return write(to, sinceEpoch(v.Int64(), units)), math.NaN()
	}
}

// int96Converter reads the instants of Spark and Impala: nanoseconds of the day, then the Julian day.
func int96Converter(m meaning) converter {
	const unixEpoch = 2440588
	write := m.stampWriter()
	return func(to []byte, v pq.Value) ([]byte, float64) {
		words := v.Int96()
		sinceMidnight := time.Duration(words[1])<<32 | time.Duration(words[0])
		return write(to, day(int64(words[2])-unixEpoch).Add(sinceMidnight)), math.NaN()
	}
}

// stampWriter writes an instant as 2024-10-27T02:30:00+01:00[Europe/Berlin]. The offset tells apart the two passes
// of the hour that autumn repeats, and the name tells the offsets of times to come.
func (m meaning) stampWriter() func(to []byte, t time.Time) []byte {
	if m.local {
		return func(to []byte, t time.Time) []byte { return t.AppendFormat(to, wallClock) }
	}
	zone, _ := timeaxis.LoadZone(m.zone) // storedColumn has checked it.
	suffix := "[" + m.zone + "]"
	if zone == time.UTC || strings.Contains(m.zone, ":") {
		suffix = ""
	}
	return func(to []byte, t time.Time) []byte {
		if _, offset := t.In(zone).Zone(); offset%60 == 0 { // The layout has no room for the seconds of old offsets.
			t = t.In(zone)
		}
		return append(t.AppendFormat(to, time.RFC3339Nano), suffix...)
	}
}

func asSeconds(perSecond int64) converter {
	return asNumber(func(v pq.Value) float64 {
		if integer(v) == notATime {
			return math.NaN()
		}
		return float64(integer(v)) / float64(perSecond)
	})
}

func isInterval(t pq.Type) bool { return t.String() == "INTERVAL" }

// interval reads DuckDB's durations: months, days and milliseconds. Months are no number of seconds.
func interval(to []byte, v pq.Value) ([]byte, float64) {
	word := func(i int) float64 { return float64(binary.LittleEndian.Uint32(v.ByteArray()[4*i:])) }
	seconds := secondsPerDay*word(1) + word(2)/1e3
	if word(0) != 0 {
		return fmt.Appendf(to, "%.0f months and %v s", word(0), seconds), math.NaN()
	}
	return nil, seconds
}
