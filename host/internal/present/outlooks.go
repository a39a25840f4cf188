package present

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gpx/gpx/host/internal/backtest"
	"github.com/gpx/gpx/host/internal/ordered"
	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/host/internal/verdict"
	"github.com/gpx/gpx/host/internal/words"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/plugins"
)

// Outlooks is the result of forecasting the series of a file. At least one of them has not failed.
type Outlooks struct {
	IDColumn string // empty for a file of one series
	All      []model.Outlook
	Config   string // the job that repeats it
	// Provenance lists the components.
	Provenance []plugins.Use
	// Values shows the forecasts themselves, for a user who has named no file for them.
	Values bool
	// Workers format the CSV files.
	Workers int
}

// Good returns those that did not fail, which the caller must not change.
func (o Outlooks) Good() []model.Outlook {
	failed := func(one model.Outlook) bool { return one.Failure != "" }
	if !slices.ContainsFunc(o.All, failed) {
		return o.All
	}
	return slices.DeleteFunc(slices.Clone(o.All), failed)
}

// Failed returns those that have no forecast.
func (o Outlooks) Failed() Failed {
	return failedAmong(o.IDColumn, o.All, func(one model.Outlook) Failure { return Failure{one.ID, one.Failure} })
}

// result returns what stands for a series' forecast: its totals, if it has them.
func result(one model.Outlook) *model.Forecast {
	if one.Totals == nil {
		return one.Ahead
	}
	f := &model.Forecast{Scope: one.Ahead.Scope, Outputs: []model.Output{one.Totals.Output}}
	f.Rows = nil
	for _, span := range one.Totals.Spans {
		f.Rows = append(f.Rows, one.Ahead.Rows[span.From])
	}
	return f
}

// totalColumns returns what says how whole each total is, or nothing.
func totalColumns(one model.Outlook, prefix string) Columns {
	if one.Totals == nil {
		return nil
	}
	rows, measured := make([]float64, len(one.Totals.Spans)), make([]float64, len(one.Totals.Spans))
	for i, span := range one.Totals.Spans {
		rows[i] = float64(span.Len())
	}
	measured[0] = float64(one.Totals.Measured)
	return Columns{{Name: "rows", Value: rows}, {Name: prefix + "measured", Value: measured}}
}

func nameOf(one model.Outlook) string { return one.Past.Signals[one.Past.Inputs].Name }

func tested(one model.Outlook) bool { return one.Backtest != nil && one.Backtest.Windows > 0 }

// worstFirst ranks the series by the MASE of their backtest. Those without one come last, in their own order.
func (o Outlooks) worstFirst() []model.Outlook {
	mase := func(one model.Outlook) float64 {
		if tested(one) && one.Backtest.Model.MASE.Defined() {
			return float64(one.Backtest.Model.MASE)
		}
		return math.Inf(-1)
	}
	worseFirst := func(a, b model.Outlook) int { return cmp.Compare(mase(b), mase(a)) }
	return slices.SortedStableFunc(slices.Values(o.Good()), worseFirst)
}

// backtestScores are those of one series, or their means over several.
type backtestScores struct {
	Windows int          `json:"windows"`
	Season  int          `json:"season,omitempty"`
	Model   score.Scaled `json:"model"`
	Naive   score.Scaled `json:"seasonal_naive"`
}

// backtest returns the means over the series, with the windows of all, or nil if none was asked for.
func (o Outlooks) backtest() *backtestScores {
	good, all := o.Good(), new(backtestScores)
	if good[0].Backtest == nil {
		return nil
	}
	var own, naive []score.Scaled
	for _, one := range good {
		all.Windows += one.Backtest.Windows
		own = append(own, one.Backtest.Model)
		naive = append(naive, one.Backtest.Naive)
	}
	all.Model, all.Naive = score.MeanScaled(own), score.MeanScaled(naive)
	return all
}

func (b backtestScores) heading() string {
	if b.Windows == 0 {
		return "There are too few rows for a backtest of this horizon."
	}
	return fmt.Sprintf("Backtest of %s, each from a fit to the rows before it; lower MASE and MSIS are better.",
		words.Count(b.Windows, "earlier forecast"))
}

func (b backtestScores) table() [][]string {
	return [][]string{
		{"forecast", "MASE", "in 95% band", "MSIS"},
		append([]string{"model"}, scaledCells(b.Model)...),
		append([]string{"seasonal naive"}, scaledCells(b.Naive)...),
	}
}

func scaledCells(s score.Scaled) []string {
	coverage := s.Coverage95.String()
	if s.Coverage95.Defined() {
		coverage = words.Percent(float64(s.Coverage95))
	}
	return []string{s.MASE.String(), coverage, s.MSIS.String()}
}

// ranking lists the series that backtest worst, under a header.
func (o Outlooks) ranking(most int) [][]string {
	rows := [][]string{{o.IDColumn, "rows", "MASE", "in 95% band", "MSIS", "seasonal naive MASE"}}
	for _, one := range o.worstFirst() {
		if tested(one) && len(rows) <= most {
			row := []string{one.ID, strconv.Itoa(one.Past.Values.Rows)}
			row = append(row, scaledCells(one.Backtest.Model)...)
			row = append(row, one.Backtest.Naive.MASE.String())
			rows = append(rows, row)
		}
	}
	return rows
}

func (o Outlooks) headline() string {
	good := o.Good()
	text := fmt.Sprintf("Forecast %s of %q", words.Count(len(good[0].Ahead.Rows), "row"), nameOf(good[0]))
	if o.IDColumn != "" {
		text += fmt.Sprintf(" in %d series", len(good))
	} else if good[0].Period > 0 {
		text += ", with a main cycle of " + words.Count(good[0].Period, "row")
	}
	if good[0].Totals != nil {
		text += ", as totals"
	}
	return text + ", by " + o.components()
}

// components words which series models were used and, if they differ, for how many series.
func (o Outlooks) components() string {
	counts := map[string]int{}
	for _, one := range o.Good() {
		counts[one.Component]++
	}
	names := slices.Sorted(maps.Keys(counts))
	for i := 0; i < len(names) && len(names) > 1; i++ {
		names[i] += fmt.Sprintf(" (%d)", counts[names[i]])
	}
	return strings.Join(names, ", ")
}

func (o Outlooks) notes() []string {
	return sentences(o.IDColumn, o.All, func(one model.Outlook) (string, []string) { return one.ID, one.Notes })
}

func termsOf(one model.Outlook) []model.Term { return model.TermsOf(one.Terms, one.Past.Labels) }

// terms words what the fits found.
func (o Outlooks) terms() []string {
	return sentences(o.IDColumn, o.All, func(one model.Outlook) (string, []string) {
		if len(one.Terms) == 0 {
			return one.ID, nil
		}
		return one.ID, []string{"Terms: " + model.TermWords(termsOf(one))}
	})
}

// cautions returns the reasons to doubt some forecasts.
func (o Outlooks) cautions() []string {
	all := sentences(o.IDColumn, o.All, func(one model.Outlook) (string, []string) { return one.ID, one.Cautions })
	all = append(all, o.otherSteps(), o.Failed().String())
	return slices.DeleteFunc(all, func(text string) bool { return text == "" })
}

// otherSteps words which series have which step, or is empty if all have one.
func (o Outlooks) otherSteps() string {
	var steps ordered.Map[[]string]
	for _, one := range o.Good() {
		if one.Past.Time == nil {
			continue
		}
		step := one.Past.Time.Clock().Every()
		i := slices.IndexFunc(steps, func(e ordered.Entry[[]string]) bool { return e.Name == step })
		if i < 0 {
			i = len(steps)
			steps.Add(step, nil)
		}
		steps[i].Value = append(steps[i].Value, one.ID)
	}
	if len(steps) < 2 {
		return ""
	}
	var each []string
	for _, e := range steps[:min(len(steps), 4)] {
		each = append(each, e.Name+" for "+someOf(e.Value))
	}
	return "the series have different steps, and the horizon counts each one's own: " + strings.Join(each, "; ")
}

// sentences returns each one once, with the series that it is about.
func sentences[T any](idColumn string, all []T, of func(T) (id string, sentences []string)) (notes []string) {
	const mostNotes = 10
	var texts []string
	ids := map[string][]string{}
	for _, one := range all {
		id, own := of(one)
		for _, note := range own {
			if ids[note] == nil {
				texts = append(texts, note)
			}
			ids[note] = append(ids[note], id)
		}
	}
	for _, text := range texts[:min(len(texts), mostNotes)] {
		if idColumn != "" {
			text = someOf(ids[text]) + ": " + text
		}
		notes = append(notes, text)
	}
	if len(texts) > mostNotes {
		notes = append(notes, "--json gives the notes on the other series.")
	}
	return notes
}

// someOf names the first few.
func someOf(ids []string) string {
	const most = 5
	text := strings.Join(ids[:min(len(ids), most)], ", ")
	if len(ids) > most {
		text += fmt.Sprintf(" and %d more", len(ids)-most)
	}
	return text
}

// verdict judges the backtest, and adds the cautions and the notes to its reasons.
func (o Outlooks) verdict() verdict.Verdict {
	b := cmp.Or(o.backtest(), new(backtestScores))
	var v verdict.Verdict
	v.Finding, v.Reasons = backtest.Judge(b.Model, b.Naive, b.Windows)
	for _, caution := range o.cautions() {
		v.Reasons = append(v.Reasons, model.Finding{Level: model.Caution, Text: caution + "."})
		if v.Level < model.Caution {
			v.Finding = model.Finding{Level: model.Caution, Text: "Use these forecasts with care."}
		}
	}
	for _, note := range o.notes() {
		v.Reasons = append(v.Reasons, model.Finding{Text: note})
	}
	return v
}

// Print implements [Summary].
func (o Outlooks) Print(w io.Writer) {
	const mostRows, mostRanked = 48, 5
	if fmt.Fprintln(w, o.headline()); o.Values {
		o.printValues(w, mostRows)
	}
	for _, line := range slices.Concat(o.terms(), o.notes(), o.cautions()) {
		fmt.Fprintln(w, words.Printable(line))
	}
	b := o.backtest()
	if b == nil {
		return
	}
	if fmt.Fprintf(w, "\n%s\n", b.heading()); b.Windows > 0 {
		if Table(w, b.table()...); o.IDColumn != "" {
			fmt.Fprintln(w, "\nThe worst series")
			Table(w, o.ranking(mostRanked)...)
		}
	}
}

func (o Outlooks) printValues(w io.Writer, most int) {
	var rows [][]string
	count := 0
	for _, one := range o.Good() {
		f := result(one)
		for i, row := range firstRows(f, 0, max(most-count, 0)) {
			if i == 0 && rows == nil {
				rows = append(rows, o.withID(o.IDColumn, row))
			} else if i > 0 {
				rows = append(rows, o.withID(one.ID, row))
			}
		}
		count += len(f.Rows)
	}
	if Table(w, rows...); count > most {
		fmt.Fprintf(w, "These are the first %d; -o FILE writes them all.\n", most)
	}
}

// withID puts a cell before a row, in a file of several series.
func (o Outlooks) withID(id string, cells []string) []string {
	if o.IDColumn == "" {
		return cells
	}
	return append([]string{id}, cells...)
}

// MarshalJSON implements json.Marshaler.
func (o Outlooks) MarshalJSON() ([]byte, error) {
	good := o.Good()
	each := make([]ordered.Object, len(good))
	for i, one := range good {
		each[i] = o.summaryOf(one)
	}
	summary := ordered.Object{
		ordered.Member("column", nameOf(good[0])),
		ordered.Member("horizon", len(good[0].Ahead.Rows)),
		ordered.Member("failed", o.Failed().List),
	}
	if b := o.backtest(); b != nil {
		summary = append(summary, ordered.Member("backtest", b))
	}
	summary = append(summary, ordered.Member("provenance", o.Provenance))
	return json.Marshal(append(summary, ordered.Member("verdict", o.verdict()), ordered.Member("series", each)))
}

func (o Outlooks) summaryOf(one model.Outlook) (s ordered.Object) {
	if o.IDColumn != "" {
		s = append(s, ordered.Member("id", one.ID))
	}
	if one.Parent != "" {
		s = append(s, ordered.Member("parent", one.Parent))
	}
	var period *int
	if one.Period > 0 {
		period = &one.Period
	}
	s = append(s, ordered.Member("variant", one.Component), ordered.Member("terms", termsOf(one)))
	s = append(s,
		ordered.Member("rows", one.Past.Values.Rows),
		ordered.Member("period", period),
		ordered.Member("notes", append(append([]string{}, one.Cautions...), one.Notes...)),
	)
	if t := one.Ahead.Record.Time; t != nil {
		s = append(s, ordered.Member("first_time", t.Label(0)))
	}
	if b := one.Backtest; b != nil {
		s = append(s, ordered.Member("backtest", backtestScores{b.Windows, b.Season, b.Model, b.Naive}))
	}
	if o.Values {
		columns := slices.Concat(withBands(result(one).Outputs[0]), totalColumns(one, ""))
		s = append(s, ordered.Member("forecast", columns))
	}
	return s
}
