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
	text := "Shop,day,y\na,01/11/2024,1\nb,01/02/2024,5\na,01/12/2024,2\nb,01/03/2024,6\nback,01/12/2024,1\na,01/14/2024,4\nback,01/11/2024,1\nTotal,02/01/2024,9\n"
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	all, err := table.ReadGroups(t.Context(), path, "shop", table.Request{Options: table.Options{Time: []string{"day"}}, Columns: []string{"y"}})
	if err != nil || all.Column != "Shop" || len(all.Groups) != 4 {
		t.Fatal(all, err)
	}
	// Only a shows that the month comes first, and Total has no step of its own.
	for i, want := range []string{"a [1 2 NaN 4] 2024-01-15", "b [5 6] 2024-01-04", "line 8: the time goes backwards", "Total [9] 2024-02-02"} {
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
