package series

import (
	"fmt"
	"math"

	"github.com/gpx/gpx/host/model"
)

// checkAbsent asks whether the steps without a row are zeros, as the days on which nothing was sold are. The values
// cannot tell. It matters where many are absent, here and there, and no value is 0. Small counts are then refused,
// and other amounts get a caution. The record has no closed times.
func checkAbsent(r model.Record) ([]model.Finding, error) {
	const many, fewestSpells, smallCount = 0.1, 3, 10
	var absent, spells int
	least, whole := math.Inf(1), true
	for i := range r.Values.Rows {
		if r.Skipped(i) {
			if absent++; i == 0 || !r.Skipped(i-1) {
				spells++
			}
		} else if v := r.Values.At(i, r.Inputs); !math.IsNaN(v) {
			least, whole = min(least, v), whole && v == math.Trunc(v)
		}
	}
	if r.GapsStated || least <= 0 || spells < fewestSpells || float64(absent) < many*float64(r.Values.Rows) {
		return nil, nil
	}
	found := fmt.Sprintf("%d of %d steps have no row, and none of the others is 0", absent, r.Values.Rows)
	if whole && least <= smallCount {
		return nil, r.Errorf("%s; give --absent zero if those steps are zeros, or --absent gap if they are unknown",
			found)
	}
	text := found + "; they are taken as unknown, so give --absent zero if they are zeros"
	return []model.Finding{{Level: model.Caution, Text: text}}, nil
}
