package timeaxis

import (
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"
)

// build makes the axis of times, parted by | and their cells by ;.
func build(spec Spec, times string) (*Axis, error) {
	rows := strings.Split(times, "|")
	b, err := NewBuilder(spec, make([]string, strings.Count(rows[0], ";")+1))
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		if v, err := strconv.ParseFloat(row, 64); err == nil {
			b.AddNumber(v)
		} else if err := b.AddDate(strings.Split(row, ";")); err != nil {
			return nil, err
		}
	}
	axis, _, err := b.Build([]int{0}, 1e6)
	return axis, err
}

func checkLabels(t *testing.T, label func(int) string, want string) {
	t.Helper()
	got := strings.Split(want, "|")
	for i := range got {
		got[i] = label(i)
	}
	if strings.Join(got, "|") != want {
		t.Errorf("got  %s\nwant %s", strings.Join(got, "|"), want)
	}
}

func TestTimesAreFilledAndContinued(t *testing.T) {
	berlin := Spec{Zone: "Europe/Berlin"}
	for _, c := range []struct {
		spec        Spec
		times, want string
	}{
		{Spec{}, "-0.2|-0.1|0.1", "-0.2|-0.1|0|0.1|0.2|0.3"},
		{Spec{}, "0|1.02|1.99|3.01", "0|1.02|1.99|3.01|4"},
		{
			Spec{},
			"1700000000.001|1700000000.002|1700000000.003",
			"1700000000.001|1700000000.002|1700000000.003|1700000000.004",
		},
		{Spec{Every: "1"}, "0|2|4", "0|1|2|3|4|5"},
		{Spec{}, "2023-11|2023-12|2024-02", "2023-11|2023-12|2024-01|2024-02|2024-03"},
		{Spec{}, "202311|202312|202401", "2023-11|2023-12|2024-01|2024-02"},
		{Spec{}, "20240228|20240229|20240301", "2024-02-28|2024-02-29|2024-03-01|2024-03-02"},
		{Spec{}, "2023;11|2023;Dec", "2023-11|2023-12|2024-01"},
		{Spec{}, "2023-Q3|2023-Q4", "2023-07|2023-10|2024-01"},
		{Spec{}, "Nov 2023|December 2023", "2023-11|2023-12|2024-01"},
		{Spec{}, "2023-11-30|2023-12-31", "2023-11-30|2023-12-31|2024-01-31|2024-02-29|2024-03-31"},
		{Spec{}, "2023-12-30|2024-01-30", "2023-12-30|2024-01-30|2024-02-29|2024-03-30"},
		{Spec{}, "2023-01-01|2024-01-01", "2023-01-01|2024-01-01|2025-01-01"},
		{Spec{}, "2024-01-01|2024-01-29|2024-02-26", "2024-01-01|2024-01-29|2024-02-26|2024-03-25"},
		{Spec{}, "12.01.2024|13.01.2024", "2024-01-12|2024-01-13|2024-01-14"},
		{Spec{}, "1/12/24|1/13/24", "2024-01-12|2024-01-13|2024-01-14"},
		{Spec{DateOrder: "dmy"}, "01/02/99|01/03/99", "1999-02-01|1999-03-01|1999-04-01"},
		{
			Spec{},
			"Mar 1, 2024 11:30 AM|1-Mar-2024 12:30 pm",
			"2024-03-01 11:30:00|2024-03-01 12:30:00|2024-03-01 13:30:00",
		},
		{
			Spec{},
			"2024-03-01;23:59:59,5|2024-03-02;00:00:00",
			"2024-03-01 23:59:59.5|2024-03-02 00:00:00|2024-03-02 00:00:00.5",
		},
		{Spec{}, "2024;3;1;23|2024;3;2;0", "2024-03-01 23:00:00|2024-03-02 00:00:00|2024-03-02 01:00:00"},
		{Spec{}, "9:59:59|10:00:00", "09:59:59|10:00:00|10:00:01"},
		{
			Spec{},
			"2024-03-31T01:00+01:00|2024-03-31T03:00+0200",
			"2024-03-31T01:00:00+01:00|2024-03-31T03:00:00+02:00|2024-03-31T04:00:00+02:00",
		},
		{
			Spec{},
			"2024-11-02 00:00-07:00|2024-11-03 00:00-07:00|2024-11-04 00:00-08:00",
			"2024-11-02T00:00:00-07:00|2024-11-03T00:00:00-07:00|2024-11-04T00:00:00-08:00|2024-11-05T00:00:00-08:00",
		},
		{
			Spec{},
			"2020-03-01 00:00+03:30|2020-04-01 00:00+04:30",
			"2020-03-01 00:00:00|2020-04-01 00:00:00|2020-05-01 00:00:00",
		},
		{
			Spec{},
			"2024-11-03 1:00 AM EDT|2024-11-03 1:00 AM EST",
			"2024-11-03T01:00:00-04:00|2024-11-03T01:00:00-05:00|2024-11-03T02:00:00-05:00",
		},
		{Spec{Zone: "Asia/Shanghai"}, "2024-01-01 08:00 CST|2024-01-01 09:00 CST", "2024-01-01T08:00:00+08:00"},
		{berlin, "2024-03-31 01:00 MEZ|2024-03-31 03:00 MESZ", "2024-03-31T01:00:00+01:00|2024-03-31T03:00:00+02:00"},
		{
			Spec{},
			"2024-03-31 01:00 Europe/Paris|2024-03-31 03:00 Europe/Paris",
			"2024-03-31T01:00:00+01:00|2024-03-31T03:00:00+02:00",
		},
		{
			Spec{},
			"13.01.2024 00:00 - 13.01.2024 00:15 (CET)|13.01.2024 00:15 - 00:30 (CET)",
			"2024-01-13T00:00:00+01:00|2024-01-13T00:15:00+01:00",
		},
		{Spec{}, "2024-01-01/2024-01-07|2024-01-08/2024-01-14", "2024-01-01|2024-01-08|2024-01-15"},
		{Spec{}, "08:00-08:15|08:15-08:30", "08:00:00|08:15:00|08:30:00"},
		{Spec{}, "23:59:58|23:59:59|00:00:01", "23:59:58|23:59:59|00:00:00|00:00:01"},
		{Spec{}, "0:00|13:00|26:00", "00:00:00|13:00:00|26:00:00|39:00:00"},
		{
			berlin,
			"2024-03-31 01:00|2024-03-31 03:00",
			"2024-03-31T01:00:00+01:00|2024-03-31T03:00:00+02:00|2024-03-31T04:00:00+02:00",
		},
		{
			berlin,
			"2024-10-27 02:00|2024-10-27 02:00",
			"2024-10-27T02:00:00+02:00|2024-10-27T02:00:00+01:00|2024-10-27T03:00:00+01:00",
		},
		{
			berlin,
			"2024-10-27 02:30|2024-10-27 03:00",
			"2024-10-27T02:30:00+01:00|2024-10-27T03:00:00+01:00|2024-10-27T03:30:00+01:00",
		},
		{berlin, "2024-03-29|2024-03-30", "2024-03-29|2024-03-30|2024-03-31|2024-04-01"},
	} {
		axis, err := build(c.spec, c.times)
		if err != nil {
			t.Errorf("%s: %v", c.times, err)
			continue
		}
		checkLabels(t, axis.Label, c.want)
	}
}

func TestFaultsNameTheSample(t *testing.T) {
	for _, c := range []struct {
		spec   Spec
		times  string
		sample int
		want   string
	}{
		{Spec{}, "1|2|2|3", 2, "repeats"},
		{Spec{}, "1|2|3|1", 3, "backwards"},
		{Spec{}, "3|2|1", 1, "backwards"},
		{Spec{}, "0|1|2|3.5|4.5", 3, "uneven"},
		{Spec{}, "0|1|2|1e9", 3, "too many"},
		{Spec{}, "5", 0, "--every"},
		{Spec{}, "0|1|2|3.5|4.5", 3, "--resample"},
		{Spec{}, "24/03/13|24/03/14|24/03/15", 0, "ymd"},
		{Spec{}, "0|0.01|0.03|0.04|0.05|0.06|0.08|0.09|0.1|0.11|0.13|0.14", 2, "rounded"},
		{Spec{}, "930|940|950|1000", 3, "hhmm"},
		{Spec{Every: "1"}, "0|1.2|2.4|3.6|4.8|6|7.2|8.4", 6, "rate strays"},
		{Spec{}, "01/01/2024|01/02/2024|01/03/2024", 1, "--date-order"},
		{Spec{}, "2024-03-31 00:00|2024-03-31 01:00|2024-03-31 03:00", 2, "give the zone"},
		{Spec{}, "2024-11-03 01:40|2024-11-03 01:50|2024-11-03 01:00", 2, "give the zone"},
		{Spec{Zone: "Europe/Berlin"}, "2024-03-31 01:00|2024-03-31 02:00", 1, "does not exist"},
	} {
		_, err := build(c.spec, c.times)
		at, ok := errors.AsType[*SampleError](err)
		if !ok || at.Sample != c.sample || !strings.Contains(at.Cause, c.want) {
			t.Errorf("%s: got %#v, want %q at sample %d", c.times, err, c.want, c.sample)
		}
	}
	for _, times := range []string{
		"2023-02-29", "13/01/2024|01/14/2024", "1|2024-01-01", "2024-01-01 10:00Z|2024-01-01 11:00",
		"2024;13", "1,2,33", "3.6564-",
	} {
		if _, err := build(Spec{Every: "1d"}, times); err == nil {
			t.Errorf("%s was accepted", times)
		}
	}
}

func TestColumnsOutOfOrderAreRefused(t *testing.T) {
	for _, names := range [][]string{{"month", "year"}, {"Year", "Day"}, {"week", "year"}} {
		if _, err := NewBuilder(Spec{}, names); err == nil {
			t.Errorf("%v was accepted", names)
		}
	}
}

func TestJitterAndDropouts(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 50 {
		step := math.Pow(10, 6*random.Float64()-3)
		b, _ := NewBuilder(Spec{}, []string{"t"})
		var want []int
		for i := 0; i < 2000; i++ {
			b.AddNumber(step * (float64(i) + 0.4*random.Float64()))
			if want = append(want, i); random.IntN(50) == 0 {
				i += random.IntN(30)
			}
		}
		_, got, err := b.Build([]int{0}, 1e6)
		if err != nil || got[len(got)-1] != want[len(want)-1] {
			t.Fatalf("trial %d, step %g: %v", trial, step, err)
		}
	}
}

// Intervals that vary as much as jitter's, but at random, follow no grid.
func TestWanderingTimesAreUneven(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for trial := range 50 {
		b, _ := NewBuilder(Spec{}, []string{"t"})
		for now := 0.0; now < 200; now += 0.6 + 0.8*random.Float64() {
			b.AddNumber(now)
		}
		if _, _, err := b.Build([]int{0}, 1e6); err == nil {
			t.Errorf("trial %d was accepted", trial)
		}
	}
}

func TestStartAndEvery(t *testing.T) {
	for _, c := range []struct {
		spec Spec
		want string
	}{
		{Spec{Every: "0.1"}, "0|0.1|0.2|0.3"},
		{Spec{Start: "5", Every: "250ms"}, "5|5.25"},
		{Spec{Start: "1700", Every: "1year"}, "1700|1701"},
		{Spec{Start: "1958", Every: "1 month"}, "1958-01|1958-02"},
		{Spec{Start: "2024-02-29", Every: "1mo"}, "2024-02-29|2024-03-31"},
		{Spec{Start: "2024-02-28", Every: "2 weeks"}, "2024-02-28|2024-03-13"},
		{Spec{Start: "2016-01-01", Every: "10min"}, "2016-01-01 00:00:00|2016-01-01 00:10:00"},
		{
			Spec{Start: "2024-03-30 12:00", Every: "1d", Zone: "CET"},
			"2024-03-30T12:00:00+01:00|2024-03-31T12:00:00+02:00",
		},
		{
			Spec{Start: "01/02/2024 08:00", Every: "1h", Zone: "-05:00", DateOrder: "mdy"},
			"2024-01-02T08:00:00-05:00|2024-01-02T09:00:00-05:00",
		},
	} {
		clock, err := c.spec.Clock()
		if err != nil {
			t.Fatal(c.spec, err)
		}
		checkLabels(t, clock.Label, c.want)
	}
}

func TestStoredClockAligns(t *testing.T) {
	axis, err := build(Spec{}, "1958-01|1958-02")
	if err != nil {
		t.Fatal(err)
	}
	var stored Clock
	data, err := json.Marshal(axis.Clock())
	if err != nil || json.Unmarshal(data, &stored) != nil || stored.Validate() != nil {
		t.Fatalf("the clock %s does not come back: %v", data, err)
	}
	if got, want := stored.Value(14), time.Date(1959, 3, 1, 0, 0, 0, 0, time.UTC).Unix(); got != float64(want) {
		t.Errorf("got %v, want %v", got, want)
	}
	const fault = math.MinInt
	for times, want := range map[string]int{
		"2008-03|2008-04": 602, "1957-12|1958-01": -1,
		"2008-03-16|2008-04-16": fault, "2008-03|2008-06": fault, "1|2": fault,
	} {
		other, _ := build(Spec{}, times)
		if got, err := stored.StepsTo(other.Clock()); (err != nil) != (want == fault) || err == nil && got != want {
			t.Errorf("%s: got %d, %v; want %d", times, got, err, want)
		}
	}
}
