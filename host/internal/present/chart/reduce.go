package chart

import (
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// pixel is the width to which series are reduced: one pixel of a web page.
const pixel vg.Length = 0.75

// frame is the data area of a panel, with the colour of the mark being drawn.
type frame struct {
	draw.Canvas
	*extent
	color Color
}

func (f frame) px(x float64) vg.Length { return f.x.position(x, f.Min.X, f.Max.X) }
func (f frame) py(y float64) vg.Length { return f.y.position(y, f.Min.Y, f.Max.Y) }

// column is consecutive points of a series that fall in one pixel column, as their indices.
type column struct {
	pixel                        int
	first, last, lowest, highest int
}

// reduce splits a series at its gaps, and each stretch into columns. A line passes its values as both
// lower and upper. A gap inside one column is too narrow to show. Of the points beyond the left and right
// edges, only those joined to the visible part stay.
func (f frame) reduce(xs, lower, upper []float64) [][]column {
	var stretches [][]column
	var current *column
	gap := true
	for i := range lower {
		x := at(xs, i)
		if !f.x.drawable(x) || math.IsNaN(lower[i]) || math.IsNaN(upper[i]) || f.y.Log && upper[i] <= 0 ||
			f.hidden(xs, i, len(lower)) {
			gap = true
			continue
		}
		if p := int(math.Floor(float64(f.px(x) / pixel))); current == nil || current.pixel != p {
			if gap {
				stretches = append(stretches, nil)
			}
			stretch := &stretches[len(stretches)-1]
			*stretch = append(*stretch, column{p, i, i, i, i})
			current = &(*stretch)[len(*stretch)-1]
		}
		gap, current.last = false, i
		if lower[i] < lower[current.lowest] {
			current.lowest = i
		}
		if upper[i] > upper[current.highest] {
			current.highest = i
		}
	}
	return stretches
}

func (f frame) hidden(xs []float64, i, n int) bool {
	before, x, after := at(xs, max(i-1, 0)), at(xs, i), at(xs, min(i+1, n-1))
	return x < f.x.min && before < f.x.min && after < f.x.min || x > f.x.max && before > f.x.max && after > f.x.max
}

// outline lists the points of a line that remain of a stretch: each column's extremes in their order,
// and its ends where the line leaves for a column that is not the next.
func outline(stretch []column) []int {
	var kept []int
	keep := func(i int) {
		if len(kept) == 0 || kept[len(kept)-1] != i {
			kept = append(kept, i)
		}
	}
	for k, c := range stretch {
		if k == 0 || stretch[k-1].pixel != c.pixel-1 {
			keep(c.first)
		}
		keep(min(c.lowest, c.highest))
		keep(max(c.lowest, c.highest))
		if k == len(stretch)-1 || stretch[k+1].pixel != c.pixel+1 {
			keep(c.last)
		}
	}
	return kept
}

// runs calls visit with each stretch of true values, end excluded.
func runs(flags []bool, visit func(from, to int)) {
	for i := 0; i < len(flags); i++ {
		if from := i; flags[i] {
			for i < len(flags) && flags[i] {
				i++
			}
			visit(from, i)
		}
	}
}

// stroke draws the visible parts of lines as one path.
func (f frame) stroke(style draw.LineStyle, lines ...[]vg.Point) {
	var path vg.Path
	for _, line := range f.ClipLinesXY(lines...) {
		for i, p := range line {
			if i == 0 {
				path.Move(p)
			} else {
				path.Line(p)
			}
		}
	}
	if len(path) > 0 {
		f.SetLineStyle(style)
		f.Stroke(path)
	}
}

func (f frame) pen(width vg.Length) draw.LineStyle {
	return draw.LineStyle{Color: f.color.ink(1), Width: width}
}

func (f frame) dot(p vg.Point, radius vg.Length) {
	f.DrawGlyph(draw.GlyphStyle{Color: f.color.ink(1), Radius: radius, Shape: draw.CircleGlyph{}}, p)
}

func (f frame) box(x0, y0, x1, y1 vg.Length, opacity float64) {
	corners := []vg.Point{{X: x0, Y: y0}, {X: x1, Y: y0}, {X: x1, Y: y1}, {X: x0, Y: y1}}
	f.FillPolygon(f.color.ink(opacity), f.ClipPolygonXY(corners))
}

func segment(x0, y0, x1, y1 vg.Length) []vg.Point {
	return []vg.Point{{X: x0, Y: y0}, {X: x1, Y: y1}}
}
