package sdk

import (
	"github.com/gpx/gpx/sdk/internal/doorbell"
	"github.com/gpx/gpx/sdk/linalg"
)

// OwnProcess lets gpx change settings of the whole process for speed, which it never does otherwise.
// [Serve] and the gpx command call it, and so may the main function of a program that embeds gpx.
//
// A thread that waits for a kernel then keeps its processor, and GOMAXPROCS is raised to make up for it.
// It also calls [linalg.UseInGonum].
func OwnProcess() {
	linalg.UseInGonum()
	doorbell.OwnScheduler()
}

// DefaultWorkers returns how many workers a job has unless the user says: GOMAXPROCS without the raise
// of [OwnProcess]. Go takes that from the user's $GOMAXPROCS, or else from the CPUs and any CPU quota.
func DefaultWorkers() int { return doorbell.Processors() }
