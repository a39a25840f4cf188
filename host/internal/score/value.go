package score

import (
	"encoding/json"
	"math"
	"strconv"
)

// Value is a number that may be undefined, like the SMSE of a constant record. Undefined is NaN in
// memory and null in JSON.
type Value float64

func valueOf(x float64) Value {
	if math.IsInf(x, 0) {
		return Value(math.NaN())
	}
	return Value(x)
}

// Defined reports whether v is a finite number.
func (v Value) Defined() bool {
	return !math.IsNaN(float64(v)) && !math.IsInf(float64(v), 0)
}

// String gives four significant digits, or "n/a".
func (v Value) String() string {
	if !v.Defined() {
		return "n/a"
	}
	return strconv.FormatFloat(float64(v), 'g', 4, 64)
}

// MarshalJSON writes null for an undefined value.
func (v Value) MarshalJSON() ([]byte, error) {
	if !v.Defined() {
		return []byte("null"), nil
	}
	return json.Marshal(float64(v))
}

// UnmarshalJSON reads null as undefined.
func (v *Value) UnmarshalJSON(data []byte) error {
	x := math.NaN() // Decoding null leaves it as it is.
	err := json.Unmarshal(data, &x)
	*v = Value(x)
	return err
}
