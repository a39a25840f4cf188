package narx

import (
	"math"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// hashedRows is the length of the stretches by which training rows are recognised.
const hashedRows = 16

// fingerprints hashes the training data stretch by stretch.
func fingerprints(r Record) (prints []float64) {
	for stretch := range r.Stretches(r.Inputs) {
		s := r.Rows(stretch)
		for from := 0; from < s.Rows && s.Rows >= hashedRows; from += hashedRows {
			if hash, ok := fingerprint(s, min(from, s.Rows-hashedRows), r.Inputs); ok {
				prints = append(prints, hash)
			}
		}
	}
	return prints
}

// fingerprint hashes the rows from from on to a whole number that a float64 holds exactly. A stretch
// whose outputs hardly move has none, since any log at rest may repeat it. Among gaps, one value is a move.
func fingerprint(values linalg.Matrix, from, inputs int) (hash float64, ok bool) {
	var key sdk.Key
	changes, measured := 0, false
	for i := from; i < from+hashedRows; i++ {
		for j, v := range values.Row(i) {
			if math.IsNaN(v) {
				v = math.NaN() // whatever its bits were
			} else if j >= inputs {
				measured = true
			}
			key = key.With(int(math.Float64bits(v)))
			if j >= inputs && i > from && v != values.At(i-1, j) {
				changes++
			}
		}
	}
	return float64(key.With(0) >> 12), measured && changes >= 3
}

// trained marks the rows of a record that the model was trained on, whatever file they now come
// from. It can miss rows at rest, and up to 15 at each end of an overlap.
func (m *Model) trained(r Record) []bool {
	known := make(map[float64]bool, len(m.Fingerprints))
	for _, hash := range m.Fingerprints {
		known[hash] = true
	}
	trained := make([]bool, r.Values.Rows)
	for s := range r.Stretches(r.Inputs) {
		for from := s.From; from+hashedRows <= s.To; from++ {
			if hash, ok := fingerprint(r.Values, from, r.Inputs); ok && known[hash] {
				for i := range hashedRows {
					trained[from+i] = true
				}
			}
		}
	}
	return trained
}

// trainedRows counts the measured rows of a forecast that the model was trained on.
func (m *Model) trainedRows(s model.Scope) (count int) {
	r := s.Record
	if known(r.Values, r.Inputs) == 0 { // A plan has no measured row.
		return 0
	}
	trained := m.trained(r)
	for _, row := range s.Rows {
		if trained[row] {
			count += known(r.Values.RowRange(row, row+1), r.Inputs)
		}
	}
	return count
}
