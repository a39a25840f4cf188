package chart

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
)

var dashes = []vg.Length{4, 2.5}

// lengthsOf leaves out an optional slice that is nil.
func lengthsOf(n int, optional ...[]float64) []int {
	lengths := []int{n}
	for _, values := range optional {
		if values != nil {
			lengths = append(lengths, len(values))
		}
	}
	return lengths
}

func (l Line) style() (string, Color) { return l.Label, l.Color }
func (l Line) lengths() []int         { return lengthsOf(len(l.Y), l.X) }
func (l Line) extend(e *extent)       { e.add(l.X, l.Y) }
func (l Line) sample() Mark           { return Line{Y: []float64{0.5, 0.5}, Thin: l.Thin, Dashed: l.Dashed} }

func (l Line) draw(f frame) {
	var lines [][]vg.Point
	count := 0
	for _, stretch := range f.reduce(l.X, l.Y, l.Y) {
		var line []vg.Point
		for _, i := range outline(stretch) {
			line = append(line, vg.Point{X: f.px(at(l.X, i)), Y: f.py(l.Y[i])})
		}
		if len(stretch) == 1 { // Between two gaps, this would otherwise have no length.
			line = append(line, line[len(line)-1].Add(vg.Point{X: 1}))
			line[0].X -= 0.5
		}
		lines, count = append(lines, line), count+len(line)
	}
	pen := f.pen(1.2)
	if count > 400 {
		pen.Width = 0.8
	}
	if l.Thin {
		pen.Color, pen.Width = f.color.ink(0.7), 0.5
	}
	if l.Dashed {
		pen.Dashes = dashes
	}
	f.stroke(pen, lines...)
}

func (b Band) style() (string, Color) { return b.Label, b.Color }
func (b Band) lengths() []int         { return append(lengthsOf(len(b.Lower), b.X), len(b.Upper)) }
func (b Band) sample() Mark           { return Band{Lower: []float64{0, 0}, Upper: []float64{1, 1}} }

func (b Band) extend(e *extent) {
	e.add(b.X, b.Lower)
	e.add(b.X, b.Upper)
}

func (b Band) draw(f frame) {
	for _, stretch := range f.reduce(b.X, b.Lower, b.Upper) {
		var top, bottom []vg.Point
		edge := func(x vg.Length, c column) {
			top = append(top, vg.Point{X: x, Y: f.py(b.Upper[c.highest])})
			bottom = append(bottom, vg.Point{X: x, Y: f.py(b.Lower[c.lowest])})
		}
		for _, c := range stretch {
			edge(f.px(at(b.X, c.first)), c)
		}
		if len(stretch) == 1 {
			edge(top[0].X+pixel, stretch[0])
		}
		slices.Reverse(bottom)
		f.FillPolygon(f.color.ink(0.22), f.ClipPolygonXY(append(top, bottom...)))
	}
}

func (p Points) style() (string, Color) { return p.Label, p.Color }
func (p Points) lengths() []int         { return lengthsOf(len(p.Y), p.X) }
func (p Points) extend(e *extent)       { e.add(p.X, p.Y) }
func (p Points) sample() Mark           { return Points{X: []float64{0.5}, Y: []float64{0.5}} }

// draw turns a crowd into the cells of a grid that it occupies, which bounds the size of the file.
func (p Points) draw(f frame) {
	const crowd, cell = 600, 2 * pixel
	rows := int(f.Size().Y/cell) + 2
	occupied := make([]bool, (int(f.Size().X/cell)+2)*rows)
	var dots []vg.Point
	for i, y := range p.Y {
		point := vg.Point{X: f.px(at(p.X, i)), Y: f.py(y)}
		if !f.Contains(point) {
			continue
		}
		occupied[int((point.X-f.Min.X)/cell)*rows+int((point.Y-f.Min.Y)/cell)] = true
		if len(dots) <= crowd {
			dots = append(dots, point)
		}
	}
	if len(dots) <= crowd {
		for _, point := range dots {
			f.dot(point, max(1.2, 2.4-vg.Length(len(dots))/200))
		}
		return
	}
	var lines [][]vg.Point
	runs(occupied, func(from, to int) { // The spare top row ends each run within its column.
		x, y := f.Min.X+(vg.Length(from/rows)+0.5)*cell, f.Min.Y+vg.Length(from%rows)*cell
		lines = append(lines, segment(x, y, x, y+vg.Length(to-from)*cell))
	})
	f.stroke(f.pen(cell), lines...)
}

func (s Stems) style() (string, Color) { return s.Label, s.Color }
func (s Stems) lengths() []int         { return lengthsOf(len(s.Y), s.X) }
func (s Stems) sample() Mark           { return Stems{X: []float64{0.5}, Y: []float64{1}} }

func (s Stems) extend(e *extent) {
	e.add(s.X, s.Y)
	e.y.add(0)
}

func (s Stems) draw(f frame) {
	var lines [][]vg.Point
	for _, c := range slices.Concat(f.reduce(s.X, s.Y, s.Y)...) {
		x := f.px(at(s.X, c.first))
		lines = append(lines, segment(x, f.py(min(0, s.Y[c.lowest])), x, f.py(max(0, s.Y[c.highest]))))
	}
	f.stroke(f.pen(max(pixel, min(2.5, f.Size().X/vg.Length(2*len(lines))))), lines...)
}

func (l Limit) style() (string, Color) { return l.Label, cmp.Or(l.Color, Red) }
func (l Limit) lengths() []int         { return nil }
func (l Limit) extend(e *extent)       { e.y.add(l.Y) }
func (l Limit) sample() Mark           { return Limit{Y: 0.5} }

func (l Limit) draw(f frame) {
	if f.y.drawable(l.Y) {
		pen := f.pen(0.9)
		pen.Dashes = dashes
		f.stroke(pen, segment(f.Min.X, f.py(l.Y), f.Max.X, f.py(l.Y)))
	}
}

func (s Shade) style() (string, Color) { return s.Label, cmp.Or(s.Color, Grey) }
func (s Shade) lengths() []int         { return nil }
func (s Shade) extend(*extent)         {}
func (s Shade) sample() Mark           { return Shade{Ranges: []Range{{0, 1}}} }

func (s Shade) draw(f frame) {
	covered := make([]bool, int(f.Size().X/pixel)+1)
	for _, r := range s.Ranges {
		if r.Min <= f.x.max && r.Max >= f.x.min {
			from, to := max(f.px(r.Min), f.Min.X)-f.Min.X, min(f.px(r.Max), f.Max.X)-f.Min.X
			for i := int(from / pixel); i <= int(to/pixel); i++ {
				covered[i] = true
			}
		}
	}
	runs(covered, func(from, to int) {
		left, right := f.Min.X+vg.Length(from)*pixel, f.Min.X+vg.Length(to)*pixel
		f.box(left, f.Min.Y, right, f.Max.Y, 0.18)
		f.box(left, f.Max.Y-2.5, max(right, left+2*pixel), f.Max.Y, 1) // A narrow tint alone is easy to miss.
	})
}

func (b Bars) style() (string, Color) { return "", b.Color }
func (b Bars) lengths() []int         { return []int{len(b.Names), len(b.Values)} }
func (b Bars) sample() Mark           { return Bars{} }

func (b Bars) extend(e *extent) {
	e.addRows(b.Names, b.Values, []float64{0})
}

func (b Bars) draw(f frame) {
	for i, v := range b.Values {
		if row := -float64(i); !math.IsNaN(v) {
			f.box(f.px(0), f.py(row-0.33), f.px(v), f.py(row+0.33), 0.85)
		}
	}
}

func (b ErrorBars) style() (string, Color) { return b.Label, b.Color }
func (b ErrorBars) extend(e *extent)       { e.addRows(b.Names, b.Values, b.Lower, b.Upper) }
func (b ErrorBars) sample() Mark           { return Points{}.sample() }

func (b ErrorBars) lengths() []int {
	if b.Lower == nil && b.Upper == nil {
		return []int{len(b.Names), len(b.Values)}
	}
	return []int{len(b.Names), len(b.Values), len(b.Lower), len(b.Upper)}
}

func (b ErrorBars) draw(f frame) {
	const tip = 3
	for i, v := range b.Values {
		y := f.py(-float64(i))
		if b.Lower != nil && b.Lower[i] <= b.Upper[i] {
			lo, hi := f.px(b.Lower[i]), f.px(b.Upper[i])
			f.stroke(f.pen(1.2), segment(lo, y, hi, y), segment(lo, y-tip, lo, y+tip), segment(hi, y-tip, hi, y+tip))
		}
		f.dot(vg.Point{X: f.px(v), Y: y}, 3)
	}
}

func (e *extent) addRows(names []string, values ...[]float64) {
	e.y.names, e.y.Log = names, false
	for _, v := range slices.Concat(values...) {
		e.x.add(v)
	}
}
