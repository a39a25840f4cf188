package present

import (
	"fmt"
	"io"
	"strconv"

	"github.com/gpx/gpx/host/internal/backtest"
	"github.com/gpx/gpx/host/internal/words"
)

// Rolling is the summary of forecasts over a series' held-out rows.
type Rolling struct{ *backtest.Rolling }

// Heading says what was scored.
func (h Rolling) Heading() string {
	period := "no period"
	if h.Period != nil {
		period = fmt.Sprint("period ", *h.Period)
	}
	return fmt.Sprintf("RMSE on the last %s, from a fit to the %d before them (%s); the saved model uses all rows.",
		words.Count(len(h.Prediction.Mean), "row"), h.TrainingRows, period)
}

// Print implements [Summary].
func (h Rolling) Print(w io.Writer) { Table(w, h.table()...) }

// table has a header, and at most about two dozen leads.
func (h Rolling) table() [][]string {
	const mostLeads = 24
	leads := []backtest.Lead{h.OneStep()}
	stride := (len(h.Leads) + mostLeads - 1) / mostLeads
	for _, l := range h.Leads {
		if l.Lead > 1 && (l.Lead%stride == 0 || l.Lead == len(h.Leads)) {
			leads = append(leads, l)
		}
	}
	rows := [][]string{{"lead", "model", "last value", "seasonal naive", "AR", "in 95% band", "forecasts"}}
	for _, l := range leads {
		b := l.Baselines
		rows = append(rows, []string{
			strconv.Itoa(l.Lead), l.RMSE.String(), b.LastValue.String(), b.SeasonalNaive.String(), b.AR.String(),
			words.Percent(float64(l.Coverage95)), strconv.Itoa(l.ScoredRows),
		})
	}
	return rows
}
