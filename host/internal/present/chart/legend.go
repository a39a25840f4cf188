package chart

import (
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	legendIndent vg.Length = 50 // the most that a legend moves right to start above the data
	sampleWidth  vg.Length = 16
)

// legend is the title and the keys of a panel, set in lines above it, where they cover no data.
type legend struct {
	title string
	keys  []key
	lines int
}

type key struct {
	label  string
	sample Mark
	color  Color
	// layers counts the bands of this colour so far: the key must look as dark as the nested band does.
	layers int
	x      vg.Length
	line   int
}

func newLegend(c *cell, width vg.Length) legend {
	l := legend{title: fitText(c.Title, heading(10), width)}
	var x vg.Length
	if l.title != "" {
		x, l.lines = heading(10).Width(l.title)+2*gutter, 1
	}
	bands := map[Color]int{}
	for i, mark := range c.Marks {
		label, _ := mark.style()
		if label == "" {
			continue
		}
		k := key{
			label:  fitText(label, lettering(9), width-2*sampleWidth),
			sample: mark.sample(),
			color:  c.colors[i],
			layers: 1,
		}
		if _, ok := mark.(Band); ok {
			bands[k.color]++
			k.layers = bands[k.color]
		}
		size := sampleWidth + 4 + lettering(9).Width(k.label)
		if l.lines == 0 || x+size > width {
			x, l.lines = 0, l.lines+1
		}
		k.x, k.line = x, l.lines-1
		l.keys = append(l.keys, k)
		x += size + 1.2*gutter
	}
	return l
}

func (l legend) height() vg.Length {
	return vg.Length(l.lines) * rowHeight
}

func (l legend) draw(page draw.Canvas, topLeft vg.Point) {
	const drop, sampleHeight = 11, 8
	page.FillText(heading(10), topLeft.Sub(vg.Point{Y: drop}), l.title)
	unit := &extent{scale{max: 1}, scale{max: 1}}
	for _, k := range l.keys {
		corner := topLeft.Add(vg.Point{X: k.x, Y: -drop - vg.Length(k.line)*rowHeight})
		f := frame{Canvas: page, extent: unit, color: k.color}
		f.Rectangle = vg.Rectangle{Min: corner, Max: corner.Add(vg.Point{X: sampleWidth, Y: sampleHeight})}
		for range k.layers {
			k.sample.draw(f)
		}
		page.FillText(lettering(9), corner.Add(vg.Point{X: sampleWidth + 4}), k.label)
	}
}
