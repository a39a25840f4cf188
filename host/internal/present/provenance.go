package present

import (
	"io"

	"github.com/gpx/gpx/host/plugins"
)

// Provenance is the part of a summary that says which components made a result. It is only in the JSON.
type Provenance struct {
	Components []plugins.Use `json:"provenance"`
}

// Print implements [Summary].
func (Provenance) Print(io.Writer) {}
