package sdk

import (
	"math"
	"math/rand/v2"
)

// Key names a source of random numbers. Keys derived along different paths are independent, so a
// draw can depend on a seed and on indices alone, and not on which worker makes it or when.
type Key uint64

// With derives the key for one index.
func (k Key) With(index int) Key { return Key(k.mixed() + uint64(index)*0xd1b54a32d192ed03) }

// Rand returns the key's stream.
func (k Key) Rand() *rand.Rand { return rand.New(rand.NewPCG(k.mixed(), k.With(1).mixed())) }

// Normal returns the key's one standard normal draw.
func (k Key) Normal() float64 {
	u := (float64(k.mixed()>>12) + 0.5) / (1 << 52)
	return math.Sqrt2 * math.Erfinv(2*u-1)
}

// mixed is one round of SplitMix64.
func (k Key) mixed() uint64 {
	x := uint64(k) + 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
