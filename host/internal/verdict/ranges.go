package verdict

import "github.com/gpx/gpx/host/model"

// Excursion is how one column of a forecast lies against its training range. For an output, that is the mean.
type Excursion struct {
	Column  int    // in the forecast
	Outside []bool // by position
	Rows    int    // that are outside
	// Farthest is the greatest step outside, as a share of the width of the range.
	Farthest float64
}

// Excursions checks each column that has a range, alone: a new combination of familiar values shows only
// where it breaks a tie.
func Excursions(f *model.Forecast) (all []Excursion) {
	for j, c := range f.Columns {
		if c.Unbounded {
			continue
		}
		e := Excursion{Column: j, Outside: make([]bool, len(f.Rows))}
		for t, row := range f.Rows {
			v := f.Record.Values.At(row, j)
			if j >= f.Record.Inputs {
				v = f.Outputs[j-f.Record.Inputs].Mean[t]
			}
			if step := max(c.Min-v, v-c.Max, c.Tie.Departure(f.Record.Values.Row(row))); step > 0 {
				e.Outside[t], e.Rows, e.Farthest = true, e.Rows+1, max(e.Farthest, step/(c.Max-c.Min))
			}
		}
		all = append(all, e)
	}
	return all
}

// BeyondRange is 1 at each position where some column is outside its training range, and 0 at the others.
// It is nil if no column has a range.
func BeyondRange(f *model.Forecast) (marks []float64) {
	for _, e := range Excursions(f) {
		if marks == nil {
			marks = make([]float64, len(f.Rows))
		}
		for t, outside := range e.Outside {
			if outside {
				marks[t] = 1
			}
		}
	}
	return marks
}
