// Package chart draws declared figures as PNG, SVG or PDF. A series of any length is reduced to what
// the page can show, with its extremes kept, and NaN leaves a gap. A figure always gives the same bytes.
package chart

import "time"

// Figure is a stack of panels.
type Figure struct {
	Title  string
	Panels []Panel
	// Columns sets panels side by side, row by row. The default is 1.
	Columns int
	// SharedX gives all panels one x range, and labels only the lowest x axes.
	SharedX bool
}

// Panel is one pair of axes. Marks with a label appear in a legend above it.
type Panel struct {
	Title string
	X, Y  Axis
	// Height is relative to a standard panel. By default it is 1, or fits the rows of Bars or ErrorBars.
	Height float64
	// Marks are drawn in order, so bands go before lines.
	Marks []Mark
}

// Axis is linear and fits the data unless it says otherwise.
type Axis struct {
	Label string
	// Log leaves out the values that are not positive.
	Log bool
	// Date reads values as Unix seconds, shown in Zone (UTC if nil).
	Date bool
	Zone *time.Location
	// Range, unless empty, fixes what is shown.
	Range Range
}

// Range is an interval of an axis.
type Range struct {
	Min, Max float64
}

// Mark is a Line, Points, Band, Stems, Limit, Shade, Bars or ErrorBars. Where a mark's X is nil, it
// counts from 0.
type Mark interface {
	// style returns the legend's text, which may be empty, and the colour asked for.
	style() (string, Color)
	// lengths lists the lengths of the slices that must agree.
	lengths() []int
	// extend widens the axes to hold the mark.
	extend(*extent)
	draw(frame)
	// sample is a mark in the unit square that stands for this one in a legend.
	sample() Mark
}

// Line joins its points in order.
type Line struct {
	Label string
	X, Y  []float64
	Color Color
	// Thin draws a faint hairline, as for one of many trajectories.
	Thin   bool
	Dashed bool
}

// Points draws a dot at each point.
type Points struct {
	Label string
	X, Y  []float64
	Color Color
}

// Band fills the area between two curves. Nested bands of one colour darken towards the middle.
type Band struct {
	Label           string
	X, Lower, Upper []float64
	Color           Color
}

// Stems draws a vertical line from 0 to each point.
type Stems struct {
	Label string
	X, Y  []float64
	Color Color
}

// Limit draws a dashed horizontal line across the panel. It is red by default.
type Limit struct {
	Label string
	Y     float64
	Color Color
}

// Shade tints ranges of x, however narrow, over the panel's height. It is grey by default.
type Shade struct {
	Label  string
	Ranges []Range
	Color  Color
}

// Bars draws one named row per value, from the top down. Values run along the x axis.
type Bars struct {
	Names  []string
	Values []float64
	Color  Color
}

// ErrorBars draws one named row per value, from the top down: a dot, and its interval where Lower and
// Upper are given. Values run along the x axis.
type ErrorBars struct {
	Label                string
	Names                []string
	Values, Lower, Upper []float64
	Color                Color
}
