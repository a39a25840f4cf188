package narx

import (
	"errors"
	"slices"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk/plant"
)

// Equations implements [model.Exporter].
func (r *Runner) Equations() (model.Equations, error) {
	m := r.Model
	e := model.Equations{StartRows: startRows, Factors: slices.Repeat([]float64{1}, m.outputs())}
	if m.Calibration != nil && !m.Info().FeedsBack {
		e.Factors = m.Calibration.Factors
	}
	for _, c := range m.Columns {
		e.Offsets, e.Scales = append(e.Offsets, c.Offset), append(e.Scales, c.Scale)
	}
	for _, member := range r.Members {
		if len(member.Means) > 0 {
			return e, errors.New("it has a mean function, which gpx cannot write as code; fit it without --mean")
		}
		e.Members = append(e.Members, model.MemberEquations{
			Weight: member.Weight, Layout: member.Layout, Kernel: member.Expr, Posteriors: member.Posteriors(),
			Wiring: member.Wiring, Disturbances: member.carried(m.disturbances()),
		})
	}
	return e, nil
}

// carried returns the disturbances that a member's runs take over from the rows before them, given the model's.
func (m *Member) carried(disturbances []plant.Disturbance) []plant.Disturbance {
	switch {
	case m.Wiring != nil && !m.Wiring.Observes():
		return m.filters(disturbances)
	case m.Layout.FeedsBack() && slices.ContainsFunc(disturbances, plant.Disturbance.Wanders):
		return disturbances
	}
	return nil
}
