// Package standings shows the table of a benchmark: as terminal text, CSV, LaTeX, a plot and a page.
package standings

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/gpx/gpx/host/internal/benchmark"
	"github.com/gpx/gpx/host/internal/present"
	"github.com/gpx/gpx/host/internal/words"
)

// Result is the summary of a benchmark.
type Result struct {
	benchmark.Table
	Programs []string `json:"programs"` // NAME=SHA256
}

const legend = "Figures are medians over the seeds, with their range. Ratios are geometric means, with a paired 95% " +
	"interval. Lower errors, scores, ratios and ranks are better."

func (r Result) headline() string {
	sets, methods := 0, map[string]bool{}
	for _, g := range r.Groups {
		sets += len(g.Sets)
		for _, s := range g.Standings {
			if s.Role == benchmark.OfMethod {
				methods[s.Method] = true
			}
		}
	}
	return fmt.Sprintf("%s: %s on %s", r.Suite, words.Count(len(methods), "method"), words.Count(sets, "data set"))
}

// Print implements [present.Summary].
func (r Result) Print(w io.Writer) {
	fmt.Fprintf(w, "%s\n%s\n", r.headline(), strings.Replace(legend, " Lower", "\nLower", 1))
	for _, g := range r.Groups {
		for _, s := range sheetsOf(g) {
			fmt.Fprintf(w, "\n%s: %s\n", g.Name, s.title)
			for _, row := range s.rows {
				for j := range row {
					row[j] = cmp.Or(row[j], "-") // A short row would break the columns.
				}
			}
			present.Table(w, s.rows...)
		}
	}
	if len(r.Cautions)+len(r.Failed) > 0 {
		fmt.Fprintln(w)
	}
	for _, caution := range r.Cautions {
		fmt.Fprintln(w, caution)
	}
	for _, f := range r.Failed {
		fmt.Fprintln(w, f)
	}
}
