package serve

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/gpx/gpx/host/internal/timeaxis"
	"github.com/gpx/gpx/host/internal/words"
	"github.com/gpx/gpx/host/model"
)

// measured is the past of a request. If it has times, its values have a row of gaps for each step that they skip.
type measured struct {
	block
	timeline
	numbers []int          // as in [model.Labels]
	placed  *timeaxis.Axis // the times in the model's own terms, or nil
}

func (t timing) measured(b block) (measured, error) {
	past := measured{block: b}
	if len(b.times) == 0 {
		return past, nil
	}
	line, err := t.read(b.timeColumns, b.times)
	if err != nil {
		return past, t.explain(b.key, 0, err)
	}
	steps := line.samples[len(line.samples)-1] + 1
	if skipped := steps - b.values.Rows; skipped*b.values.Cols > MaxSkipped {
		return past, fmt.Errorf("%s: its times skip %d steps, too many to fill with gaps; send only the latest rows",
			b.key, skipped)
	}
	past.timeline = line
	past.values = model.Blank(make([]model.Signal, b.values.Cols), 0, steps, 0, nil).Values
	past.numbers = slices.Repeat([]int{-1}, steps)
	for row, sample := range line.samples {
		copy(past.values.Row(sample), b.values.Row(row))
		past.numbers[sample] = row
	}
	if line.onClock {
		times := make([]float64, steps)
		for i := range times {
			times[i] = line.axis.Value(i)
		}
		past.placed = t.clock.AxisAt(times)
	}
	return past, nil
}

// skips words the steps that the times skip, or is empty. For a model with closed hours, only the times in the
// first rows of open count.
func (p measured) skips(open *timeaxis.Axis, rows int) string {
	count, last := 0, 0
	for i, number := range p.numbers {
		if number < 0 && (open == nil || p.placed == nil || holds(open, rows, p.placed.Value(i))) {
			count++
			last = i
		}
	}
	if count == 0 {
		return ""
	}
	return fmt.Sprintf("times of the past skip %s, the last at %s", words.Count(count, "step"), p.axis.Label(last))
}

// holds reports whether a time is among the first rows of an axis.
func holds(axis *timeaxis.Axis, rows int, t float64) bool {
	slack := axis.Clock().MeanStep() / 2
	i := sort.Search(rows, func(i int) bool { return axis.Value(i) > t-slack })
	return i < rows && axis.Value(i) < t+slack
}

// findings cautions against the gaps that the times left in a forecast's past.
func (p measured) findings(f *model.Forecast) []model.Finding {
	skips := p.skips(f.HistoryTime, f.History.Rows)
	if skips == "" {
		return nil
	}
	return []model.Finding{{Level: model.Caution, Text: "The " + skips + ". Each is a gap."}}
}

// explain tells a caller who sent no null where the gap that a model refuses comes from.
func (p measured) explain(err error) error {
	skips := p.skips(nil, 0)
	if skips == "" || !strings.Contains(err.Error(), "gap") {
		return err
	}
	return fmt.Errorf("%w: the %s; send the missing rows, or ask again once more have followed", err, skips)
}
