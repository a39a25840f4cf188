package chart

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/gpx/gpx/host/internal/store/atomicfile"
)

// Save writes the figure in the format that the extension of path names.
func Save(path string, f Figure) error {
	write, err := writerFor(path)
	if err != nil {
		return err
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		s, err := f.layOut()
		if err != nil {
			return err
		}
		return write(w, s)
	})
}

// CheckPath reports whether Save knows the extension of path, so that a long job does not fail at its end.
func CheckPath(path string) error {
	_, err := writerFor(path)
	return err
}

// SVG returns the figure as an svg element to put into a page. All its text is escaped.
func SVG(f Figure) (string, error) {
	s, err := f.layOut()
	if err != nil {
		return "", err
	}
	var document strings.Builder
	if err := writeSVG(&document, s); err != nil {
		return "", err
	}
	_, element, _ := strings.Cut(document.String(), "<svg")
	return "<svg" + element, nil
}

func writerFor(path string) (func(io.Writer, sheet) error, error) {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".png":
		return writePNG, nil
	case ".svg":
		return writeSVG, nil
	case ".pdf":
		return writePDF, nil
	}
	return nil, fmt.Errorf("cannot tell the format of the plot %s: end its name in .png, .svg or .pdf", path)
}

func writePNG(w io.Writer, s sheet) error {
	canvas := vgimg.NewWith(vgimg.UseWH(figureWidth, s.height), vgimg.UseDPI(144))
	s.draw(canvas)
	_, err := vgimg.PngCanvas{Canvas: canvas}.WriteTo(w)
	return err
}

// fallbackFonts names fonts of the same widths for machines that lack Liberation. A label cannot
// match, since its quotes are escaped.
var fallbackFonts = strings.NewReplacer(
	`"font-family:Liberation Sans;`, `"font-family:Liberation Sans,Arial,Helvetica,sans-serif;`)

func writeSVG(w io.Writer, s sheet) error {
	canvas := vgsvg.New(figureWidth, s.height)
	s.draw(canvas)
	var document strings.Builder
	if _, err := canvas.WriteTo(&document); err != nil {
		return err
	}
	_, err := fallbackFonts.WriteString(w, document.String())
	return err
}
