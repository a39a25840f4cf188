package serve

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gpx/gpx/host/internal/verdict"
	"github.com/gpx/gpx/host/model"
)

// Row i of these models' training data is at minute i of a Friday, or on day i from a Monday.
const (
	byMinute = " --start 2024-03-01T00:00 --every 1min"
	byDay    = " --start 2024-01-01 --every 1d"
)

// minutes returns the JSON member "time" with those minutes of the model's first hour.
func minutes(all ...int) string {
	var times []string
	for _, m := range all {
		times = append(times, fmt.Sprintf(`"2024-03-01 00:%02d:00"`, m))
	}
	return `"time": [` + strings.Join(times, ", ") + `]`
}

// timed returns the request good with members added to its past and its plan.
func timed(pastTimes, planTimes string) string {
	with := func(object, member string) string {
		if member == "" {
			return object
		}
		return strings.Replace(object, "{", "{"+member+", ", 1)
	}
	return "{" + with(past, pastTimes) + ", " + with(plan, planTimes) + "}"
}

type timedReply struct {
	Error   string
	Time    times
	Outputs json.RawMessage
	Verdict verdict.Verdict
}

func (c client) answers(request string) (r timedReply) {
	c.Helper()
	c.must(json.Unmarshal([]byte(c.ask(request)), &r))
	if r.Error != "" {
		c.Fatalf("%s: %s", request, r.Error)
	}
	return r
}

func (r timedReply) cautions(text string) bool {
	return slices.ContainsFunc(r.Verdict.Reasons, func(f model.Finding) bool {
		return f.Level == model.Caution && strings.Contains(f.Text, text)
	})
}

func TestEvenTimesChangeNothing(t *testing.T) {
	c := newFolder(t, fitNARX+byMinute).serve("")
	want := c.ask(good)
	for _, request := range []string{
		timed(minutes(1, 2, 3), ""),
		timed("", minutes(4, 5, 6, 7)),
		timed(minutes(1, 2, 3), minutes(4, 5, 6, 7)),
		timed(`"time": ["2024-03-31T01:58+01:00", "2024-03-31T01:59+01:00", "2024-03-31T03:00+02:00"]`, ""),
		timed(`"time": ["23:57:02", "23:58:00", "23:59:05"]`, `"time": ["00:00", "00:01", "00:02", "00:03"]`),
		timed(`"time": [202403010058, 202403010059, 202403010100]`, ""),
	} {
		if got := c.ask(request); got != want {
			t.Errorf("%s: got %s", request, got)
		}
	}
	if got := c.ask(`{"describe": true}`); !strings.Contains(got, `"time":["time"]`) {
		t.Errorf("got %s", got)
	}
}

func TestSkippedTimesAreRowsOfNull(t *testing.T) {
	c := newFolder(t, fitNARX+byMinute).serve("")
	nulls := c.answers(`{"past": {"u": [1, 2, null, null, 0, 1], "y": [1, 2, null, null, 1, 0]}, ` + plan + `}`)
	skips := c.answers(`{"past": {` + minutes(0, 1, 4, 5) + `, "u": [1, 2, 0, 1], "y": [1, 2, 1, 0]}, ` + plan + `}`)
	if !slices.Equal(skips.Outputs, nulls.Outputs) {
		t.Errorf("got %s, want %s", skips.Outputs, nulls.Outputs)
	}
	if !skips.cautions("skip 2 steps, the last at 2024-03-01 00:03:00. Each is a gap") {
		t.Errorf("the verdict is %v", skips.Verdict)
	}
	c.refuses(timed(minutes(1, 2, 9), ""), "gap among those that the model reads: the times of the past skip 6 steps")
}

func TestWrongTimesAreRefusedByCause(t *testing.T) {
	c := newFolder(t, fitNARX+byMinute).serve("")
	even := minutes(1, 2, 3)
	for request, want := range map[string]string{
		timed(minutes(1, 2, 2), ""):                         "past row 2: the time 2024-03-01 00:02:00 repeats; give",
		timed(minutes(3, 2, 1), ""):                         "past row 1: the time goes backwards",
		timed(minutes(2, 4, 6), ""):                         "another step",
		timed(`"time": ["8:00:00", "8:00:30", "8:01"]`, ""): "the step is 1m0s",
		timed(`"time": [1, 2, 3]`, ""):                      "numbers, and the model's are dates",
		timed(`"time": ["8:00", null, "8:02"]`, ""):         "past row 1 has no time",
		timed(`"time": ["8:00", "soon", "8:02"]`, ""):       `past row 1: "soon" is not`,
		timed(minutes(1, 2), ""):                            "give each the same rows",
		timed(`"tme": [1, 2, 3]`, ""):                       `did you mean "time"`,
		timed(even, minutes(3, 4, 5, 6)):                    "plan does not follow the past: the time",
		timed(even, minutes(5, 6, 7, 8)):                    "plan does not follow the past: it starts at",
		timed(even, minutes(4, 5, 5, 6)):                    "plan row 2: the time 2024-03-01 00:05:00 repeats",
		timed("", minutes(4, 5, 7, 8)):                      "plan row 2 is at 2024-03-01 00:07:00",
		timed(`"time": [20240301, 20240302, 21240301]`, ""): "too many to fill with gaps",
	} {
		c.refuses(request, want)
	}
}

func TestNumbersAreTimesToo(t *testing.T) {
	c := newFolder(t, fitNARX+" --every 0.1").serve("")
	even := timed(`"time": [7.1, 7.2, "7.3"]`, `"time": [7.4, 7.5, 7.6, 7.7]`)
	if got, want := c.ask(even), c.ask(good); got != want {
		t.Errorf("got %s", got)
	}
	c.refuses(timed(`"time": [7.1, 7.2, 7.5]`, ""), "skip 2 steps")
	c.refuses(timed(`"time": [7, 8, 9]`, ""), "at a step of 0.1")
}

func TestAModelWithoutTimesSeesTheirGaps(t *testing.T) {
	c := newFolder(t, fitNARX).serve("")
	if got, want := c.ask(timed(minutes(2, 4, 6), minutes(8, 10, 12, 14))), c.ask(good); got != want {
		t.Errorf("got %s", got)
	}
	c.refuses(timed(minutes(2, 4, 10), ""), "skip 2 steps")
	c.refuses(timed(minutes(2, 4, 6), minutes(7, 8, 9, 10)), "plan does not follow the past")
}

func TestTimesPlaceTheRowsOfASeries(t *testing.T) {
	c := newFolder(t, fitSeries+byDay).serve("")
	// Day 203 is 22 July.
	want := c.answers(`{"past": {"s": [1, null, 2]}, "first-row": 203, "horizon": 2}`)
	const dated = `{"past": {"time": ["2024-07-22", "2024-07-24"], "s": [1, 2]}, `
	for _, ahead := range []string{`"horizon": 2}`, `"plan": {"time": ["2024-07-25", "2024-07-26"]}}`} {
		got := c.answers(dated + ahead)
		if !slices.Equal(got.Outputs, want.Outputs) || !got.cautions("gap") {
			t.Errorf("got %s under %v, want %s", got.Outputs, got.Verdict, want.Outputs)
		}
		if !slices.Equal(got.Time.Values, []string{"2024-07-25", "2024-07-26"}) {
			t.Errorf("the times are %q", got.Time.Values)
		}
	}
	c.refuses(`{"plan": {"time": ["2024-07-25"]}}`, "starts at 2024-07-25, and the next step is 2024-07-19")
	c.refuses(`{"plan": {"time": ["2024-07-19"], "promo": [1]}}`, "no input to plan")
	// On a clock without a zone, this could be either of two days.
	c.refuses(`{"past": {"time": "2024-07-22T00:00+14:00", "s": 1}, "horizon": 2}`, "do not show where it lies")
}

func TestClosedDaysAreNoGaps(t *testing.T) {
	f := newFolder(t, fitSeries)
	log := "year,month,day,s\n"
	for i := range 140 { // The last is Friday 17 May.
		if day := time.Date(2024, 1, 1+i, 0, 0, 0, 0, time.UTC); i%7 < 5 {
			log += fmt.Sprintf("%s,%.3f\n", day.Format("2006,1,2"), float64(i%7)+math.Sin(float64(i*i)))
		}
	}
	f.must(os.WriteFile(filepath.Join(f.dir, "shop.csv"), []byte(log), 0o666))
	f.run("qpgp fit shop.csv --column s --time year,month,day -o m.gpx")
	c := f.serve("")
	days := func(first, second int) string {
		return fmt.Sprintf(`"year": [2024, 2024], "month": [5, 5], "day": [%d, %d]`, first, second)
	}
	weekend := c.answers(`{"past": {` + days(17, 20) + `, "s": [4, 0]}, "horizon": 1}`)
	if weekend.cautions("gap") || weekend.Time.Values[0] != "2024-05-21" {
		t.Errorf("got %v under %v", weekend.Time, weekend.Verdict)
	}
	monday := c.answers(`{"past": {` + days(17, 21) + `, "s": [4, 1]}, "horizon": 1}`)
	if !monday.cautions("skip 1 step, the last at 2024-05-20") {
		t.Errorf("the verdict is %v", monday.Verdict)
	}
	c.answers(`{"past": {` + days(22, 23) + `, "s": [2, 3]}, "plan": {` + days(24, 27) + `}}`)
	c.refuses(`{"past": {`+days(22, 23)+`, "s": [2, 3]}, "plan": {`+days(24, 28)+`}}`, "the next step is 2024-05-27")
	c.refuses(`{"past": {"day": [22, 23], "s": [2, 3]}, "horizon": 1}`, "only a part of the time")
}
