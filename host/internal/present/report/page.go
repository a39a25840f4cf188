// Package report writes results as one HTML page that needs no network and no script. Page is any such
// page; Simulation builds the one for a free run. All text is shown as text, whoever wrote it.
package report

import (
	_ "embed"
	"html/template"
	"io"
	"slices"

	"github.com/gpx/gpx/host/internal/present/chart"
	"github.com/gpx/gpx/host/internal/store/atomicfile"
	"github.com/gpx/gpx/host/model"
)

// Page is a report: the answer first, then the evidence.
type Page struct {
	Title string
	// Facts name the data and the model, under the title.
	Facts []Fact
	// Headline is the answer in one sentence, and Verdicts are the reasons for it.
	Headline model.Finding
	Verdicts []model.Finding
	Sections []Section
}

// Fact is a named value, such as the kernel.
type Fact struct {
	Name, Value string
}

// Section is a titled part of a page, listed in its contents.
type Section struct {
	Title  string
	Blocks []Block
}

// Block is a Heading, Prose, Code, Table or Figure.
type Block interface {
	// render executes the block's template.
	render(io.Writer) error
}

// Heading titles a part of a section.
type Heading string

// Prose is a paragraph.
type Prose string

// Code is text whose spaces and line breaks matter.
type Code string

// Table is rows of text under a header.
type Table struct {
	Header []string
	Rows   [][]string
	// TextColumns counts the leading columns that are set to the left; the rest are numbers. The first
	// column always is.
	TextColumns int
}

// Figure is a chart with the caption that says how to read it.
type Figure struct {
	Chart   chart.Figure
	Caption string
}

//go:embed page.html
var pageSource string

var templates = template.Must(template.New("page").Parse(pageSource))

// Write writes the page as HTML.
func Write(w io.Writer, p Page) error {
	if err := templates.ExecuteTemplate(w, "top", p); err != nil {
		return err
	}
	for i, section := range p.Sections {
		anchor := struct {
			Index int
			Title string
		}{i, section.Title}
		if err := templates.ExecuteTemplate(w, "section", anchor); err != nil {
			return err
		}
		for _, block := range section.Blocks {
			if err := block.render(w); err != nil {
				return err
			}
		}
	}
	return templates.ExecuteTemplate(w, "bottom", nil)
}

// Save writes the page to a file, whole or not at all.
func Save(path string, p Page) error {
	return atomicfile.Write(path, func(w io.Writer) error { return Write(w, p) })
}

func (h Heading) render(w io.Writer) error { return templates.ExecuteTemplate(w, "heading", h) }
func (p Prose) render(w io.Writer) error   { return templates.ExecuteTemplate(w, "prose", p) }
func (c Code) render(w io.Writer) error    { return templates.ExecuteTemplate(w, "code", c) }
func (t Table) render(w io.Writer) error   { return templates.ExecuteTemplate(w, "table", t) }

func (f Figure) render(w io.Writer) error {
	svg, err := chart.SVG(f.Chart)
	if err != nil {
		return err
	}
	return templates.ExecuteTemplate(w, "figure", struct {
		SVG     template.HTML // chart escapes all text in it
		Caption string
	}{template.HTML(svg), f.Caption})
}

// TableOf returns a table whose header is the first row. Rows that are shorter get empty cells.
func TableOf(rows [][]string, textColumns int) Table {
	t := Table{Header: rows[0], TextColumns: textColumns}
	for _, row := range rows[1:] {
		t.Rows = append(t.Rows, slices.Concat(row, make([]string, len(rows[0])-len(row))))
	}
	return t
}

// FigureOf returns a figure that stacks panels.
func FigureOf(caption string, panels ...chart.Panel) Figure {
	return Figure{Chart: chart.Figure{Panels: panels}, Caption: caption}
}
