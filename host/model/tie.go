package model

import "math"

// Tie says that in training an input followed from earlier ones in the same row, as under feedforward, or as shares
// of a whole do. Its effect cannot then be told from theirs.
type Tie struct {
	// The input was Offset + Σ Weights·inputs, give or take Slack.
	Weights []float64 `json:"weights"`
	Offset  float64   `json:"offset"`
	Slack   float64   `json:"slack"`
}

// Departure returns how much further from the tie an input lies in a row than it ever did in training.
// It is 0 for a nil tie, and at a gap.
func (t *Tie) Departure(row []float64) float64 {
	if t == nil {
		return 0
	}
	off := row[len(t.Weights)] - t.Offset
	for j, weight := range t.Weights {
		off -= weight * row[j]
	}
	if beyond := math.Abs(off) - t.Slack; beyond > 0 {
		return beyond
	}
	return 0
}

// Entangled reports whether an input is tied to others, or another to it.
func Entangled(inputs []Column, input int) bool {
	for j, c := range inputs {
		if c.Tie != nil && (j == input || j > input && c.Tie.Weights[input] != 0) {
			return true
		}
	}
	return false
}
