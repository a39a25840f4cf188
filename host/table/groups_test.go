package table_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpx/gpx/host/table"
)

func TestGroupsHaveTheirOwnTimesAndFaults(t *testing.T) {
	path := filepath.Join(t.TempDir(), "shops.csv")
	text := "Shop,day,y\na,01/11/2024,1\nb,01/02/2024,5\na,01/12/2024,2\nb,01/03/2024,6\n" +
		"back,01/12/2024,1\na,01/14/2024,4\nback,01/11/2024,1\nTotal,02/01/2024,9\n"
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	req := table.Request{Options: table.Options{Time: []string{"day"}}, Columns: []string{"y"}}
	all, err := table.ReadGroups(t.Context(), path, "shop", req)
	if err != nil || all.Column != "Shop" || len(all.Groups) != 4 {
		t.Fatal(all, err)
	}
	// Only a shows that the month comes first, and Total has no step of its own.
	for i, want := range []string{
		"a [1 2 NaN 4] 2024-01-15", "b [5 6] 2024-01-04", "line 8: the time goes backwards", "Total [9] 2024-02-02",
	} {
		g := all.Groups[i]
		got := fmt.Sprint(g.Err)
		if g.Err == nil {
			got = fmt.Sprint(g.ID, " ", g.Table.Columns[0].Values, " ", g.Table.Time.Label(g.Table.Len()))
		}
		if !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// groupsOf words each group of a file whose lines are parted by |: its id, step, values and next time, or its fault.
func groupsOf(t *testing.T, content string, req table.Request) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "shops.csv")
	if err := os.WriteFile(path, []byte(strings.ReplaceAll(content, "|", "\n")+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	all, err := table.ReadGroups(t.Context(), path, "id", req)
	if err != nil {
		return err.Error()
	}
	var each []string
	for _, g := range all.Groups {
		if g.Err != nil {
			return g.Err.Error()
		}
		each = append(each, fmt.Sprint(g.ID, " ", g.Table.Columns[0].Values, " ", g.Table.Time.Label(g.Table.Len())))
	}
	return strings.Join(each, "; ")
}

func TestIDsAreExactText(t *testing.T) {
	for content, want := range map[string]string{
		"id,t,y|#1,1,5|#1,2,6|#2,1,7|#2,2,8":                    "#1 [5 6] 3; #2 [7 8] 3",
		"id,t,y|1,1,5|1,2,6|01,1,1|01,2,2|# late|#2,1,7|#2,2,8": "1 [5 6] 3; 01 [1 2] 3; #2 [7 8] 3",
		"id,t,y|NA,1,5|NA,2,6|null,1,7|null,2,8":                "NA [5 6] 3; null [7 8] 3",
		"id,t,y|a b,1,5|a\u00a0b,2,6|\ufeffa b\u200b,3,7":       "a b [5 6 7] 4",
		"id,t,y|caf\u00e9,1,5|cafe\u0301,2,6":                   "caf\u00e9 [5 6] 3",
		"id,t,y|a,1,5|,2,6|b,1,7|,2,8":                          "a [5 6] 3; b [7 8] 3",
		"id,t,y|a,1,5|a,2,6|,3,7|,4,8":                          `shops.csv line 4 has no id in column "id"; fill it in`,
		"id,t,y|a,1,5|,2,6|b,1,7|b,2,8":                         `shops.csv line 3 has no id in column "id"; fill it in`,
	} {
		req := table.Request{Options: table.Options{Time: []string{"t"}}, Columns: []string{"y"}}
		if got := groupsOf(t, content, req); got != want {
			t.Errorf("%+q gives %+q, want %+q", content, got, want)
		}
	}
}

func TestSlowSeriesTakeTheStepOfTheFile(t *testing.T) {
	const daily = "id,t,y|a,1,1|a,2,1|a,3,1|a,4,1|a,5,1|a,6,1|a,7,1|a,8,1|a,9,1|"
	for _, c := range []struct{ rows, absent, want string }{
		{"b,1,2|b,4,2|b,7,2", "", "b [2 2 2] 10"},
		{"b,1,2|b,4,2|b,6,2", "", "b [2 NaN NaN 2 NaN 2] 7"},
		{"b,1,2|b,4,2|b,6,2", "zero", "b [2 0 0 2 0 2 0 0 0] 10"},
	} {
		req := table.Request{Options: table.Options{Time: []string{"t"}, Absent: c.absent}, Columns: []string{"y"}}
		if got := groupsOf(t, daily+c.rows, req); !strings.HasSuffix(got, c.want) {
			t.Errorf("%s gives %s, want %s", c.rows, got, c.want)
		}
	}
}

func TestTimesAcrossTheColumns(t *testing.T) {
	for _, c := range []struct{ content, want string }{
		{"id,unit,2020,2021,2022,2023|a,t,1,2,3,4|b,t,..,6,7,", "a [1 2 3 4] 2024; b [6 7] 2023"},
		{"Source,Office,,|,,,|id,2020,2021,2022|a,1.5,2,3|b,4,5,6", "a [1.5 2 3] 2023; b [4 5 6] 2023"},
		{"id,Y2020,Y2020F,Y2021,Y2021F,Y2022,Y2022F|a,1,A,2,A,3,E", "a [1 2 3] 2023"},
		{"id,2024-01-03,2024-01-02,2024-01-01|a,3,2,1|b,6,5,4", "a [1 2 3] 2024-01-04; b [4 5 6] 2024-01-04"},
		{"id,Year,Q1,Q2,Q3,Q4,Total|a,2022,1,2,3,4,10|a,2023,5,6,,,11", "a [1 2 3 4 5 6] 2023-07"},
		{"id,2020,2021p,2022*|a,1,2,3", "a [1 2 3] 2023"},
		{"Output|id,2010/11,2011/12,2012/13|a,1,2,3", "a [1 2 3] 2013"},
		{
			"id,Year,ene,feb,mar,abr,may,jun,jul,ago,sep,oct,nov,dic|a,2022,1,2,3,4,5,6,7,8,9,10,11,12",
			"a [1 2 3 4 5 6 7 8 9 10 11 12] 2023-01",
		},
		{"id,month,2020,2021,2022|a,Jan,1,3,5|a,Jul,2,4,6", "a [1 2 3 4 5 6] 2023-01"},
		{"id,Jahr,Oct,Nov,Dec|a,2022,1,2,3|b,2022,4,5,6", "a [1 2 3] 2023-01; b [4 5 6] 2023-01"},
		{
			"id,day,00:00,08:00,16:00|a,2024-01-01,1,2,3|a,2024-01-02,4,5,6|b,2024-01-02,,7,8",
			"a [1 2 3 4 5 6] 2024-01-03 00:00:00; b [7 8] 2024-01-03 00:00:00",
		},
	} {
		if got := groupsOf(t, c.content, table.Request{Columns: []string{table.Value}, AnyOrder: true}); got != c.want {
			t.Errorf("%s gives %s, want %s", c.content, got, c.want)
		}
	}
}

func TestHeadingsThatWouldLoseOrMoveValuesAreRefused(t *testing.T) {
	for content, want := range map[string]string{
		"id,Jan 2021,Feb 2021,Mrz 2021,Apr 2021|a,1,2,3,4":               `"Mrz 2021" among them is not read`,
		"id,Y2020,Y2021,Y2022,2023 (est)x|a,1,2,3,4":                     `"2023 (est)x" among them is not read`,
		"id,2020,2020,2021,2021|a,1,2,3,4":                               `"2020" comes twice`,
		"id,Year,Nov,Dec,Jan|a,2020,1,2,3":                               `"Jan" follows "Dec"`,
		"id,day,08:00,16:00,00:00|a,2024-01-01,1,2,3|a,2024-01-02,1,2,3": `"00:00" follows "16:00"`,
	} {
		if got := groupsOf(t, content, table.Request{Columns: []string{table.Value}}); !strings.Contains(got, want) {
			t.Errorf("%s gives %s, want %s", content, got, want)
		}
	}
}

func TestAMistypedDateZeroesNoSeries(t *testing.T) {
	req := table.Request{Options: table.Options{Time: []string{"t"}, Absent: "zero"}, Columns: []string{"y"}}
	got := groupsOf(t, "id,t,y|a,1,1|a,2,1|a,3,1|a,4,1|b,1,1|b,2,1|b,3,1|b,40,1", req)
	if !strings.Contains(got, "line 9: its time lies far after all others") {
		t.Error(got)
	}
}
