package present

import (
	"fmt"
	"io"

	"github.com/gpx/gpx/host/internal/ordered"
	"github.com/gpx/gpx/host/internal/words"
	"github.com/gpx/gpx/host/model"
)

// Listing is the summary of a forecast of rows that lie ahead, and so have no scores.
type Listing struct {
	Forecast *model.Forecast
	// Values shows the forecast itself, for a user who has named no file for it.
	Values bool
}

// MarshalJSON implements json.Marshaler.
func (l Listing) MarshalJSON() ([]byte, error) {
	f, first := l.Forecast, l.Forecast.Rows[0]
	summary := ordered.Object{
		ordered.Member("horizon", len(f.Rows)),
		ordered.Member("first_row", f.Record.RowNumber(first)),
	}
	if f.Record.Time != nil {
		summary = append(summary, ordered.Member("first_time", f.Record.Time.Label(first)))
	}
	if len(f.Findings) > 0 {
		summary = append(summary, ordered.Member("findings", f.Findings))
	}
	if l.Values {
		var outputs ordered.Map[Columns]
		for o, c := range f.OutputColumns() {
			outputs.Add(c.Name, withBands(f.Outputs[o]))
		}
		summary = append(summary, ordered.Member("outputs", outputs))
	}
	return summary.MarshalJSON()
}

// Print implements [Summary].
func (l Listing) Print(w io.Writer) {
	const mostRows = 48
	f := l.Forecast
	for o, c := range f.OutputColumns() {
		if fmt.Fprintf(w, "Forecast %s of %q\n", words.Count(len(f.Rows), "row"), c.Name); l.Values {
			Table(w, firstRows(f, o, mostRows)...)
		}
	}
	if l.Values && len(f.Rows) > mostRows {
		fmt.Fprintf(w, "These are the first %d; -o FILE writes them all.\n", mostRows)
	}
	for _, finding := range f.Findings {
		fmt.Fprintln(w, finding.Text)
	}
}

// firstRows returns the start of one output's forecast, under a header.
func firstRows(f *model.Forecast, output, most int) [][]string {
	out := f.Outputs[output]
	rows := [][]string{append(labelHeadings(f.Record.Labels), "mean")}
	for _, b := range shownBands(out) {
		rows[0] = append(rows[0], bandName(b))
	}
	for t, row := range f.Rows[:min(len(f.Rows), most)] {
		cells := append(appendLabels(nil, f.Record.Labels, row), fmt.Sprintf("%.6g", out.Mean[t]))
		for _, b := range shownBands(out) {
			cells = append(cells, fmt.Sprintf("%.6g to %.6g", b.Lower[t], b.Upper[t]))
		}
		rows = append(rows, cells)
	}
	return rows
}

// shownBands returns the bands that were asked for or, if none were, the 95% one.
func shownBands(o model.Output) []model.Band {
	if len(o.Bands) == 0 {
		return []model.Band{{Level: 0.95, Lower: o.Lower, Upper: o.Upper}}
	}
	return o.Bands
}

func bandName(b model.Band) string { return fmt.Sprintf("%.6g%% band", 100*b.Level) }
