package present

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/gpx/gpx/host/internal/ordered"
	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/host/internal/words"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/sdk"
)

// Rhythms is what was found of the signals of a file. At least one of them has not failed.
type Rhythms struct {
	IDColumn string // empty for a file of one
	All      []model.Rhythm
	Smoothed bool   // the result is their rows, and not their periods
	Config   string // the job that repeats it
	// Provenance lists the components.
	Provenance []plugins.Use
	// Values lists every signal, for a user who has named no file for the result.
	Values bool
}

const (
	// A rival is a peak, besides the first, that has leastRival of the probability.
	mostRivals, leastRival = 4, 0.001
	// oddScore is that from which a cycle is listed, and mostOdd how many are.
	oddScore, mostOdd = 4, 10
)

// Failed returns those that have no result.
func (r Rhythms) Failed() Failed {
	return failedAmong(r.IDColumn, r.All, func(one model.Rhythm) Failure { return Failure{one.ID, one.Failure} })
}

func (r Rhythms) good() []model.Rhythm {
	return slices.DeleteFunc(slices.Clone(r.All), func(one model.Rhythm) bool { return one.Failure != "" })
}

func hasPeriod(one model.Rhythm) bool { return one.Periods.Best.Period > 0 }

// peaks returns the periods worth naming, the likeliest first. Without a best one, all are rivals of "none".
func peaks(one model.Rhythm) (best sdk.Period, rivals []sdk.Period) {
	p := one.Periods
	if best, rivals = p.Best, p.Peaks; hasPeriod(one) && len(rivals) > 0 {
		best.Probability, rivals = rivals[0].Probability, rivals[1:]
	} else if !hasPeriod(one) {
		best = sdk.Period{Period: math.NaN(), Lower: math.NaN(), Upper: math.NaN(), Probability: math.NaN()}
	}
	rivals = slices.DeleteFunc(slices.Clone(rivals), func(p sdk.Period) bool { return p.Probability < leastRival })
	return best, append([]sdk.Period{}, rivals[:min(len(rivals), mostRivals)]...)
}

// noCycle returns its probability, which is NaN if none was sought.
func noCycle(one model.Rhythm) float64 {
	if one.Periods.Unsought {
		return math.NaN()
	}
	return max(1-one.Periods.Best.Probability, 0)
}

// periodCells words a period and its interval, with as many digits as tell its ends apart.
func periodCells(p sdk.Period) []string {
	if !(p.Period > 0) {
		return []string{"none", ""}
	}
	digits := int(min(max(math.Log10(p.Period/(p.Upper-p.Lower))+3, 3), 15))
	digits = max(digits, int(math.Log10(p.Upper))+1)
	return []string{
		fmt.Sprintf("%.*g", digits, p.Period),
		fmt.Sprintf("%.*g to %.*g", digits, p.Lower, digits, p.Upper),
	}
}

func probabilityCell(p float64) string { return strings.TrimPrefix(fmt.Sprintf("%.3f", p), "NaN") }

func (r Rhythms) headline() string {
	good := r.good()
	one := good[0]
	if r.IDColumn != "" {
		found := len(slices.DeleteFunc(good, func(one model.Rhythm) bool { return !hasPeriod(one) }))
		return fmt.Sprintf("%q has a period in %d of %d series, by %s",
			one.Name, found, len(r.All)-len(r.Failed().List), one.Component)
	}
	if !hasPeriod(one) {
		return fmt.Sprintf("The period of %q is none, by %s", one.Name, one.Component)
	}
	cells := periodCells(one.Periods.Best)
	period := strings.TrimSpace(cells[0] + " " + one.TimeUnit)
	if seconds := one.Periods.Best.Period; one.TimeUnit == "seconds" && seconds > 600 && seconds < 1e9 {
		period += ", or " + (time.Duration(seconds) * time.Second).String()
	}
	return fmt.Sprintf("The period of %q is %s (95%%: %s), by %s", one.Name, period, cells[1], one.Component)
}

// rivalTable lists one signal's peaks, and no cycle at all.
func rivalTable(one model.Rhythm) [][]string {
	rows := [][]string{{"period", "95% interval", "probability"}}
	best, rivals := peaks(one)
	if hasPeriod(one) {
		if len(one.Periods.Peaks) > 0 {
			best = one.Periods.Peaks[0]
		}
		rivals = append([]sdk.Period{best}, rivals...)
	}
	for _, p := range rivals {
		rows = append(rows, append(periodCells(p), probabilityCell(p.Probability)))
	}
	return append(rows, []string{"none", "", probabilityCell(noCycle(one))})
}

// catalogue lists the first signals.
func (r Rhythms) catalogue(most int) [][]string {
	rows, good := [][]string{{r.IDColumn, "period", "95% interval", "probability"}}, r.good()
	for _, one := range good[:min(len(good), most)] {
		best, _ := peaks(one)
		if !hasPeriod(one) {
			best.Probability = noCycle(one)
		}
		row := slices.Concat([]string{one.ID}, periodCells(best), []string{probabilityCell(best.Probability)})
		rows = append(rows, row)
	}
	return rows
}

// oddCycle is one with a high score.
type oddCycle struct {
	Row    int     `json:"row"`
	Time   string  `json:"time,omitempty"`
	Period float64 `json:"period"`
	Score  float64 `json:"score"`
}

// cycleStarts returns the first row of each cycle.
func cycleStarts(r model.Record) (rows []int) {
	for i := range r.Values.Rows {
		phase := math.Floor(r.Values.At(i, model.SmoothPhase))
		if !math.IsNaN(phase) && (i == 0 || phase != math.Floor(r.Values.At(i-1, model.SmoothPhase))) {
			rows = append(rows, i)
		}
	}
	return rows
}

// oddCycles returns those with the worst scores, the worst first.
func oddCycles(one model.Rhythm) []oddCycle {
	odd, r := []oddCycle{}, one.Smoothed
	for _, i := range cycleStarts(r) {
		if row := r.Values.Row(i); row[model.SmoothScore] >= oddScore {
			c := oddCycle{Row: r.RowNumber(i), Period: row[model.SmoothPeriod], Score: row[model.SmoothScore]}
			if r.Time != nil {
				c.Time = r.Time.Label(i)
			}
			odd = append(odd, c)
		}
	}
	slices.SortStableFunc(odd, func(a, b oddCycle) int { return cmp.Compare(b.Score, a.Score) })
	return odd[:min(len(odd), mostOdd)]
}

func oddTable(odd []oddCycle) [][]string {
	rows := [][]string{{"from row", "time", "period", "score"}}
	for _, c := range odd {
		rows = append(rows, []string{fmt.Sprint(c.Row), c.Time, words.Figure(c.Period), fmt.Sprintf("%.1f", c.Score)})
	}
	return rows
}

func (r Rhythms) notes() []string {
	notesOf := func(one model.Rhythm) (string, []string) { return one.ID, one.Periods.Notes }
	notes := sentences(r.IDColumn, r.All, notesOf)
	if one := r.good()[0]; r.IDColumn == "" && one.Periods.Longest > one.Periods.Shortest {
		searched := fmt.Sprintf("Searched from %.4g to %.4g; --between sets that.",
			one.Periods.Shortest, one.Periods.Longest)
		notes = append(notes, searched)
	} else if r.IDColumn != "" && one.TimeUnit != "" {
		notes = append(notes, "The periods are in "+one.TimeUnit+".")
	}
	return notes
}

// Print implements [Summary].
func (r Rhythms) Print(w io.Writer) {
	const mostRows = 48
	fmt.Fprintln(w, words.Printable(r.headline()))
	if r.IDColumn == "" {
		Table(w, rivalTable(r.All[0])...)
		if odd := oddCycles(r.All[0]); len(odd) > 0 && r.Smoothed {
			fmt.Fprintln(w, "The oddest cycles")
			Table(w, oddTable(odd)...)
		}
	} else if r.Values {
		Table(w, r.catalogue(mostRows)...)
	}
	if r.Values && (r.Smoothed || len(r.All) > mostRows) {
		fmt.Fprintln(w, "-o FILE writes the whole result.")
	}
	for _, note := range append(r.notes(), r.Failed().String()) {
		if note != "" {
			fmt.Fprintln(w, words.Printable(note))
		}
	}
}

// MarshalJSON implements json.Marshaler.
func (r Rhythms) MarshalJSON() ([]byte, error) {
	good := r.good()
	each := make([]ordered.Object, len(good))
	for i, one := range good {
		if r.IDColumn != "" {
			each[i].Add("id", ordered.Of(one.ID))
		}
		best, rivals := peaks(one)
		each[i] = append(each[i],
			ordered.Member("rows", one.Rows),
			ordered.Member("period", score.Value(best.Period)),
			ordered.Member("lower", score.Value(best.Lower)),
			ordered.Member("upper", score.Value(best.Upper)),
			ordered.Member("probability", score.Value(best.Probability)),
			ordered.Member("none", score.Value(noCycle(one))),
			ordered.Member("rivals", rivals),
			ordered.Member("searched", [...]float64{one.Periods.Shortest, one.Periods.Longest}),
			ordered.Member("notes", append([]string{}, one.Periods.Notes...)),
		)
		if r.Smoothed {
			each[i].Add("odd_cycles", ordered.Of(oddCycles(one)))
		}
	}
	return json.Marshal(ordered.Object{
		ordered.Member("column", good[0].Name),
		ordered.Member("variant", good[0].Component),
		ordered.Member("unit", good[0].TimeUnit),
		ordered.Member("failed", r.Failed().List),
		ordered.Member("series", each),
		ordered.Member("provenance", r.Provenance),
	})
}
