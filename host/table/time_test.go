package table

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// piped saves a file whose lines are parted by |.
func piped(t *testing.T, content string) string {
	return save(t, strings.ReplaceAll(content, "|", "\n")+"\n")
}

func TestTimeIsFoundUnasked(t *testing.T) {
	for content, want := range map[string]string{
		"month,y|2024-01,1|2024-02,2|2024-04,3":                     "month: 2024-01|2024-02|2024-03|2024-04",
		"saved,y,d|2025-01-01,1,2024-01-01|2025-01-01,2,2024-01-02": "d: 2024-01-01|2024-01-02",
		"d,c,y|2024-01-01,23:00,1|2024-01-01,23:30,2|2024-01-02,00:00,3": "d,c: 2024-01-01 23:00:00|" +
			"2024-01-01 23:30:00|2024-01-02 00:00:00",
		"d,slept,y|2024-01-01,7:30,1|2024-01-02,6:10,2":             "d: 2024-01-01|2024-01-02",
		"from,to,y|2024-01-01,2024-01-31,1|2024-02-01,2024-02-29,2": "from: 2024-01-01|2024-02-01",
		"Year,Month,y|2023,11,1|2023,12,2|2024,2,3":                 "Year,Month: 2023-11|2023-12|2024-01|2024-02",
		"date,y|202311,1|202312,2|202401,3":                         "date: 2023-11|2023-12|2024-01",
		"time,y|45351,1|45352,2|45354,3":                            "time: 45351|45352|45353|45354",
		"d,y|06/12/2024 09:00,1|06/12/2024 09:30,2":                 ": 09:00:00|09:30:00",
		"d,y|2024-01-01,1|2024-01-02,2|Source: our own,":            "d: 2024-01-01|2024-01-02",
		"t,y|0,1|1,2|3,3":             "",
		"lap,y|1:30,1|1:10,2|1:45,3":  "",
		"year,y|1999,1|1970,2|2004,3": "",
		"d,y|2024-01-01,1":            "",
	} {
		got, said := mustRead(t, request("y", Options{}), piped(t, content)), ""
		if got.Time != nil {
			said = strings.Join(got.TimeColumns, ",") + ": " + strings.Join(labels(got, 0), "|")
			noted(t, got, "the time is taken from column")
		}
		equal(t, said, want)
	}
}

func TestTimeNone(t *testing.T) {
	for _, content := range []string{
		"d,y|2024-01-01,1|2024-01-02,2|2024-01-02,3",
		"d,y|2024-01-01,1|2024-01-02,2|2024-02-31,3",
		"d,y|01/01/2024,1|01/02/2024,2|01/03/2024,3",
	} {
		path := piped(t, content)
		refused(t, "--time none", request("y", Options{}), path)
		got := mustRead(t, request("y", Options{Time: []string{NoTime}}), path)
		equal(t, values(got), [][]float64{{1, 2, 3}})
		if got.Time != nil || got.TimeColumns != nil || got.Notes != nil {
			t.Errorf("got times %v from %q, and the notes %q", got.Time, got.TimeColumns, got.Notes)
		}
		equal(t, labels(mustRead(t, request("y", Options{Every: "2"}), path), 0), []string{"0", "2", "4"})
	}
}

func TestASignalIsNotTakenForTheTime(t *testing.T) {
	if got := mustRead(t, request("year,y", Options{}), piped(t, "year,y|2001,1|2002,2|2004,3")); got.Time != nil {
		t.Errorf("the time is taken from %q", got.TimeColumns)
	}
}

func TestFilesWithAndWithoutDates(t *testing.T) {
	got := mustRead(t, request("y", Options{}), piped(t, "d,y|2024-01-01,1|2024-01-02,2"), piped(t, "y|3|4"))
	equal(t, values(got), [][]float64{{1, 2, 3, 4}})
	noted(t, got, "do not all have the same time columns")
}

func TestEmptyRowsOffTheGridAreLeftOut(t *testing.T) {
	path := piped(t, "t,y,event|0,,|10,1,|12,,on|20,,on|20,2,|30,3,|40,,|50,5,|60,,|61,,off")
	got := mustRead(t, request("y", Options{Time: []string{"t"}}), path)
	equal(t, values(got), [][]float64{{gap, 1, 2, 3, gap, 5, gap}})
	equal(t, got.Row, []int{0, 1, 4, 5, 6, 7, 8})
	noted(t, got, "line 4 and any like it are left out")

	const spring = "d,y|2024-03-31 01:00,1|2024-03-31 02:00,%|2024-03-31 03:00,2"
	berlin := request("y", Options{Zone: "Europe/Berlin"})
	equal(t, values(mustRead(t, berlin, piped(t, strings.ReplaceAll(spring, "%", "")))), [][]float64{{1, 2}})
	refused(t, "does not exist", berlin, piped(t, strings.ReplaceAll(spring, "%", "7")))
}

func TestResample(t *testing.T) {
	for _, c := range []struct {
		content string
		options Options
		want    []float64
		times   string // the first two
	}{
		{
			"t,y|0.3,1|0.9,3|1,4|1.2,6|3.5,7",
			Options{Resample: "1"},
			[]float64{(0.6*1 + 0.1*3) / 0.7, 0.2*4 + 0.8*6, 6, 6.5},
			"0|1",
		},
		{"t,y|0.1,1|0.2,2|0.3,3|0.6,4|0.7,5", Options{Resample: "0.1"}, []float64{1, 2, 3, 3, 3, 4, 5}, "0.1|0.2"},
		{"t,y|0,1|0,3|5,2", Options{Resample: "1", Silence: "2"}, []float64{2, 2, 2, gap, gap, 2}, "0|1"},
		{"t,y,u|0,,1|1,1,|2,,1|3,NaN,|5,2,", Options{Resample: "1"}, []float64{gap, 1, 1, gap, gap, 2}, "0|1"},
		{
			"t,y|0,1|1,1|2,2|14,3",
			Options{Resample: "1"},
			[]float64{1, 1, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, gap, 3},
			"0|1",
		},
		{
			"d,y|2024-03-01 08:07,1|2024-03-01 08:31,2",
			Options{Resample: "15min"},
			[]float64{1, 1, (1 + 14*2) / 15.0},
			"2024-03-01 08:00:00|2024-03-01 08:15:00",
		},
		{"t,y|0.9,1|1.92,5|2.88,2|4.9,7|5.9,3", Options{Resample: "1"}, []float64{1, 5, 2, 2, 7, 3}, "0|1"},
		{
			"t,y|0,1|0,2|0.5,4|2,NaN|2.5,1|3,5|3.5,3",
			Options{Resample: "1", Aggregate: []string{"sum"}},
			[]float64{7, 0, gap, 8},
			"0|1",
		},
		{
			"d,y|2024-03-30 23:30,1|2024-03-31 23:30,2|2024-04-01 00:30,3",
			Options{Resample: "1d", Zone: "Europe/Berlin"},
			[]float64{1, (22.5 + 0.5*2) / 23, (0.5*2 + 23.5*3) / 24},
			"2024-03-30T00:00:00+01:00|2024-03-31T00:00:00+01:00",
		},
		{
			"d,y|2024-03-01,1|2024-03-03,3|2024-03-04,5",
			Options{Resample: "1week"},
			[]float64{(2*1 + 3) / 3.0, 5},
			"2024-02-26|2024-03-04",
		},
		{
			"d,y|2024-02-29,1|2024-03-31,3|2024-04-01,5",
			Options{Resample: "1quarter"},
			[]float64{(31*1 + 3) / 32.0, 5},
			"2024-01-01|2024-04-01",
		},
		{"tag,time,value|y,2.5,4|y,2.7,6|u,0,1|u,4,1", Options{Resample: "2"}, []float64{(0.2*4 + 1.3*6) / 1.5}, "2|4"},
		{
			"r,t,y|a,0,1|a,1.5,2|b,0,NaN|b,1,3",
			Options{Resample: "1", Experiment: "r"},
			[]float64{1, 1.5, gap, 3},
			"0|1",
		},
	} {
		t.Run(c.content, func(t *testing.T) {
			got := mustRead(t, request("y", c.options), piped(t, c.content))
			diff := cmp.Diff(c.want, got.Columns[0].Values, cmpopts.EquateNaNs(), cmpopts.EquateApprox(1e-14, 0))
			if diff != "" {
				t.Errorf("(-want +got)\n%s", diff)
			}
			equal(t, got.Time.Label(0)+"|"+got.Time.Label(1), c.times)
			equal(t, got.Experiments[len(got.Experiments)-1].To, got.Len())
		})
	}
}

func TestResampleTagsAtTheirOwnRates(t *testing.T) {
	path := piped(t, "time,tag,value|0.5,y,1|1.5,y,2|3.5,y,4|0,u,7")
	got := mustRead(t, request("u,y", Options{Resample: "1", Silence: "1.5"}), path)
	equal(t, values(got), [][]float64{{7, 7, gap, gap}, {1, 1.5, 2, 4}})
	noted(t, got, `"u" is a gap in 2 steps, after more than 1.5 without a reading; --silence`)
}

func TestResampleRefusals(t *testing.T) {
	refused(t, "--resample STEP", request("y", Options{Time: []string{"t"}}), piped(t, "t,y|0,1|1,1|2,1|3.5,1"))
	for want, c := range map[string]struct{ content, step string }{
		"name its column with --time":     {"u,y|1,2|2,3", "1"},
		"line 4: the time goes backwards": {"t,y|0,1|5,1|2,1", "1"},
		"more than 25000000 samples":      {"t,y|0,1|1e9,1", "1"},
		"needs a unit":                    {"d,y|2024-01-01,1|2024-01-02,1", "1"},
		"as a number in their unit":       {"t,y|0,1|1,1", "1min"},
	} {
		refused(t, want, request("y", Options{Resample: c.step}), piped(t, c.content))
	}
}
