package doorbell

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// ownScheduler says that a thread may keep its processor while it naps, which is faster than handing
// it to Go's scheduler at each step. GOMAXPROCS must then stay above the number of such threads.
var ownScheduler atomic.Bool

var processors struct {
	sync.Mutex
	ends  int // that are open, each of which may have a napping thread
	added int // to GOMAXPROCS
}

// OwnScheduler lets the package raise GOMAXPROCS. Only the program that owns the process may call it.
func OwnScheduler() {
	ownScheduler.Store(true)
	countEnds(0)
}

// Processors returns GOMAXPROCS less what this package has added to it.
func Processors() int {
	processors.Lock()
	defer processors.Unlock()
	return max(runtime.GOMAXPROCS(0)-processors.added, 1)
}

func countEnds(change int) {
	const step = 8 // Each raise stops the world, so they are made seldom.
	processors.Lock()
	defer processors.Unlock()
	processors.ends += change
	for ownScheduler.Load() && processors.ends > processors.added {
		processors.added += step
		runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + step)
	}
}
