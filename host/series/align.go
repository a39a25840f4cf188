package series

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/table"
)

const (
	// matchRows is how many equal values in a row place a file against the training series.
	matchRows = 12
	// matchChanges is how many of them must differ from the one before.
	matchChanges = 4
	// agreement is the share of overlapping values that must be equal; the rest may be revisions.
	agreement = 0.9
)

// locate returns the time of the data's first row, counted from the first training row. The trend
// and the phase depend on it, so it is never guessed: it comes from the time columns, from
// values that the two series share, or from firstRow, the number that row 0 of the data's file
// would have in the training file.
func (m *Model) locate(d model.Record, firstRow *int) (int, error) {
	y, sameFile := d.Column(d.Inputs), d.RowNumber(0)-m.FirstRow
	if firstRow != nil {
		if max(*firstRow, -*firstRow) > maxRow || len(m.Closed) > 0 && max(*firstRow, -*firstRow) > table.MaxRows {
			return 0, fmt.Errorf("first-row %d is out of range", *firstRow)
		}
		return *firstRow + sameFile, nil
	}
	if m.Clock != nil && d.Time != nil {
		start, err := m.point(d.Time.Clock())
		if err != nil {
			return 0, d.Errorf("its times do not continue those of the model: %w", err)
		}
		return start, nil
	}
	if m.agrees(y, sameFile) {
		return sameFile, nil
	}
	if starts := m.matches(y); len(starts) == 1 {
		return starts[0], nil
	}
	if pairs, equal := m.overlap(y, sameFile); pairs == equal && d.Excerpt {
		return sameFile, nil // --rows picked another part of the training file.
	}
	return 0, d.Errorf(
		"its values do not show where it lies against the training rows, on which trend and phase depend; "+
			"give --first-row %d if it follows them directly, --first-row %d if it starts as they do, "+
			"or give both files a time column",
		m.FirstRow+len(m.Series), m.FirstRow,
	)
}

// overlap counts the times at which both y and the training series have a value, and the same one.
func (m *Model) overlap(y []float64, start int) (pairs, equal int) {
	for t := max(start, 0); t < min(start+len(y), len(m.Series)); t++ {
		if a, b := m.Series[t], y[t-start]; a == b {
			pairs, equal = pairs+1, equal+1
		} else if !math.IsNaN(a - b) {
			pairs++
		}
	}
	return pairs, equal
}

// agrees reports whether y, placed at start, repeats the training series. A value that both merely
// hold from the row before is no evidence: runs of zeros agree wherever they are put.
func (m *Model) agrees(y []float64, start int) bool {
	var pairs, equal, held int
	before := math.NaN()
	for t := max(start, 0); t < min(start+len(y), len(m.Series)); t++ {
		switch a, b := m.Series[t], y[t-start]; {
		case math.IsNaN(a - b):
		case a != b:
			pairs, before = pairs+1, math.NaN()
		case a == before:
			held++
		default:
			pairs, equal, before = pairs+1, equal+1, a
		}
	}
	whole := start == 0 && len(y) >= len(m.Series) && equal > 1
	enough := pairs+held >= matchRows && equal >= matchChanges
	return (whole || enough) && float64(equal) >= agreement*float64(pairs)
}

// matches returns up to two starts at which y agrees with the training series. It looks for the
// head of each series in the other.
func (m *Model) matches(y []float64) []int {
	// A head of zeros is found almost everywhere, so tries are bounded by their cost.
	mostTries := max(100, 100_000_000/min(len(y), len(m.Series)))
	var starts []int
	tries := 0
	try := func(start int) {
		tries++
		if m.agrees(y, start) && !slices.Contains(starts, start) {
			starts = append(starts, start)
		}
	}
	for i, pair := range [][2][]float64{{y, m.Series}, {m.Series, y}} {
		head, body, sign := pair[0][:min(matchRows, len(pair[0]))], pair[1], 1-2*i
		for at := 0; at+len(head) <= len(body) && len(starts) < 2; at++ {
			same := func(a, b float64) bool { return cmp.Compare(a, b) == 0 }
			if slices.EqualFunc(head, body[at:at+len(head)], same) {
				if try(sign * at); tries > mostTries {
					return nil
				}
			}
		}
	}
	return starts
}
