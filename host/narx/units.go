package narx

import "github.com/gpx/gpx/sdk"

// units returns the factor that takes each value of a kernel's parameter vector to the units in which
// users give and read it. A period is a fact about the data, such as 24 hours, and so is in the data's
// units; all else is in scaled units. The layout is empty for the kernel of a curve, which reads no column.
func (m *Model) units(l sdk.Layout, e sdk.KernelExpr) []float64 {
	var units []float64
	for _, t := range e.Terms {
		for _, p := range t.Info.Parameters {
			for j := range p.Len(len(t.Columns)) {
				unit := 1.0
				if p.Role == sdk.RolePeriod && l.Dim() > 0 {
					unit = m.Columns[l.Regressors[t.Columns[j]].Column].Scale
				}
				units = append(units, unit)
			}
		}
	}
	return units
}

// scaleGiven converts to scaled units whatever the user changed in a kernel's parameter vector.
func (m *Model) scaleGiven(l sdk.Layout, e sdk.KernelExpr, hypers []sdk.Hyper) {
	declared := e.Hypers()
	for i, unit := range m.units(l, e) {
		if h := &hypers[i]; *h != declared[i] {
			h.Value, h.Min, h.Max = h.Value/unit, h.Min/unit, h.Max/unit
		}
	}
}

// Parameters returns the kernel parameters of one process of a member, term by term, in the units in which
// users give them.
func (m *Model) Parameters(member, process int) []sdk.Params {
	own := &m.Members[member]
	e, layout := own.Kernel.Expr(own.dim()), own.Layout
	if own.Wiring != nil {
		layout = sdk.Layout{}
	}
	values := m.units(layout, e)
	for i, v := range own.Processes[process].Posterior.Params {
		values[i] *= v
	}
	return e.Split(values)
}
