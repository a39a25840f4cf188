package chart

import (
	"cmp"
	"errors"
	"fmt"
	"image/color"
	"reflect"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	figureWidth vg.Length = 720
	panelHeight vg.Length = 200
	rowHeight   vg.Length = 16 // of a line of a legend, or of a category
	gutter      vg.Length = 10
)

// sheet is a figure with its sizes worked out.
type sheet struct {
	title  string
	rows   [][]*cell
	height vg.Length
}

// cell is a panel with its axes, colours and legend settled.
type cell struct {
	Panel
	extent
	colors []Color // one a mark
	legend legend
	axes   *plot.Plot
	// body is the height of the axes with their labels.
	body vg.Length
}

func (f Figure) layOut() (sheet, error) {
	if len(f.Panels) == 0 {
		return sheet{}, errors.New("the figure has no panel")
	}
	cells := make([]*cell, len(f.Panels))
	for i, panel := range f.Panels {
		var err error
		if cells[i], err = newCell(panel); err != nil {
			return sheet{}, fmt.Errorf("panel %d of the figure: %w", i+1, err)
		}
	}
	columns := max(f.Columns, 1)
	if f.SharedX {
		shareX(cells)
	}
	for i, c := range cells {
		c.prepare(columnWidth(columns), f.SharedX && i+columns < len(cells))
	}
	s := sheet{title: f.Title, rows: slices.Collect(slices.Chunk(cells, columns)), height: gutter}
	if s.title != "" {
		s.height += rowHeight + gutter
	}
	for _, row := range s.rows {
		header, body := heights(row)
		s.height += header + body + gutter
	}
	return s, nil
}

func columnWidth(columns int) vg.Length {
	return (figureWidth-gutter)/vg.Length(columns) - gutter
}

func newCell(p Panel) (*cell, error) {
	c := &cell{Panel: p, extent: extent{newScale(p.X), newScale(p.Y)}}
	seen := map[reflect.Type]int{}
	for _, mark := range p.Marks {
		label, color := mark.style()
		if lengths := mark.lengths(); len(slices.Compact(slices.Clone(lengths))) > 1 {
			return nil, fmt.Errorf("%T %q has slices of unequal lengths %v", mark, label, lengths)
		}
		if kind := reflect.TypeOf(mark); color == Auto {
			color = Series(seen[kind])
			seen[kind]++
		}
		c.colors = append(c.colors, color)
		mark.extend(&c.extent)
	}
	return c, nil
}

func shareX(cells []*cell) {
	lo, hi := cells[0].x.min, cells[0].x.max
	for _, c := range cells {
		lo, hi = min(lo, c.x.min), max(hi, c.x.max)
	}
	for _, c := range cells {
		c.x.min, c.x.max = lo, hi
	}
}

func (c *cell) prepare(width vg.Length, bareX bool) {
	c.body = vg.Length(cmp.Or(c.Height, 1)) * panelHeight
	if len(c.y.names) > 0 && c.Height == 0 {
		c.body = vg.Length(len(c.y.names))*rowHeight + 40
	}
	c.x.settle(0.015)
	c.y.settle(0.05)
	c.axes = plot.New()
	c.axes.BackgroundColor = nil
	c.x.apply(&c.axes.X, max(5, float64(width/65)))
	c.y.apply(&c.axes.Y, max(4.5, float64(c.body/28)))
	c.axes.Y.Label.Text = fitText(c.Y.Label, lettering(10), c.body-2*gutter)
	if !bareX {
		c.axes.X.Label.Text = fitText(c.X.Label, lettering(10), width*2/3)
	}
	c.axes.Add(c)
	c.legend = newLegend(c, width-legendIndent)
}

// heights returns the room that a row needs for titles and legends, and for axes.
func heights(row []*cell) (header, body vg.Length) {
	for _, c := range row {
		header, body = max(header, c.legend.height()), max(body, c.body)
	}
	return header, body
}

func (s sheet) draw(canvas vg.CanvasSizer) {
	page := draw.New(canvas)
	page.SetColor(color.White)
	page.Fill(page.Path())
	top := page.Max.Y - gutter
	if s.title != "" {
		title := fitText(s.title, heading(13), figureWidth-2*gutter)
		page.FillText(heading(13), vg.Point{X: gutter, Y: top - 12}, title)
		top -= rowHeight + gutter
	}
	width := columnWidth(len(s.rows[0]))
	for _, row := range s.rows {
		header, body := heights(row)
		for j, c := range row {
			x := gutter + vg.Length(j)*(width+gutter)
			area := page
			area.Rectangle = vg.Rectangle{
				Min: vg.Point{X: x, Y: top - header - body},
				Max: vg.Point{X: x + width, Y: top - header},
			}
			area = s.aligned(area, c, j)
			c.axes.Draw(area)
			c.legend.draw(page, vg.Point{X: min(c.axes.DataCanvas(area).Min.X, x+legendIndent), Y: top})
		}
		top -= header + body + gutter
	}
}

// aligned crops the area of a cell so that the data areas of column j share their left and right edges.
func (s sheet) aligned(area draw.Canvas, c *cell, j int) draw.Canvas {
	own := c.axes.DataCanvas(area)
	left, right := own.Min.X, own.Max.X
	for _, row := range s.rows {
		if j < len(row) && len(row[j].y.names) == 0 {
			data := row[j].axes.DataCanvas(area)
			left, right = max(left, data.Min.X), min(right, data.Max.X)
		}
	}
	return draw.Crop(area, left-own.Min.X, right-own.Max.X, 0, 0)
}

// Plot draws the grid and the marks when gonum has drawn the axes.
func (c *cell) Plot(area draw.Canvas, axes *plot.Plot) {
	f := frame{Canvas: area, extent: &c.extent}
	var grid [][]vg.Point
	for _, tick := range axes.X.Tick.Marker.Ticks(c.x.min, c.x.max) {
		grid = append(grid, segment(f.px(tick.Value), f.Min.Y, f.px(tick.Value), f.Max.Y))
	}
	for _, tick := range axes.Y.Tick.Marker.Ticks(c.y.min, c.y.max) {
		grid = append(grid, segment(f.Min.X, f.py(tick.Value), f.Max.X, f.py(tick.Value)))
	}
	f.stroke(draw.LineStyle{Color: Grey.ink(0.2), Width: 0.5}, grid...)
	for i, mark := range c.Marks {
		f.color = c.colors[i]
		mark.draw(f)
	}
}
