package parquet

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// A converter gives a value either as text, appended to to, or as a number. The other is empty or NaN.
type converter func(to []byte, v pq.Value) ([]byte, float64)

func asNumber(number func(pq.Value) float64) converter {
	return func(to []byte, v pq.Value) ([]byte, float64) { return to, number(v) }
}

func asTime(layout string, moment func(pq.Value) time.Time) converter {
	return func(to []byte, v pq.Value) ([]byte, float64) { return moment(v).AppendFormat(to, layout), math.NaN() }
}

const wallClock = "2006-01-02 15:04:05.999999999"

// converterOf returns nil for a type that is not read. Instants are shown in zone, or in UTC if that is nil.
func converterOf(t pq.Type, zone *time.Location) converter {
	var logical format.LogicalTypeValue
	if t.LogicalType() != nil {
		logical = t.LogicalType().Value
	}
	switch l := logical.(type) {
	case *format.DateType:
		return asTime(time.DateOnly, func(v pq.Value) time.Time { return time.Unix(86400*integer(v), 0).UTC() })
	case *format.TimeType:
		return asTime("15:04:05.999999999", func(v pq.Value) time.Time { return sinceEpoch(integer(v), l.Unit).UTC() })
	case *format.TimestampType:
		layout, shown := wallClock, time.UTC
		if l.IsAdjustedToUTC {
			layout, shown = time.RFC3339Nano, cmp.Or(zone, time.UTC)
		}
		return asTime(layout, func(v pq.Value) time.Time { return sinceEpoch(integer(v), l.Unit).In(shown) })
	case *format.DecimalType:
		return asNumber(func(v pq.Value) float64 { return decimal(v, l.Scale) })
	case *format.IntType:
		if !l.IsSigned && t.Kind() == pq.Int64 {
			return asNumber(func(v pq.Value) float64 { return float64(v.Uint64()) })
		} else if !l.IsSigned {
			return asNumber(func(v pq.Value) float64 { return float64(v.Uint32()) })
		}
	}
	switch t.Kind() {
	case pq.Boolean:
		return asNumber(func(v pq.Value) float64 { return float64(v.Byte()) })
	case pq.Int32, pq.Int64:
		return asNumber(func(v pq.Value) float64 { return float64(integer(v)) })
	case pq.Float:
		return asNumber(func(v pq.Value) float64 { return float64(v.Float()) })
	case pq.Double:
		return asNumber(pq.Value.Double)
	case pq.Int96:
		return asTime(wallClock, sparkTime)
	case pq.ByteArray:
		return func(to []byte, v pq.Value) ([]byte, float64) {
			return append(to, bytes.TrimSpace(v.ByteArray())...), math.NaN()
		}
	}
	return nil
}

func integer(v pq.Value) int64 {
	if v.Kind() == pq.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func sinceEpoch(count int64, unit format.TimeUnit) time.Time {
	switch unit.Value.(type) {
	case *format.MilliSeconds:
		return time.UnixMilli(count)
	case *format.MicroSeconds:
		return time.UnixMicro(count)
	}
	return time.Unix(0, count)
}

// sparkTime reads the 96-bit stamp of Spark and Impala: nanoseconds of the day, then the Julian day.
func sparkTime(v pq.Value) time.Time {
	const unixEpoch = 2440588
	words := v.Int96()
	return time.Unix(86400*(int64(words[2])-unixEpoch), int64(words[1])<<32|int64(words[0])).UTC()
}

// decimal returns v × 10^−scale, rounded once. As bytes, v is big-endian two's complement.
func decimal(v pq.Value, scale int32) float64 {
	whole := new(big.Int)
	if v.Kind() == pq.Int32 || v.Kind() == pq.Int64 {
		whole.SetInt64(integer(v))
	} else if b := v.ByteArray(); whole.SetBytes(b).Bit(max(8*len(b)-1, 0)) == 1 {
		whole.Sub(whole, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
	}
	number, _ := strconv.ParseFloat(fmt.Sprintf("%de%d", whole, -scale), 64)
	return number
}
