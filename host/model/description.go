package model

import "encoding/json"

// Description is what a model says of itself, in terms that can be shown without knowing its family.
type Description struct {
	Headline string
	Facts    []Fact
	// Estimates is a table of what was learnt, with its header first.
	Estimates [][]string
	Notes     []string
	// Details are further tables, for a reader who asks for everything.
	Details []Table
	// Curves are learnt quantities that are best drawn.
	Curves []Curve
	// Summary is all this for programs, as a JSON object.
	Summary json.Marshaler
}

// Fact is a named value, such as the kernel.
type Fact struct{ Name, Value string }

// Table is rows of text under a title.
type Table struct {
	Title string
	Rows  [][]string
}

// Curve is a learnt function, or the scores of the candidates in a search.
type Curve struct {
	Title, XLabel, YLabel string
	X, Y                  []float64 // X counts from 0 if it is nil
	// Lower and Upper, if there are any, bound a band that Band names.
	Lower, Upper []float64
	Band         string
	// Search is set where the points are candidates, and not a line.
	Search *Search
}

// Search says which candidate won, and what it had to beat.
type Search struct {
	Chosen   int // an index into the curve, or −1
	Rival    string
	RivalsAt float64
}
