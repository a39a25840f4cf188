package narx

import "github.com/gpx/gpx/sdk"

// units returns the factor that takes each value of a kernel's parameter vector to the units in which
// users give and read it. A period is a fact about the data, such as 24 hours, and so is in the data's
// units; all else is in scaled units.
func (m *Model) units(e sdk.KernelExpr) []float64 {
	var units []float64
	for _, t := range e.Terms {
		for _, p := range t.Info.Parameters {
			for j := range p.Len(len(t.Columns)) {
				unit := 1.0
				if p.Role == sdk.RolePeriod {
					unit = m.Columns[m.Layout.Regressors[t.Columns[j]].Column].Scale
				}
				units = append(units, unit)
			}
		}
	}
	return units
}

// scaleGiven converts to scaled units whatever the user changed in a kernel's parameter vector.
func (m *Model) scaleGiven(e sdk.KernelExpr, hypers []sdk.Hyper) {
	declared := e.Hypers()
	for i, unit := range m.units(e) {
		if h := &hypers[i]; *h != declared[i] {
			h.Value, h.Min, h.Max = h.Value/unit, h.Min/unit, h.Max/unit
		}
	}
}

// Parameters returns an output's kernel parameters, term by term, in the units in which users give them.
func (m *Model) Parameters(output int) []sdk.Params {
	e := m.Kernel.Expr(m.Layout.Dim())
	values := m.units(e)
	for i, v := range m.Outputs[output].Posterior.Params {
		values[i] *= v
	}
	return e.Split(values)
}
