package benchmark

import (
	"fmt"
	"runtime"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// family is a job object with this process and those that it starts later. Windows sums the time of nothing else.
var family = sync.OnceValues(func() (windows.Handle, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0, err
	}
	return job, windows.AssignProcessToJobObject(job, windows.CurrentProcess())
})

// accounting is JOBOBJECT_BASIC_ACCOUNTING_INFORMATION.
type accounting struct {
	user, kernel int64 // in 100 ns
	_            [2]int64
	_            [4]uint32
}

func cpuTime() (time.Duration, error) {
	var used accounting
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(&used) // It is passed as a number.
	job, err := family()
	if err == nil {
		err = windows.QueryInformationJobObject(job, windows.JobObjectBasicAccountingInformation,
			uintptr(unsafe.Pointer(&used)), uint32(unsafe.Sizeof(used)), nil)
	}
	if err != nil {
		return 0, fmt.Errorf("cannot read the CPU time: %w", err)
	}
	return 100 * time.Duration(used.user+used.kernel), nil
}
