package source

import (
	"fmt"

	"github.com/dustin/go-humanize"
)

// A MemoryError says that unpacking would take more than Settings.Memory.
type MemoryError struct {
	What        string // such as "the variables"
	Need, Limit int64  // bytes
	Remedy      string // a way out besides more memory
}

func (e *MemoryError) Error() string {
	return fmt.Sprintf("unpacking %s takes %s, and the memory limit is %s; raise --memory, or %s",
		e.What, humanize.IBytes(uint64(e.Need)), humanize.IBytes(uint64(e.Limit)), e.Remedy)
}
