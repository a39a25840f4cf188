// Package filltest makes values in which every field is set, for tests that a conversion loses none.
package filltest

import (
	"fmt"
	"math/rand/v2"
	"reflect"

	"github.com/gpx/gpx/sdk/linalg"
)

// Random returns a T whose numbers and strings are not zero, and whose slices are not empty. Booleans
// are random, so that a swap of two shows; try several values. It panics on a type that cannot be sent.
func Random[T any](random *rand.Rand) (value T) {
	fill(reflect.ValueOf(&value).Elem(), random)
	return value
}

func fill(v reflect.Value, random *rand.Rand) {
	switch {
	case v.Type() == reflect.TypeFor[linalg.Matrix]():
		m := linalg.New(1+random.IntN(3), 1+random.IntN(3))
		for i := range m.Data {
			m.Data[i] = random.NormFloat64()
		}
		v.Set(reflect.ValueOf(m))
	case v.CanInt():
		v.SetInt(int64(random.Uint64()) | 1)
	case v.CanUint():
		v.SetUint(random.Uint64() | 1)
	case v.CanFloat():
		v.SetFloat(random.NormFloat64())
	case v.Kind() == reflect.Bool:
		v.SetBool(random.IntN(2) == 1)
	case v.Kind() == reflect.String:
		v.SetString(fmt.Sprint("θ", random.Uint32()))
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), random)
	case v.Kind() == reflect.Slice:
		n := 1 + random.IntN(2)
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		for i := range n {
			fill(v.Index(i), random)
		}
	case v.Kind() == reflect.Array:
		for i := range v.Len() {
			fill(v.Index(i), random)
		}
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			fill(v.Field(i), random)
		}
	default:
		panic(fmt.Sprintf("cannot fill a %v", v.Type()))
	}
}
