package report

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/gpx/gpx/host/internal/present/chart"
	"github.com/gpx/gpx/host/internal/score"
)

// excursion is where a column that the model reads left its training range. For an output, that column
// is the simulated mean.
type excursion struct {
	Column
	isInput     bool
	seen        chart.Range
	rows, first int
	stretches   []chart.Range
}

func (r *record) findExcursions() {
	for _, input := range r.Inputs {
		r.addExcursion(excursion{Column: input, isInput: true})
	}
	for _, o := range r.Outputs {
		o.Values = o.FreeRun.Mean
		r.addExcursion(excursion{Column: o.Column})
	}
	slices.SortStableFunc(r.ranges, func(a, b excursion) int { return cmp.Compare(b.Farthest, a.Farthest) })
}

func (r *record) addExcursion(e excursion) {
	if e.Outside == nil {
		return
	}
	e.seen = span(e.Values)
	e.first, e.stretches = slices.Index(e.Outside, true), Stretches(r.x, e.Outside)
	for _, outside := range e.Outside {
		if outside {
			e.rows++
		}
	}
	r.ranges, r.outside = append(r.ranges, e), append(r.outside, e.stretches...)
}

// Stretches returns the ranges of x over which consecutive points are marked.
func Stretches(x []float64, marked []bool) (stretches []chart.Range) {
	for i, on := range marked {
		if on && (i == 0 || !marked[i-1]) {
			stretches = append(stretches, chart.Range{Min: x[i]})
		}
		if on {
			stretches[len(stretches)-1].Max = x[i]
		}
	}
	return stretches
}

// OutsideShade tints the stretches that lie outside the training range.
func OutsideShade(stretches []chart.Range) chart.Shade {
	return chart.Shade{Label: "outside the training range", Ranges: stretches, Color: chart.Orange}
}

func (r *record) rangeSection() Section {
	const mostPanels = 6
	section := Section{Title: "Training range"}
	if len(r.ranges) == 0 {
		return section
	}
	table := Table{
		Header:      []string{"Column", "Role", "In training", "In this run", "Rows outside", "First outside at"},
		TextColumns: 2,
	}
	figure := chart.Figure{SharedX: true}
	for _, e := range r.ranges {
		role, first := "simulated mean", "never"
		if e.isInput {
			role = "input"
		}
		if e.rows > 0 {
			first = r.place(e.first)
		}
		row := []string{e.Name, role, fromTo(e.Training), fromTo(e.seen), integer(e.rows), first}
		table.Rows = append(table.Rows, row)
		if (e.isInput || e.rows > 0) && len(figure.Panels) < mostPanels {
			figure.Panels = append(figure.Panels, r.rangePanel(e))
		}
	}
	section.Blocks = []Block{
		Prose("Outside the range of its training data the model guesses. Each column is checked alone, " +
			"so a new combination of familiar values does not show here."),
		table,
	}
	if len(figure.Panels) > 0 {
		section.Blocks = append(section.Blocks, Figure{Chart: figure,
			Caption: "Dashed lines mark the training range. The columns that went farthest come first."})
	}
	return section
}

func (r *record) rangePanel(e excursion) chart.Panel {
	p := chart.Panel{X: r.xAxis, Y: chart.Axis{Label: e.Name}, Height: 0.6}
	if e.rows > 0 {
		p.Marks = append(p.Marks, OutsideShade(e.stretches))
	}
	color := chart.Blue
	if e.isInput {
		color = chart.Grey
	}
	low, high := chart.Limit{Y: e.Training.Min}, chart.Limit{Y: e.Training.Max}
	p.Marks = append(p.Marks, r.line("", e.Values, color), low, high)
	return p
}

func fromTo(r chart.Range) string {
	if !score.Value(r.Max - r.Min).Defined() {
		return "n/a"
	}
	return strconv.FormatFloat(r.Min, 'g', 6, 64) + " to " + strconv.FormatFloat(r.Max, 'g', 6, 64)
}
