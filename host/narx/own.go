package narx

import (
	"slices"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx/internal/heldout"
	"github.com/gpx/gpx/sdk/plant"
)

// ownCalibration returns the disturbances that came with a model's one member, or nil if none did.
func (m *Model) ownCalibration() *heldout.Calibration {
	own := m.Members[0].Disturbances
	if own == nil {
		return nil
	}
	c := &heldout.Calibration{Feedback: model.Latent, Trained: true, Factors: slices.Repeat([]float64{1}, len(own))}
	for o, d := range own {
		column := m.outputColumn(o)
		if widened := m.Members[0].widened; len(widened) > 0 {
			d = plant.Disturbance(widened[o])
		}
		c.Disturbances = append(c.Disturbances, d.Times(column.Scale))
		c.Trends = append(c.Trends, m.Members[0].drifts[o]*column.Scale/(column.Max-column.Min))
	}
	return c
}
