package present

import (
	"fmt"
	"io"
	"math"

	"github.com/gpx/gpx/host/internal/control/response"
	"github.com/gpx/gpx/host/internal/score"
)

// Changes is how a refit's process models differ from those of the model that it went on from.
type Changes struct {
	Changes []response.Change `json:"changes,omitempty"`
}

// Print implements [Summary].
func (c Changes) Print(w io.Writer) {
	if len(c.Changes) == 0 {
		return
	}
	rows := [][]string{{"pair", "figure", "before", "now", ""}}
	for _, change := range c.Changes {
		verdict := map[bool]string{true: "moved", false: "within the intervals"}[change.Moved]
		cell := func(i score.Interval) string {
			if math.IsNaN(float64(i.Estimate)) {
				verdict = "another form"
				return "none"
			}
			return fmt.Sprintf("%s (%s)", i.Estimate, fromTo(i))
		}
		before, after := cell(change.Before), cell(change.After)
		rows = append(rows, []string{change.Input + " → " + change.Output, change.Figure, before, after, verdict})
	}
	fmt.Fprintln(w, "\nSince the earlier model, at the same operating point")
	Table(w, rows...)
}
