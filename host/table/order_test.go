package table_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpx/gpx/host/table"
)

// saveLines writes a file whose lines are separated by | in text.
func saveLines(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "sales.csv")
	if err := os.WriteFile(path, []byte(strings.ReplaceAll(text, "|", "\n")+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// valuesAndNext gives a table's first column and the time after its last, or else the error.
func valuesAndNext(got *table.Table, err error) string {
	if err != nil {
		return err.Error()
	}
	if got.Time == nil {
		return fmt.Sprint(got.Columns[0].Values, " untimed")
	}
	return fmt.Sprint(got.Columns[0].Values, " ", got.Time.Label(got.Len()))
}

func TestSeriesAsAnalystsSaveThem(t *testing.T) {
	for _, c := range []struct{ text, zone, want string }{
		{"date,y|2024-03,3|2024-02,2|2024-01,1", "", "[1 2 3] 2024-04"},
		{"year,y|2024,4|2023,3|2022,|2021,1", "", "[1 NaN 3 4] 2025"},
		{"date,y|2024-03,3|2024-01,1|2024-06,6|2024-02,2|2024-05,5", "", "[1 2 3 NaN 5 6] 2024-07"},
		{
			"time,y|2024-10-27 03:00,6|2024-10-27 02:30,5|2024-10-27 02:00,4|" +
				"2024-10-27 02:30,3|2024-10-27 02:00,2|2024-10-27 01:30,1",
			"Europe/Paris",
			"[1 2 3 4 5 6] 2024-10-27T03:30",
		},
		{"date,y|2024-01,1|2024-02,2|2025-03,3|2024-04,4|2024-05,5", "", "line 5: the time goes backwards"},
		{"date,y|2024-03,3|2024-02,2|2024-02,2|2024-01,1", "", "line 3: the time 2024-02 repeats"},
		{"date,y|01.11.2023,1|01.12.2023,2|01.01.2024,3", "", "[1 2 3] 2024-02-01"},
		{"date,y|1/1/2024,3|12/1/2023,2|11/1/2023,1", "", "[1 2 3] 2024-02-01"},
		{"date,y|01.01.2024,1|01.02.2024,2|01.03.2024,3", "", "day first or month first"},
		{"date,y|01.07.2022,1|01.07.2023,2|01.07.2024,3", "", "day first or month first"},
		{"month,y|Nov-23,1|Dec-23,2|Jan-24,3|Mar-24,5", "", "[1 2 3 NaN 5] 2024-04"},
		{"day,y|Jan-23,1|Jan-24,2|Jan-25,3", "", "a day or a year"},
		{"period,y|2023M11,1|2023M12,2|2024M01,3|2024M03,5", "", "[1 2 3 NaN 5] 2024-04"},
		{"week,y|2020-W52,1|2020-W53,2|2021-W01,3|2021-W03,5", "", "[1 2 3 NaN 5] 2021-01-25"},
	} {
		req := table.Request{Options: table.Options{Zone: c.zone}, Columns: []string{"y"}, AnyOrder: true}
		got := valuesAndNext(table.Read(t.Context(), []string{saveLines(t, c.text)}, req))
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", c.text, got, c.want)
		}
	}
}

func TestYearsThatRunBackwardsAreNotReadAsTheyStand(t *testing.T) {
	path := saveLines(t, "year,y|2024,3|2023,2|2022,1")
	got := valuesAndNext(table.Read(t.Context(), []string{path}, table.Request{Columns: []string{"y"}}))
	if !strings.Contains(got, "goes backwards") || !strings.Contains(got, "--time none") {
		t.Error(got)
	}
}

func TestOneGroupsBadTimesCostTheOthersNothing(t *testing.T) {
	path := saveLines(t, "id,year,month,y|a,2024,1,1|a,2024,2,2|a,2024,4,4|b,2024,1,1|b,2024,1,1|b,2024,2,2|b,2024,3,3")
	all, err := table.ReadGroups(t.Context(), path, "id", table.Request{Columns: []string{"y"}})
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []string{"[1 2 NaN 4] 2024-05", "line 6: the time 2024-01 repeats"} {
		if got := valuesAndNext(all.Groups[i].Table, all.Groups[i].Err); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
