package series

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/host/internal/ordered"
	"github.com/gpx/gpx/host/internal/words"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk"
)

// longestList is the most values of an array that are listed, and not drawn.
const longestList = 3

// Shown lists the quantities that the model means for users.
func (m *Model) Shown() sdk.State {
	return slices.DeleteFunc(slices.Clone(m.Fit.State), func(q sdk.Quantity) bool { return q.Help == "" })
}

// Describe implements [model.Model].
func (m *Model) Describe() model.Description {
	kernel, gaps := General, floats.Count(math.IsNaN, m.Series)
	if m.Kernel != nil {
		kernel = m.Kernel.Text
	} else {
		kernel = cmp.Or(m.Fit.State.Word("kernel"), kernel) // The model may have one of its own.
	}
	facts := []model.Fact{{Name: "period", Value: m.Info().PeriodWords()}, {Name: "kernel", Value: kernel}}
	if period := m.Info().Cycle; period > 0 && m.uneven() {
		facts[0].Value = strings.TrimSpace(fmt.Sprintf("%.7g %s", period, m.Clock.Unit().Name))
	}
	if regressors := m.regressorNames(); len(regressors) > 0 {
		facts = append(facts, model.Fact{Name: "regressors", Value: strings.Join(regressors, ", ")})
	}
	if m.Calendar != nil {
		facts = append(facts, model.Fact{Name: "holidays", Value: m.holidayWords()})
	}
	if len(m.Fit.Terms) > 0 {
		facts = append(facts, model.Fact{Name: "terms", Value: model.TermWords(m.terms())})
	}
	if len(m.Closed) > 0 {
		facts = append(facts, model.Fact{
			Name:  "closed",
			Value: "at the times of the week that the data has seldom or never, which are not rows",
		})
	}
	facts = append(facts, model.Fact{Name: "RMSE", Value: m.RMSE.String() + " one step ahead, on the rows trained on"})
	return model.Description{
		Headline: fmt.Sprintf("Series model %s of %q, fitted on %s with %s",
			m.Component.Name, m.Column, words.Count(len(m.Series), "row"), words.Count(gaps, "gap")),
		Facts:     facts,
		Estimates: m.estimates(),
		Notes:     m.Fit.Notes,
		Curves:    m.curves(),
		Summary:   m.summary(kernel, gaps),
	}
}

func (m *Model) terms() []model.Term { return model.TermsOf(m.Fit.Terms, m.Training().Labels) }

// estimates returns a table with a header. A long array shows its first value.
func (m *Model) estimates() [][]string {
	rows := [][]string{{"quantity", "meaning", "value"}}
	if m.Replicates > 0 {
		rows[0] = append(rows[0], "standard error", "95% interval")
	}
	for _, q := range m.Shown() {
		row := []string{q.Name, q.Help, q.Text}
		if len(q.Values) > 0 {
			row[2] = words.Figure(q.Values[0])
			u, ok := m.uncertainty(q.Name)
			if q.Array && len(q.Values) <= longestList && !ok {
				row[2] = words.Numbers(q.Values)
			} else if q.Array {
				row[0] += "[0]"
			}
			if ok && u.Lower[0] == u.Upper[0] {
				row = append(row, "n/a", "fixed, at a bound, or not determined")
			} else if ok {
				interval := words.Figure(u.Lower[0]) + " to " + words.Figure(u.Upper[0])
				row = append(row, words.Figure(u.StandardError[0]), interval)
			}
		}
		rows = append(rows, row)
	}
	return rows
}

// curves returns each array that the model shows, with the bootstrap's band, and then the period search.
func (m *Model) curves() (curves []model.Curve) {
	for _, q := range m.Shown() {
		if len(q.Values) <= longestList {
			continue
		}
		curve := model.Curve{Title: q.Name + ": " + q.Help, YLabel: q.Name, Y: q.Values}
		if u, ok := m.uncertainty(q.Name); ok {
			curve.Lower, curve.Upper = u.Lower, u.Upper
			curve.Band = fmt.Sprintf("95%% band of %d bootstrap replicates", m.Replicates)
		}
		curves = append(curves, curve)
	}
	c := m.Fit.Criterion
	if len(c.Periods) == 0 {
		return curves
	}
	search := model.Curve{Title: "Period search: lower is better", XLabel: "period", YLabel: c.Name, Y: c.Values}
	search.Search = &model.Search{
		Chosen:   slices.Index(c.Periods, m.Fit.Period),
		Rival:    "no period",
		RivalsAt: c.NoPeriod,
	}
	for _, p := range c.Periods {
		search.X = append(search.X, float64(p))
	}
	return append(curves, search)
}

// summary has the model's own quantities among the host's keys, none of which they can displace.
func (m *Model) summary(kernel string, gaps int) ordered.Object {
	var period *float64
	if cycle := m.Info().Cycle; cycle > 0 {
		period = &cycle
	}
	head := ordered.Object{
		ordered.Member("series", m.Component.Name),
		ordered.Member("column", m.Column),
		ordered.Member("rows", len(m.Series)),
		ordered.Member("gaps", gaps),
		ordered.Member("kernel", kernel),
		ordered.Member("period", period),
		ordered.Member("rmse", m.RMSE),
	}
	notes := append([]string{}, m.Fit.Notes...)
	tail := append(m.intervals(), ordered.Member("terms", m.terms()), ordered.Member("notes", notes))
	if len(m.Fit.Criterion.Periods) > 0 {
		tail = append(tail, ordered.Member("criterion", m.Fit.Criterion))
	}
	own := slices.Concat(head, tail)
	for _, q := range m.Shown() {
		if _, taken := own.Get(q.Name); !taken {
			head = append(head, shaped(q, q.Values))
		}
	}
	return append(head, tail...)
}

func (m *Model) intervals() ordered.Object {
	var intervals, standardErrors ordered.Object
	for _, q := range m.Shown() {
		if u, ok := m.uncertainty(q.Name); ok {
			ends := make([][2]float64, len(u.Lower))
			for i := range ends {
				ends[i] = [2]float64{u.Lower[i], u.Upper[i]}
			}
			intervals = append(intervals, shaped(q, ends))
			standardErrors = append(standardErrors, shaped(q, u.StandardError))
		}
	}
	if len(intervals) == 0 {
		return nil
	}
	return ordered.Object{
		ordered.Member("replicates", m.Replicates),
		ordered.Member("intervals", intervals),
		ordered.Member("standard_errors", standardErrors),
	}
}

// shaped returns the values under the quantity's name: all for an array, else the only one.
func shaped[T any](q sdk.Quantity, values []T) ordered.Entry[json.Marshaler] {
	switch {
	case q.Array:
		return ordered.Member(q.Name, append([]T{}, values...))
	case len(values) == 0:
		return ordered.Member(q.Name, q.Text)
	}
	return ordered.Member(q.Name, values[0])
}
