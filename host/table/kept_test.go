package table

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestMoneyAndMarksOfGaps(t *testing.T) {
	for content, want := range map[string][]float64{
		`k,y|1,"$2,002.90"|2,-$5.00|3,($7.25)|4,$ 8`: {2002.9, -5, -7.25, 8},
		`k,y|1,"$1,234"|2,"$2,500"`:                  {1234, 2500},
		"k;y|1;2.002,90 €|2;-5,00 €":                 {2002.9, -5},
		`k,y|1,null|2,.|3,None|4,<NA>|5,4`:           {gap, gap, gap, gap, 4},
	} {
		equal(t, values(mustRead(t, request("y", Options{}), piped(t, content))), [][]float64{want})
	}
	refused(t, `line 3, column "y": "€2" is in another currency`, request("y", Options{}), piped(t, "k,y|1,$1|2,€2"))
}

func TestTimesInNumbersAndInTwoColumns(t *testing.T) {
	for _, c := range []struct{ content, want string }{
		{"date,y|45292.5,1|45293.5,2", "2024-01-01 12:00:00|2024-01-03 12:00:00"},
		{"Date,y|45292,1|45323,2|45352,3", "2024-01-01|2024-04-01"},
		{"date,y|45292,1|45292.042,2|45292.083,3", "2024-01-01 00:00:00|2024-01-01 03:00:00"},
		{"time,y|45292,1|45293,2", "45292|45294"},
		{
			"date,hour,y|2024-01-01,23,1|2024-01-01,24,2|2024-01-02,1,3|2024-01-02,2,3",
			"2024-01-01 22:00:00|2024-01-02 02:00:00",
		},
		{
			"date,hour,y|2024-01-01,22,1|2024-01-01,23,2|2024-01-02,0,3|2024-01-02,1,3",
			"2024-01-01 22:00:00|2024-01-02 02:00:00",
		},
		{"year,week,y|2020,52,1|2020,53,2|2021,1,3", "2020-12-21|2021-01-11"},
	} {
		got := mustRead(t, request("y", Options{}), piped(t, c.content))
		equal(t, got.Time.Label(0)+"|"+got.Time.Label(got.Len()), c.want)
	}
	// A model that was trained on the counts goes on with them.
	req := request("y", Options{})
	req.Step = &Clock{Step: 1}
	equal(t, mustRead(t, req, piped(t, "date,y|45292,1|45293,2")).Time.Label(0), "45292")
}

func TestAbsentStepsAreZeros(t *testing.T) {
	const sales = "d,u,y|2024-01-01,1,5|2024-01-04,1,6|2024-01-09,1,7"
	got := mustRead(t, request("y", Options{Absent: "zero"}), piped(t, sales))
	equal(t, values(got), [][]float64{{5, 0, 0, 6, 0, 0, 0, 0, 7}})
	equal(t, got.Row, []int{0, 1, 2, 3, 4, 5, 6, 7, 8})
	req := request("u,y", Options{Absent: "zero"})
	req.Inputs = 1
	refused(t, `2024-01-02 has no row, and --absent zero cannot tell what "u" was`, req, piped(t, sales))
}

func TestSumsLeaveOutAStepThatOnlyBegan(t *testing.T) {
	content := "t,u,y"
	for tick := 2; tick < 27; tick++ {
		content += fmt.Sprintf("|%d,3,1", tick)
	}
	req := request("u,y", Options{Resample: "4", Aggregate: []string{"sum"}})
	req.Inputs = 1
	got := mustRead(t, req, piped(t, content))
	equal(t, values(got), [][]float64{{3, 3, 3, 3, 3}, {4, 4, 4, 4, 4}})
	equal(t, got.Time.Label(0), "4")
	req.Aggregate = []string{"U=sum"}
	equal(t, values(mustRead(t, req, piped(t, content)))[0][0], 12)
	req.Aggregate = []string{"v=sum"}
	refused(t, "names none of the columns", req, piped(t, content))
}

func TestWhatAMeterMissedIsNoZero(t *testing.T) {
	content := "t,y"
	for tick := range 24 {
		switch tick {
		case 5:
			content += "|5,-9999"
		case 9:
			content += "|9,"
		case 14:
		default:
			content += fmt.Sprintf("|%d,1", tick)
		}
	}
	got := mustRead(t, request("y", Options{Resample: "4", Aggregate: []string{"sum"}}), piped(t, content))
	equal(t, values(got), [][]float64{{4, gap, gap, gap, 4, 4}})
	got = mustRead(t, request("y", Options{Resample: "4"}), piped(t, content))
	equal(t, values(got), [][]float64{{1, 1, 1, 1, 1, 1}})
}

func TestLaterRowsNumberTheirHoursAsEarlierOnesDid(t *testing.T) {
	const later = "date,hour,y|2024-01-02,1,1|2024-01-02,2,1|2024-01-02,3,1"
	for hours, want := range map[[2]int]string{{23, 24}: "2024-01-02 00:00:00", {0, 1}: "2024-01-02 01:00:00"} {
		req := request("y", Options{Time: []string{"date", "hour"}})
		earlier := fmt.Sprintf("date,hour,y|2024-01-01,%d,1|2024-01-01,%d,1", hours[0], hours[1])
		req.Step = new(mustRead(t, req, piped(t, earlier)).Time.Clock())
		equal(t, mustRead(t, req, piped(t, later)).Time.Label(0), want)
	}
}

func TestAFileForEachSignal(t *testing.T) {
	folder := t.TempDir()
	file := func(name, content string) string {
		path := filepath.Join(folder, name)
		if err := os.WriteFile(path, []byte(strings.ReplaceAll(content, "|", "\n")), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	valve, level := file("a.csv", "time,u|0,1|1,2|2,3|"), file("b.csv", "y;time|5,5;1|6,5;2|7,5;3|")
	want := [][]float64{{1, 2, 3, gap}, {gap, 5.5, 6.5, 7.5}}
	got := mustRead(t, request("u,y", Options{}), valve, level)
	equal(t, values(got), want)
	equal(t, len(got.Experiments), 1)
	named := file("y.csv", "time,reading|1,5.5|2,6.5|3,7.5|")
	equal(t, values(mustRead(t, request("u,y", Options{}), named, valve)), want)
	refused(t, `a.csv: unknown column "y"`, request("u,y", Options{}), file("both.csv", "time,u,y|0,1,2|1,1,2|"), valve)
	refused(t, `a.csv: unknown column "y"`, request("u,y,z", Options{}), valve, level)
}

func TestASmallGzipFileKeepsToTheMemory(t *testing.T) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	fmt.Fprint(w, "y\n", strings.Repeat("1\n", 1<<20))
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	req, path := request("y", Options{}), save(t, packed.String())
	equal(t, mustRead(t, req, path).Len(), 1<<20)
	req.Memory = 1 << 20
	refused(t, "unpacks to more than the 1.0 MiB that --memory allows", req, path)
}
