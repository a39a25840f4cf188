package seriesjob

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/present/report"
	"github.com/gpx/gpx/host/internal/store/modelfile"
	"github.com/gpx/gpx/host/series"
	"github.com/gpx/gpx/sdk"
)

// object is a JSON object whose keys are known only at run time, since a model names its own quantities.
type object = job.Named[json.Marshaler]

type encoded[T any] struct{ value T }

func (e encoded[T]) MarshalJSON() ([]byte, error) { return json.Marshal(e.value) }

func member[T any](name string, value T) job.Entry[json.Marshaler] {
	return job.Entry[json.Marshaler]{Name: name, Value: encoded[T]{value}}
}

// shaped returns the values under the quantity's name: all for an array, else the only one.
func shaped[T any](q sdk.Quantity, values []T) job.Entry[json.Marshaler] {
	switch {
	case q.Array:
		return member(q.Name, append([]T{}, values...))
	case len(values) == 0:
		return member(q.Name, q.Text)
	}
	return member(q.Name, values[0])
}

// Description is what fit and inspect say of a model.
type Description struct{ Model *series.Model }

// shown lists the quantities that are meant for users.
func (d Description) shown() sdk.State {
	return slices.DeleteFunc(slices.Clone(d.Model.Fit.State), func(q sdk.Quantity) bool { return q.Help == "" })
}

func (d Description) kernel() string {
	if d.Model.Kernel == nil {
		return series.General
	}
	return d.Model.Kernel.Text
}

func (d Description) gaps() int {
	gaps := 0
	for _, v := range d.Model.Series {
		if math.IsNaN(v) {
			gaps++
		}
	}
	return gaps
}

// members returns the JSON summary. A quantity cannot displace a key of the host's.
func (d Description) members(more ...job.Entry[json.Marshaler]) object {
	m := d.Model
	var period *int
	if m.Fit.Period > 0 {
		period = &m.Fit.Period
	}
	head := object{
		member("series", m.Component.Name), member("column", m.Column), member("rows", len(m.Series)), member("gaps", d.gaps()),
		member("kernel", d.kernel()), member("period", period), member("rmse", m.RMSE),
	}
	tail := append(d.uncertainty(), member("notes", append([]string{}, m.Fit.Notes...)))
	if len(m.Fit.Criterion.Periods) > 0 {
		tail = append(tail, member("criterion", m.Fit.Criterion))
	}
	tail = append(tail, more...)
	own := slices.Concat(head, tail)
	for _, q := range d.shown() {
		if !slices.ContainsFunc(own, func(e job.Entry[json.Marshaler]) bool { return e.Name == q.Name }) {
			head = append(head, shaped(q, q.Values))
		}
	}
	return append(head, tail...)
}

func (d Description) uncertainty() object {
	var intervals, standardErrors object
	for _, q := range d.shown() {
		if u, ok := d.Model.UncertaintyOf(q.Name); ok {
			ends := make([][2]float64, len(u.Lower))
			for i := range ends {
				ends[i] = [2]float64{u.Lower[i], u.Upper[i]}
			}
			intervals, standardErrors = append(intervals, shaped(q, ends)), append(standardErrors, shaped(q, u.StandardError))
		}
	}
	if len(intervals) == 0 {
		return nil
	}
	return object{member("replicates", d.Model.Replicates), member("intervals", intervals), member("standard_errors", standardErrors)}
}

func holdoutMember(h *series.Holdout) object {
	if h == nil {
		return nil
	}
	return object{member("holdout", h)}
}

func periodWords(m *series.Model) string {
	switch {
	case m.Fit.Period == 0:
		return "none"
	case m.Clock != nil && m.Clock.IsDate():
		return fmt.Sprintf("%d steps of %s", m.Fit.Period, m.Clock.Every())
	}
	return job.Count(m.Fit.Period, "row")
}

// estimates returns a table with a header. An array shows its first value.
func (d Description) estimates() [][]string {
	rows := [][]string{{"quantity", "meaning", "value"}}
	if d.Model.Replicates > 0 {
		rows[0] = append(rows[0], "standard error", "95% interval")
	}
	for _, q := range d.shown() {
		row := []string{q.Name, q.Help, q.Text}
		if len(q.Values) > 0 {
			row[2] = figure(q.Values[0])
			if q.Array {
				row[0] += "[0]"
			}
			if u, ok := d.Model.UncertaintyOf(q.Name); ok && u.Lower[0] == u.Upper[0] {
				row = append(row, "n/a", "fixed, at a bound, or not determined")
			} else if ok {
				row = append(row, figure(u.StandardError[0]), figure(u.Lower[0])+" to "+figure(u.Upper[0]))
			}
		}
		rows = append(rows, row)
	}
	return rows
}

// figure keeps a decimal on large numbers, since likelihoods are read by their differences.
func figure(v float64) string {
	if size := math.Abs(v); size >= 1000 && size < 1e9 {
		return strings.TrimSuffix(fmt.Sprintf("%.1f", v), ".0")
	}
	return job.Number(v)
}

// Print implements job.Result.
func (d Description) Print(w io.Writer) {
	m := d.Model
	fmt.Fprintf(w, "Series model %s of %q, fitted on %s with %s\n", m.Component.Name, m.Column, job.Count(len(m.Series), "row"), job.Count(d.gaps(), "gap"))
	job.PrintTable(w, []string{"period", periodWords(m)}, []string{"kernel", d.kernel()},
		[]string{"RMSE", m.RMSE.String() + " one step ahead, on the rows trained on"})
	fmt.Fprintln(w)
	job.PrintTable(w, d.estimates()...)
	for _, note := range m.Fit.Notes {
		fmt.Fprintln(w, note)
	}
}

func holdoutHeading(m *series.Model, h *series.Holdout) string {
	period := "no period"
	if h.Period != nil {
		period = fmt.Sprint("period ", *h.Period)
	}
	return fmt.Sprintf("RMSE on the last %s, from a fit to the %d before them (%s); the saved model uses all rows.",
		job.Count(len(m.Series)-h.TrainingRows, "row"), h.TrainingRows, period)
}

// holdoutTable returns a table with a header, of at most about two dozen leads.
func holdoutTable(h *series.Holdout) [][]string {
	const mostLeads = 24
	leads := []series.Lead{{Lead: 1, Scores: h.Scores, Baselines: h.Baselines}}
	for _, l := range h.Leads {
		if stride := (len(h.Leads) + mostLeads - 1) / mostLeads; l.Lead > 1 && (l.Lead%stride == 0 || l.Lead == len(h.Leads)) {
			leads = append(leads, l)
		}
	}
	rows := [][]string{{"lead", "model", "last value", "seasonal naive", "AR", "in 95% band", "forecasts"}}
	for _, l := range leads {
		b := l.Baselines
		rows = append(rows, []string{
			strconv.Itoa(l.Lead), l.RMSE.String(), b.LastValue.String(), b.SeasonalNaive.String(), b.AR.String(),
			report.Percent(float64(l.Coverage95)), strconv.Itoa(l.ScoredRows),
		})
	}
	return rows
}

// Inspect describes the series model in an open file.
func Inspect(r *modelfile.Reader) (job.Result, error) {
	m, err := series.Decode(r)
	return inspection{Description{m}, r.Header}, err
}

type inspection struct {
	Description
	header modelfile.Header
}

func (i inspection) plugins() job.Named[string] {
	plugins := job.Named[string]{{Name: i.Model.Component.Plugin, Value: i.Model.Component.Version}}
	if k := i.Model.Kernel; k != nil {
		for _, t := range k.Terms {
			plugins = append(plugins, job.Entry[string]{Name: t.Plugin, Value: t.Version})
		}
	}
	slices.SortFunc(plugins, func(a, b job.Entry[string]) int { return strings.Compare(a.Name, b.Name) })
	return slices.Compact(plugins)
}

func (i inspection) MarshalJSON() ([]byte, error) {
	return i.members(member("format", i.header.Format), member("kind", i.header.Kind), member("gpx", i.header.Version),
		member("plugins", i.plugins()), member("config", i.Model.Config)).MarshalJSON()
}

func (i inspection) Print(w io.Writer) {
	i.Description.Print(w)
	fmt.Fprintln(w, "\nPlugins")
	for _, p := range i.plugins() {
		job.PrintTable(w, []string{p.Name, p.Value})
	}
	fmt.Fprintf(w, "\nThe job that fits it again\n%s", i.Model.Config)
}
