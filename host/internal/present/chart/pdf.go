package chart

import (
	"errors"
	"image/color"
	"io"
	"sync"
	"time"

	"codeberg.org/go-pdf/fpdf"
	xfont "golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgpdf"
)

// fixPDFDates keeps the clock out of the file. gonum hides the document, so only fpdf's defaults reach it.
var fixPDFDates = sync.OnceFunc(func() {
	epoch := time.Unix(0, 0).UTC()
	fpdf.SetDefaultCreationDate(epoch)
	fpdf.SetDefaultModificationDate(epoch)
})

func writePDF(w io.Writer, s sheet) error {
	fixPDFDates()
	canvas := &pdfCanvas{Canvas: vgpdf.New(figureWidth, s.height)}
	s.draw(canvas)
	if canvas.err != nil {
		return canvas.err
	}
	_, err := canvas.WriteTo(w)
	return err
}

// pdfCanvas mends two faults of gonum's: it garbles any letter outside ASCII, as in °C or κ, and it
// darkens translucent colours.
type pdfCanvas struct {
	*vgpdf.Canvas
	err error
}

// SetColor hands over the channels as they are, where gonum would take them multiplied by the opacity.
func (c *pdfCanvas) SetColor(ink color.Color) {
	if plain, ok := ink.(color.NRGBA); ok {
		ink = color.RGBA(plain)
	}
	c.Canvas.SetColor(ink)
}

// FillString draws the outlines of the letters.
func (c *pdfCanvas) FillString(face font.Face, origin vg.Point, text string) {
	const em = 2048
	unit := face.Font.Size / em
	place := func(p fixed.Point26_6) vg.Point {
		return origin.Add(vg.Point{X: vg.Length(p.X) * unit, Y: -vg.Length(p.Y) * unit})
	}
	var buffer sfnt.Buffer
	var path vg.Path
	for _, letter := range text {
		glyph, indexErr := face.Face.GlyphIndex(&buffer, letter)
		advance, advanceErr := face.Face.GlyphAdvance(&buffer, glyph, em, xfont.HintingNone)
		segments, err := face.Face.LoadGlyph(&buffer, glyph, em, nil)
		c.err = errors.Join(c.err, indexErr, advanceErr, err)
		for _, s := range segments {
			switch p := place(s.Args[0]); s.Op {
			case sfnt.SegmentOpMoveTo:
				path.Move(p)
			case sfnt.SegmentOpLineTo:
				path.Line(p)
			case sfnt.SegmentOpQuadTo: // PDF has only cubic curves.
				from, to := path[len(path)-1].Pos, place(s.Args[1])
				path.CubeTo(from.Add(p.Scale(2)).Scale(1.0/3), to.Add(p.Scale(2)).Scale(1.0/3), to)
			case sfnt.SegmentOpCubeTo:
				path.CubeTo(p, place(s.Args[1]), place(s.Args[2]))
			}
		}
		origin.X += vg.Length(advance) * unit
	}
	if len(path) > 0 {
		c.Fill(path)
	}
}
