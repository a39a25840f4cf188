package present

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gpx/gpx/host/internal/ordered"
	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/host/internal/verdict"
	"github.com/gpx/gpx/host/model"
)

// Columns are named values, one for each position of a forecast.
type Columns = ordered.Map[ordered.Numbers]

// OutputColumns lists what every result holds of one output: the CSV as NAME_mean and so on, and the
// JSON of gpx serve and of a forecast under these names. A new result column goes here, and is left
// out where it has no values.
func OutputColumns(o model.Output) Columns {
	all := Columns{
		{Name: "mean", Value: o.Mean},
		{Name: "sd", Value: o.SD},
		{Name: "lower", Value: o.Lower},
		{Name: "upper", Value: o.Upper},
		{Name: "latent_sd", Value: o.LatentSD},
		{Name: "median", Value: o.Median},
		{Name: "residual", Value: o.Residual},
		{Name: "alarm", Value: o.Alarm},
	}
	return slices.DeleteFunc(all, func(c ordered.Entry[ordered.Numbers]) bool { return c.Value == nil })
}

// withBands returns an output's columns, and a pair for each level that was asked for.
func withBands(o model.Output) Columns {
	columns := OutputColumns(o)
	for _, b := range o.Bands {
		columns.Add(fmt.Sprintf("lower_%.6g", 100*b.Level), b.Lower)
		columns.Add(fmt.Sprintf("upper_%.6g", 100*b.Level), b.Upper)
	}
	return columns
}

// resultColumns returns the columns of the result CSV, but for those that label its rows.
func resultColumns(f *model.Forecast) (columns Columns) {
	for o, output := range f.OutputColumns() {
		for _, c := range withBands(f.Outputs[o]) {
			columns.Add(output.Name+"_"+c.Name, c.Value)
		}
	}
	for _, c := range f.Limits {
		lower, share, upper := Probabilities(f, c)
		name := "P(" + c.Text(f.OutputColumns()) + ")"
		columns.Add(name, share)
		columns.Add(name+"_lower", lower)
		columns.Add(name+"_upper", upper)
	}
	if marks := verdict.BeyondRange(f); marks != nil {
		columns.Add("beyond_range", marks)
	}
	return columns
}

// Probabilities returns the share of the trajectories beyond a limit at each position, within its 95%
// Monte Carlo interval.
func Probabilities(f *model.Forecast, c model.Crossing) (lower, share, upper []float64) {
	for _, count := range c.PerStep {
		p := score.Wilson(count, f.Samples, 0.95)
		lower = append(lower, float64(p.Lower))
		share = append(share, float64(p.Estimate))
		upper = append(upper, float64(p.Upper))
	}
	return lower, share, upper
}

// labelHeadings names the cells that start each row of a result: its number, its time and its
// experiment, as far as the record has them.
func labelHeadings(l model.Labels) []string {
	headings := []string{"row"}
	if l.Time != nil {
		name := l.Time.Name
		if strings.EqualFold(name, "row") || strings.EqualFold(name, "experiment") {
			name += "_time"
		}
		headings = append(headings, name)
	}
	if len(l.Named) > 1 {
		headings = append(headings, "experiment")
	}
	return headings
}

// appendLabels appends those cells for one row of the record.
func appendLabels(cells []string, l model.Labels, row int) []string {
	number := ""
	if !l.Skipped(row) {
		number = strconv.Itoa(l.RowNumber(row))
	}
	if cells = append(cells, number); l.Time != nil {
		cells = append(cells, l.Time.Label(row))
	}
	if len(l.Named) > 1 {
		cells = append(cells, l.Experiment(row))
	}
	return cells
}
