package sdk

import (
	"github.com/gpx/gpx/sdk/internal/doorbell"
	"github.com/gpx/gpx/sdk/linalg"
)

// ballast counts as live heap, so at least its size is allocated between two collections. Otherwise a
// plugin, which keeps little and makes matrices all the time, collects every few milliseconds and
// interrupts each waiting thread to do so. It is never touched, and so takes no memory itself.
var ballast []byte //nolint:unused // It works by being referenced.

// OwnProcess lets gpx change settings of the whole process for speed, which it never does otherwise.
// [Serve] and the gpx command call it, and so may the main function of a program that embeds gpx.
//
// A thread that waits for a kernel then keeps its processor, and GOMAXPROCS is raised to make up for it.
// The garbage collector runs less often on a small heap. It also calls [linalg.UseInGonum].
func OwnProcess() {
	ballast = make([]byte, 16<<20)
	linalg.UseInGonum()
	doorbell.OwnScheduler()
}

// DefaultWorkers returns how many workers a job has unless the user says: GOMAXPROCS without the raise
// of [OwnProcess]. Go takes that from the user's $GOMAXPROCS, or else from the CPUs and any CPU quota.
func DefaultWorkers() int { return doorbell.Processors() }
