// Package recent keeps, within one budget for the whole process, values that are costly to make again.
//
// A control loop asks for the same few values over and over, and a search for many values once each. So
// values that have been asked for only once get a small part of the budget. The least recent go first.
package recent

import (
	"slices"
	"sync"
)

const (
	budget     = 256 << 20 // bytes
	onceBudget = 16 << 20
	jobShare   = 16 // The budget is at most this fraction of the memory that a job may use.
	mostKeys   = 1024
)

type entry struct {
	key   any
	value any // nil once dropped; the key stays, to tell that it has been asked for before
	bytes int64
	again bool
}

// typed keeps apart equal keys of values of different types.
type typed[V any, K comparable] struct{ key K }

var (
	mu      sync.Mutex
	entries []entry // the most recent last
)

// Get returns the value that was put under key, if it is still kept. Callers share it.
func Get[V any, K comparable](key K) (value V, ok bool) {
	mu.Lock()
	defer mu.Unlock()
	if e := touch(typed[V, K]{key}); e != nil {
		value, ok = e.value.(V)
	}
	return value, ok
}

// Put keeps a value of so many bytes, and reports whether it fits. memory is the limit of the job that made it, or 0.
func Put[V any, K comparable](key K, value V, bytes, memory int64) bool {
	mu.Lock()
	defer mu.Unlock()
	if e := touch(typed[V, K]{key}); e != nil {
		e.value, e.bytes = value, bytes
	} else {
		entries = append(entries, entry{key: typed[V, K]{key}, value: value, bytes: bytes})
		entries = slices.Delete(entries, 0, max(len(entries)-mostKeys, 0))
	}
	room, onceRoom := int64(budget), int64(onceBudget)
	if memory > 0 {
		room = min(room, memory/jobShare)
	}
	for i := len(entries) - 1; i >= 0; i-- {
		e := &entries[i]
		if e.bytes > room || !e.again && e.bytes > onceRoom {
			e.value, e.bytes = nil, 0
		}
		if room -= e.bytes; !e.again {
			onceRoom -= e.bytes
		}
	}
	return entries[len(entries)-1].value != nil
}

// touch makes a key's entry the most recent, and returns it. An unknown key gives nil.
func touch(key any) *entry {
	for i, e := range slices.Backward(entries) {
		if e.key == key {
			e.again = true
			entries = append(slices.Delete(entries, i, i+1), e)
			return &entries[len(entries)-1]
		}
	}
	return nil
}
