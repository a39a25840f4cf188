package present

import (
	"fmt"
	"math"

	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/host/internal/words"
)

const processIntro = "Process models of the linearisation, with 95% intervals"

// processTable has a header, and a row for each figure of each process model.
func (r Response) processTable() [][]string {
	rows := [][]string{{"pair", "form", "figure", "estimate", "95% interval"}}
	for o, output := range r.Outputs {
		for j, input := range r.Inputs {
			m := r.Pairs[o][j].Process
			if m == nil {
				continue
			}
			match := "matches within " + words.Percent(max(math.Ceil(1000*m.Mismatch), 1)/1000)
			labels := [][]string{{input.Name + " → " + output.Name, m.Form}, {"", match}}
			for _, f := range m.Figures() {
				rows = append(rows, append(labels[0], f.Name, f.Estimate.String(), fromTo(f.Interval)))
				labels = append(labels[1:], []string{"", ""})
			}
		}
	}
	return rows
}

func fromTo(i score.Interval) string { return fmt.Sprintf("%s to %s", i.Lower, i.Upper) }
