package backtest

import (
	"fmt"

	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/host/internal/words"
	"github.com/gpx/gpx/host/model"
)

// clearGap is the ratio of two errors from which one forecast is called worse.
const clearGap = 1.1

// Judge weighs the scores of so many earlier forecasts against those of the seasonal naive one.
// It returns a finding and its reasons.
func Judge(own, naive score.Scaled, windows int) (model.Finding, []model.Finding) {
	if windows == 0 || !own.Coverage95.Defined() {
		return model.Finding{Text: "These forecasts have not been tested."},
			[]model.Finding{{Text: "--backtest 3 scores earlier forecasts, where a series has the rows for them."}}
	}
	accuracy := model.Finding{
		Level: model.Good,
		Text: fmt.Sprintf("In the backtest the MASE is %s, and %s for the seasonal naive forecast.",
			own.MASE, naive.MASE),
	}
	if own.MASE > clearGap*naive.MASE {
		accuracy.Level = model.Bad
	} else if own.MASE > naive.MASE {
		accuracy.Level = model.Caution
	}
	band := judgeBand("In the backtest", own.Coverage95, windows)
	level := max(accuracy.Level, band.Level)
	text := [...]string{
		model.Good:    "Earlier forecasts held up well.",
		model.Caution: "Use these forecasts with care.",
		model.Bad:     "Do not rely on these forecasts.",
	}[level]
	return model.Finding{Level: level, Text: text}, []model.Finding{accuracy, band}
}

// Findings weighs the forecasts one step ahead, and those at the longest lead.
func (h *Rolling) Findings() []model.Finding {
	all := judgeLead("One step ahead", h.OneStep())
	if n := len(h.Leads); n > 1 {
		all = append(all, judgeLead(fmt.Sprintf("%d steps ahead", n), h.Leads[n-1])...)
	}
	return all
}

// judgeLead weighs the error against the best baseline, and the band's coverage against chance.
func judgeLead(when string, l Lead) []model.Finding {
	if l.ScoredRows == 0 {
		return nil
	}
	b := l.Baselines
	name, best := "the last value", b.LastValue
	if b.SeasonalNaive < best {
		name, best = "the value one period earlier", b.SeasonalNaive
	}
	naive := best
	if b.AR < best {
		name, best = "an autoregression", b.AR
	}
	accuracy := model.Finding{
		Level: model.Good,
		Text:  fmt.Sprintf("%s the held-out RMSE is %s; the best baseline, %s, has %s.", when, l.RMSE, name, best),
	}
	if l.RMSE > clearGap*naive {
		accuracy.Level = model.Bad
	} else if l.RMSE > clearGap*best {
		accuracy.Level = model.Caution
	}
	// Forecasts from neighbouring origins share their errors, so only one in Lead counts.
	return []model.Finding{accuracy, judgeBand(when, l.Coverage95, max(1, l.ScoredRows/l.Lead))}
}

// judgeBand weighs a coverage against chance in some independent trials.
func judgeBand(when string, coverage score.Value, trials int) model.Finding {
	likely := score.Wilson(int(float64(coverage)*float64(trials)+0.5), trials, 0.95)
	v := model.Finding{
		Level: model.Good,
		Text:  fmt.Sprintf("%s the 95%% band holds %s of the held-out values.", when, words.Percent(float64(coverage))),
	}
	if likely.Upper < 0.8 {
		v.Level = model.Bad
	} else if coverage < 0.89 {
		v.Level = model.Caution
	}
	return v
}
