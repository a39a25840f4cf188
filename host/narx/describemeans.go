package narx

import (
	"fmt"

	"github.com/gpx/gpx/host/internal/ordered"
	"github.com/gpx/gpx/host/internal/words"
	"github.com/gpx/gpx/host/model"
)

// fittedMean is a mean function as programs see it.
type fittedMean struct {
	Text       string                       `json:"text"`
	Parameters ordered.Map[fittedParameter] `json:"parameters"`
}

// fittedParameter has a 95% interval, which is one point for a parameter that is fixed.
type fittedParameter struct {
	Value         float64 `json:"value"`
	StandardError float64 `json:"standard_error"`
	Lower         float64 `json:"lower"`
	Upper         float64 `json:"upper"`
}

// fittedMean returns that of an output, or nil.
func (m *Member) fittedMean(output int) *fittedMean {
	mean := m.meanOf(output)
	if mean == nil {
		return nil
	}
	f := &fittedMean{Text: mean.Text}
	for _, p := range mean.Parameters {
		lower, upper := p.Interval()
		f.Parameters.Add(p.Name, fittedParameter{p.Value, p.StandardError, lower, upper})
	}
	return f
}

// meanFacts gives each of a member's mean functions, and then its parameters.
func (m *Model) meanFacts(member int) (facts []model.Fact) {
	for _, mean := range m.Members[member].Means {
		facts = append(facts, model.Fact{Name: "mean of " + m.outputColumn(mean.Output).Name, Value: mean.Text})
		for _, p := range mean.Parameters {
			lower, upper := p.Interval()
			doubt := fmt.Sprintf("95%% interval %s to %s", words.Number(lower), words.Number(upper))
			if p.Fixed {
				doubt = "fixed"
			} else if p.Value == p.Min || p.Value == p.Max {
				doubt += ", at its bound"
			}
			value := fmt.Sprintf("%s (%s)", words.Number(p.Value), doubt)
			facts = append(facts, model.Fact{Name: "parameter " + p.Name, Value: value})
		}
	}
	return facts
}
