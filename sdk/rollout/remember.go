package rollout

import (
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/internal/recent"
	"github.com/gpx/gpx/sdk/kernel"
)

// identity is equal for the models of two calls that have the same kernel and posterior.
type identity struct {
	kernel    kernel.Identity
	posterior uint64
}

// Remember returns what build returns, or what it returned in a recent call with the same kernel,
// posterior and key. A controller repeats short simulations of one model, which thus cost only their steps.
//
// The key holds all else that the value depends on, such as options, in a type of the caller's own.
// build also returns the bytes that the value holds. Calls share the value, so it must not be changed,
// and must not refer to the model or to an evaluator.
func Remember[K comparable, V any](m *Model, key K, build func() (V, int64, error)) (V, error) {
	type modelKey struct {
		identity
		key K
	}
	whole := modelKey{m.identity, key}
	if value, ok := recent.Get[V](whole); ok {
		return value, nil
	}
	value, bytes, err := build()
	if err == nil {
		recent.Put(whole, value, bytes, m.memory)
	}
	return value, err
}

// RememberDraw is [Remember] for a value that also depends on the model's Key and the group's trajectories.
func RememberDraw[K comparable, V any](m *Model, g Group, key K, build func() (V, int64, error)) (V, error) {
	type drawKey struct {
		random       sdk.Key
		first, count int
		key          K
	}
	return Remember(m, drawKey{m.Key, g.First, g.Count, key}, build)
}
