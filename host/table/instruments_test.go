package table

import (
	"fmt"
	"strings"
	"testing"
)

// lines writes twelve samples, u = i and y = 20 + i/4, each by a format that takes i and y.
func lines(format string, from, to int) string {
	var b strings.Builder
	for i := from; i < to; i++ {
		fmt.Fprintf(&b, format+"\n", i, 20+float64(i)/4)
	}
	return b.String()
}

func TestSameSamplesFromManyInstruments(t *testing.T) {
	all := func(format string) string { return lines(format, 0, 12) }
	csv := all("%d,%.2f")
	segment := "\t\nChannels\t2\t\t\nSamples\t6\t6\t\nDate\t2024/03/14\t2024/03/14\t\nX0\t0.0E+0\t0.0E+0\t\n" +
		"***End***\t\t\t\nX_Value\tu\ty\tComment\n"
	names := Options{Names: []string{"u", "y"}}
	for name, c := range map[string]struct {
		content, columns string
		options          Options
		note             string
	}{
		"metadata of numbers": {content: "Operator\tlab\n" + segment + all("\t%d\t%.2f")},
		"segments": {
			content: "Operator\tlab\n" + segment + lines("\t%d\t%.2f", 0, 6) + segment + lines("\t%d\t%.2f", 6, 12),
			note:    "line 22 follows a repeated header",
		},
		"pages": {
			content: "Page 1\nu,y\nV,m\n" + lines("%d,%.2f", 0, 5) +
				"\nPage 2\nu,y\nV,m\n" + lines("%d,%.2f", 5, 12) + "Page 3\nu,y\nV,m\n",
		},
		"numbered channels": {
			content: "x-axis,3,1\nsecond,Volt,Volt\n" + all("-%[1]d.5,%[1]d,%.2[2]f"),
			columns: "3,1",
		},
		"numbers beside units": {
			content: "X,u,y,Start,\nSequence,Volt,Volt,-7.2e-04\n" + all("%[1]d,%[1]d,%.2[2]f,"),
		},
		"row numbers":              {content: "Plot: hall, east\n#,u,y,Event,End\n" + all("1%02[1]d,%[1]d,%.2[2]f")},
		"comment mark in a name":   {content: "%u,y\n" + csv, columns: "%u,y"},
		"left over before a reset": {content: "7,1.25\n8,1.50\nu,y\n" + csv, note: "line 3 is the header"},
		"cut first line": {
			content: "=~= log 2024.03.14 =~=\n.25\n" + csv,
			options: names,
			note:    "line 2 is cut short",
		},
		"cut first number": {
			content: "=~= log =~=\n5,1.25\n" + all("%d.00,%.2f"),
			options: names,
			note:    "line 2 is cut short",
		},
		"cut last line":   {content: "u,y\n" + csv + "12", note: "line 14 is cut short"},
		"cut last number": {content: "u,y\n" + csv + "12,2", note: "line 14 is cut short"},
		"pairs":           {content: all("u:%d,y:%.2f")},
		"pairs, cut": {
			content: "9,y:1.25\n" + all("u:%d,y:%.2f") + "u:12,y:2",
			note:    "line 14 is cut short",
		},
		"pairs and messages": {
			content: "Booting\nrate: 10\n" + lines("u=%d y=%.2f", 0, 6) +
				"WiFi lost\n" + lines("y=%.2[2]f\tu=%[1]d", 6, 12),
		},
		"pairs with units":          {content: all("Pump 1: %d %%, Tank level: %.2f m3"), columns: "pump 1,tank level"},
		"pairs with decimal commas": {content: strings.ReplaceAll(all("u:%d;y:%.2f"), ".", ",")},
		"pairs, a line each":        {content: all(">u:%d\n>y:%.2f")},
		"pairs, stamped": {
			content: all("12:00:%02[1]d.106 -> u:%[1]d,y:%.2[2]f"),
			note:    `taken from column "time"`,
		},
		"pairs, stamped in bursts": {content: all("[12:00:01.106] u:%d y:%.2f")},
		"windows-1252": {
			content: strings.Repeat("# a long preamble\n", 100) + "u,\xb5 \xb0C\n" + csv,
			columns: "u,µ °C",
		},
		"late utf-8": {
			content: strings.Repeat("# a long preamble\n", 100) + "u,µ °C\n" + csv,
			columns: "u,µ °C",
		},
		"tags by time": {
			content: "t,tag,v\n" + all("%[1]d,u,%[1]d\n%[1]d,w,x\n%[1]d,y,%.2[2]f"),
			options: Options{Time: []string{"t"}},
		},
		"tags by tag": {
			content: "Tag;Stamp;Value;Flags\n" +
				all("y;2024-01-01 08:%02d;%.2f;0") + all("u;2024-01-01 08:%02[1]d;%[1]d;0"),
		},
	} {
		t.Run(name, func(t *testing.T) {
			if c.columns == "" {
				c.columns = "u,y"
			}
			got := mustRead(t, request(c.columns, c.options), save(t, c.content))
			want := make([][]float64, 2)
			var rows []int
			for i := range 12 {
				want[0], want[1], rows = append(want[0], float64(i)), append(want[1], 20+float64(i)/4), append(rows, i)
			}
			equal(t, values(got), want)
			equal(t, got.Row, rows)
			equal(t, len(got.Experiments), 1)
			noted(t, got, c.note)
		})
	}
}

func TestRepeatedHeaderBeginsARunIfTheCountRestarts(t *testing.T) {
	path := save(t, strings.Repeat("t,y\n"+lines("%d,%.2f", 0, 4), 2))
	for _, o := range []Options{{}, {Time: []string{"t"}}} {
		got := mustRead(t, request("y", o), path).Experiments
		equal(t, got, []Experiment{{"log.csv", 0, 4}, {"log.csv line 7", 4, 8}})
	}
}

func TestSwitchPositions(t *testing.T) {
	got := mustRead(t, request("pump,valve", Options{}), save(t, "No,pump,valve\n1,ON,Closed\n2,off,Open\n3,,Open\n"))
	equal(t, values(got), [][]float64{{1, 0, gap}, {0, 1, 1}})
}

func TestErrorCellsAreNotComments(t *testing.T) {
	errorValues := []string{"#N/D", "#N/B", "#Н/Д", "#¡DIV/0!", "#¿NOMBRE?", "#NV", "#PUUTTUU!", "#UNHEARD", "####"}
	for _, value := range errorValues {
		path := save(t, "u;y\n1;2\n"+value+";3\n#4;4\n# a remark\n5;6\n")
		refused(t, `line 3, column "u": "`+value, request("u,y", Options{}), path)
		got := mustRead(t, request("u,y", Options{Missing: []string{value}}), path)
		equal(t, values(got), [][]float64{{1, gap, 5}, {2, 3, 6}})
	}
	refused(t, `line 2, column "u"`, request("u,y", Options{}), save(t, "u;y\n#WERT!;#ZAHL!\n1;2\n3;4\n"))
}

func TestMangledPairsAreRefused(t *testing.T) {
	for _, line := range []string{"u:1,y:2u:3,y:4", "u:1 2,y:3"} {
		refused(t, "line 7", request("u,y", Options{}), save(t, lines("u:%d,y:%.2f", 0, 6)+line+"\n"))
	}
}

func TestTags(t *testing.T) {
	const head = "time,tag,value,unit,quality\n0,u,1,%,Good\n0,y,5,K,Good\n1,y,0,K,Bad\n1,u,2,%,Good\n3,u,3,%,Good\n"
	got := mustRead(t, Request{Columns: []string{"U"}, Optional: []string{"y", "z"}}, save(t, head))
	equal(t, got.Columns, []Column{
		{"u", "%", true, []float64{1, 2, gap, 3}},
		{"y", "K", true, []float64{5, gap, gap, gap}},
		{"z", "", false, []float64{gap, gap, gap, gap}},
	})
	equal(t, got.Row, []int{0, 1, -1, 2})
	refused(t, `unknown column "yy"; did you mean "y"?`, request("u,yy", Options{}), save(t, head))
	refused(t, `line 7: "u" has a second value`, request("u", Options{}), save(t, head+"3,u,4,%,Good\n"))
	refused(t, "line 7: the time goes backwards", request("u", Options{}), save(t, head+"2,u,4,%,Good\n"))
	refused(t, "--resample", request("u,y", Options{}), save(t, head+"3.4,y,4,K,Good\n"))

	repeated := strings.Repeat("2024-10-27 02:00,u,1\n2024-10-27 02:00,y,2\n", 2)
	autumn := "when,tag,v\n" + repeated + "2024-10-27 03:00,y,3\n"
	got = mustRead(t, request("u,y", Options{Zone: "Europe/Berlin"}), save(t, autumn))
	equal(t, values(got), [][]float64{{1, 1, gap}, {2, 2, 3}})
}
