package parquet

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"time"
	"unicode"
	"unicode/utf8"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// A converter gives a value as text, as a number or else NaN, or as both where the number may lose digits.
// It may append the text to to.
type converter func(to []byte, v pq.Value) ([]byte, float64)

func asNumber(number func(pq.Value) float64) converter {
	return func(_ []byte, v pq.Value) ([]byte, float64) { return nil, number(v) }
}

func logicalType(t pq.Type) format.LogicalTypeValue {
	if t.LogicalType() == nil {
		return nil
	}
	return t.LogicalType().Value
}

func isNull(t pq.Type) bool {
	_, null := logicalType(t).(*format.NullType)
	return null
}

// converterOf returns nil for a type that is not read.
func converterOf(t pq.Type, m meaning) converter {
	switch l := logicalType(t).(type) {
	case *format.DateType:
		return asTime(time.DateOnly, day)
	case *format.TimeType:
		units := unitsPerSecond(l.Unit)
		if m.perSecond > 0 { // fastparquet stores durations as times of day.
			return asSeconds(units)
		}
		return asTime(timeOfDay, func(count int64) time.Time { return sinceEpoch(count, units) })
	case *format.TimestampType:
		return timestampConverter(l, m)
	case *format.DecimalType:
		return decimalConverter(int(l.Scale))
	case *format.StringType:
		return plainText
	case *format.IntType:
		if !l.IsSigned && t.Kind() == pq.Int64 {
			return unsigned
		} else if !l.IsSigned {
			return asNumber(func(v pq.Value) float64 { return float64(v.Uint32()) })
		}
	}
	return physicalConverter(t, m)
}

func physicalConverter(t pq.Type, m meaning) converter {
	const uuidBytes, float16Bytes = 16, 2
	switch t.Kind() {
	case pq.Boolean:
		return asNumber(func(v pq.Value) float64 { return float64(v.Byte()) })
	case pq.Int32, pq.Int64:
		if m.frequency != "" {
			return periodConverter(m.frequency)
		} else if m.perSecond > 0 {
			return asSeconds(m.perSecond)
		}
		return signed
	case pq.Float:
		return asNumber(func(v pq.Value) float64 { return float64(v.Float()) })
	case pq.Double:
		return asNumber(pq.Value.Double)
	case pq.Int96:
		return int96Converter(m)
	case pq.ByteArray:
		return binaryText
	case pq.FixedLenByteArray:
		switch {
		case m.wide:
			return wideConverter(m.unsigned)
		case isInterval(t):
			return interval
		case t.Length() == uuidBytes: // Not every writer marks them as UUIDs.
			return uuidText
		case t.Length() != float16Bytes:
			return binaryText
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

// maxExact is the whole number up to which a float64 holds them all.
const maxExact = 1 << 53

func signed(to []byte, v pq.Value) ([]byte, float64) {
	n := integer(v)
	if n > maxExact || n < -maxExact {
		to = strconv.AppendInt(to, n, 10)
	}
	return to, float64(n)
}

func unsigned(to []byte, v pq.Value) ([]byte, float64) {
	n := v.Uint64()
	if n > maxExact {
		to = strconv.AppendUint(to, n, 10)
	}
	return to, float64(n)
}

// decimalConverter gives v × 10^−scale with every digit, and rounded once.
func decimalConverter(scale int) converter {
	if scale < 0 || scale > shortValue {
		return nil
	}
	return func(to []byte, v pq.Value) ([]byte, float64) {
		to = appendUnscaled(to, v)
		sign := bytes.Count(to[:1], []byte("-"))
		for len(to)-sign <= scale {
			to = slices.Insert(to, sign, '0')
		}
		if scale > 0 {
			to = slices.Insert(to, len(to)-scale, '.')
		}
		return withNumber(to)
	}
}

// appendUnscaled writes a decimal's whole number.
func appendUnscaled(to []byte, v pq.Value) []byte {
	if v.Kind() == pq.Int32 || v.Kind() == pq.Int64 {
		return strconv.AppendInt(to, integer(v), 10)
	}
	return appendTwosComplement(to, v.ByteArray())
}

// wideConverter reads little-endian whole numbers.
func wideConverter(unsigned bool) converter {
	return func(to []byte, v pq.Value) ([]byte, float64) {
		b := slices.Clone(v.ByteArray())
		if unsigned {
			b = append(b, 0)
		}
		slices.Reverse(b)
		return withNumber(appendTwosComplement(to, b))
	}
}

func withNumber(text []byte) ([]byte, float64) {
	number, _ := strconv.ParseFloat(string(text), 64) // It is infinite if out of range.
	return text, number
}

// appendTwosComplement writes a big-endian whole number.
func appendTwosComplement(to, b []byte) []byte {
	whole := new(big.Int).SetBytes(b)
	if len(b) > 0 && int8(b[0]) < 0 {
		whole.Sub(whole, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
	}
	return whole.Append(to, 10)
}

func plainText(_ []byte, v pq.Value) ([]byte, float64) {
	return bytes.TrimSpace(v.ByteArray()), math.NaN()
}

// binaryText gives bytes that are no text in hexadecimal. Hive and Impala store text unmarked.
func binaryText(to []byte, v pq.Value) ([]byte, float64) {
	b := v.ByteArray()
	if utf8.Valid(b) && !bytes.ContainsFunc(b, unicode.IsControl) {
		return plainText(to, v)
	}
	return hex.AppendEncode(append(to, "0x"...), b), math.NaN()
}

func uuidText(to []byte, v pq.Value) ([]byte, float64) {
	b := v.ByteArray()
	return fmt.Appendf(to, "%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:]), math.NaN()
}
