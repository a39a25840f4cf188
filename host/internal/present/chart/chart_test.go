package chart

import (
	"bytes"
	"encoding/xml"
	"errors"
	"image/png"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/plot"
)

var nan = math.NaN()

func gallery() Figure {
	rng := rand.New(rand.NewPCG(1, 1))
	var x, y, mean, lower, upper []float64
	for i := range 300 {
		m := 20 + 3*math.Sin(float64(i)/15)
		if i > 100 && i < 115 {
			m = nan
		}
		x, y, mean = append(x, 1.7e9+600*float64(i)), append(y, m+0.4*rng.NormFloat64()), append(mean, m)
		lower, upper = append(lower, m-0.8), append(upper, m+0.8)
	}
	return Figure{Title: "Every mark", Panels: []Panel{
		{Title: "Oven", X: Axis{Date: true}, Y: Axis{Label: "κ (°C)"}, Marks: []Mark{
			Shade{Label: "start", Ranges: []Range{{x[0], x[20]}}},
			Band{Label: "95% band", X: x, Lower: lower, Upper: upper},
			Line{Label: "mean", X: x, Y: mean},
			Points{Label: "measured", X: x, Y: y, Color: Black},
			Limit{Label: "limit", Y: 24},
		}},
		{
			Height: 0.7,
			X:      Axis{Label: "lag"},
			Marks:  []Mark{Stems{Label: "stems", Y: []float64{1, -0.5, 0.2, nan, 0.1}}},
		},
		{Height: 0.7, X: Axis{Log: true}, Y: Axis{Log: true}, Marks: []Mark{
			Line{Label: "a", X: []float64{1, 10, 300}, Y: []float64{1e-6, 1e-3, 1}},
			Line{Label: "b", X: []float64{1, 10, 300}, Y: []float64{0, 1e-2, 1e-4}, Dashed: true},
		}},
		{X: Axis{Label: "RMSE"}, Marks: []Mark{ErrorBars{Names: []string{"tcmc(threshold=1e-4)", "pimc", "cimc"},
			Values: []float64{3, 4, 6}, Lower: []float64{2.5, nan, 4}, Upper: []float64{3.5, nan, 8}}}},
		{Marks: []Mark{Bars{Names: []string{"u(t−1)", "y(t−1)"}, Values: []float64{0.7, 0.3}}}},
	}}
}

func saved(t *testing.T, name string, f Figure) []byte {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := Save(path, f); err != nil {
		t.Fatal(err)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestFormatsRepeat(t *testing.T) {
	for name, magic := range map[string]string{"a.PNG": "\x89PNG", "a.svg": "<?xml", "a.pdf": "%PDF"} {
		data := saved(t, name, gallery())
		if !bytes.HasPrefix(data, []byte(magic)) || !bytes.Equal(data, saved(t, name, gallery())) {
			t.Errorf("%s has the wrong format, or differs the second time", name)
		}
		if bytes.Contains(data, []byte("D:"+time.Now().Format("2006"))) {
			t.Errorf("%s holds today's date", name)
		}
	}
}

func TestRefusals(t *testing.T) {
	if err := CheckPath("plot.jpg"); err == nil || !strings.Contains(err.Error(), ".png, .svg or .pdf") {
		t.Errorf("got %v", err)
	}
	path := filepath.Join(t.TempDir(), "a.svg")
	err := Save(path, Figure{Panels: []Panel{{Marks: []Mark{Line{X: []float64{1}, Y: []float64{1, 2}}}}}})
	if _, statErr := os.Stat(path); err == nil || statErr == nil {
		t.Errorf("unequal lengths gave %v, and a file: %v", err, statErr == nil)
	}
}

func TestTextStaysText(t *testing.T) {
	const name = `</text><script>"&`
	label := name + "\x00\xff\n"
	bars := ErrorBars{Label: label, Names: []string{label}, Values: []float64{1}}
	panel := Panel{Title: label, X: Axis{Label: label}, Y: Axis{Label: label}, Height: 1, Marks: []Mark{bars}}
	svg, err := SVG(Figure{Title: label, Panels: []Panel{panel}})
	if err != nil {
		t.Fatal(err)
	}
	count := 0
	for decoder := xml.NewDecoder(strings.NewReader(svg)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			t.Fatal(err)
		}
		if text, ok := token.(xml.CharData); ok && bytes.HasPrefix(text, []byte(name)) {
			count++
		}
	}
	if count != 6 || strings.Contains(svg, "<script") || !strings.Contains(svg, "sans-serif") {
		t.Errorf("the name stands as text %d times of 6 in\n%s", count, svg)
	}
}

func TestLongSeriesKeepSpikesAndGaps(t *testing.T) {
	y := make([]float64, 1_000_000)
	for i := range y {
		if y[i] = 0.01 * math.Sin(float64(i)); i%2 == 1 || i > 700_000 && i < 800_000 {
			y[i] = nan
		}
	}
	y[333_334] = 1
	figure := Figure{Panels: []Panel{{Marks: []Mark{Line{Y: y}}}}}
	picture, err := png.Decode(bytes.NewReader(saved(t, "a.png", figure)))
	if err != nil {
		t.Fatal(err)
	}
	size := picture.Bounds().Max
	blue := func(x0, x1, y0, y1 int) (count int) { // in hundredths of the picture
		for x := x0 * size.X / 100; x < x1*size.X/100; x++ {
			for y := y0 * size.Y / 100; y < y1*size.Y/100; y++ {
				if r, _, b, _ := picture.At(x, y).RGBA(); b > r+0x2000 {
					count++
				}
			}
		}
		return count
	}
	spike, beside, gap, line := blue(30, 40, 10, 20), blue(45, 100, 0, 70), blue(73, 77, 0, 100), blue(60, 64, 0, 100)
	if spike == 0 || beside > 0 || gap > 0 || line == 0 {
		t.Errorf("blue pixels: %d at the spike, %d beside it, %d in the gap, %d on the line", spike, beside, gap, line)
	}
	figure.Panels[0].Marks = []Mark{Line{Y: y}, Band{Lower: y, Upper: y}, Points{Y: y}, Stems{Y: y}}
	if size := len(saved(t, "a.svg", figure)); size > 200_000 {
		t.Errorf("the SVG has %d bytes", size)
	}
}

func TestOddValuesGiveFinitePictures(t *testing.T) {
	for _, v := range [][]float64{nil, {nan}, {0}, {5, 5}, {-1, -2}, {1, math.Inf(1), math.Inf(-1), 2}, {-1e308, 1e308},
		{1e-320, 2e-320}, {1e-299, 1e299}, {1, 1 + 1e-15}, {1.7e9, 1.7e9 + 1e-3}, {1e11, 1e11 + 1}} {
		for _, axis := range []Axis{{}, {Log: true}, {Date: true}, {Range: Range{1, 2}}} {
			svg, err := SVG(Figure{Panels: []Panel{
				{X: axis, Y: axis, Marks: []Mark{Line{X: v, Y: v}, Band{X: v, Lower: v, Upper: v}, Points{X: v, Y: v},
					Stems{X: v, Y: v}, Limit{Y: nan}, Shade{Ranges: []Range{{nan, 1}, {math.Inf(-1), math.Inf(1)}}}}},
				{X: axis, Marks: []Mark{Bars{Names: make([]string, len(v)), Values: v},
					ErrorBars{Names: make([]string, len(v)), Values: v, Lower: v, Upper: v}}},
			}})
			if err != nil || strings.Contains(svg, "NaN") || strings.Contains(svg, "Inf") {
				t.Errorf("%v on %+v: error %v, or a coordinate is not finite", v, axis, err)
			}
		}
	}
}

func TestTicks(t *testing.T) {
	unix := func(s string) float64 {
		when, err := time.Parse(time.DateTime, s)
		if err != nil {
			t.Fatal(err)
		}
		return float64(when.Unix())
	}
	dates := func(from, to string, zone *time.Location) []plot.Tick {
		return dateTicks(unix(from), unix(to), 4, zone)
	}
	east, ten := time.FixedZone("", 3600), unix("2020-01-01 10:00:00")
	for want, ticks := range map[string][]plot.Tick{
		"-0.2|0.0|0.2|0.4":                    linearTicks(-0.3, 0.45, 5),
		"1000.001|1000.002|1000.003":          linearTicks(1000.0005, 1000.0035, 4),
		"0.001|0.01|0.1|1":                    logTicks(5e-4, 2, 5),
		"1960|1980|2000":                      dates("1958-03-01 00:00:00", "2019-01-01 00:00:00", time.UTC),
		"Apr 2020|Jul 2020|Oct 2020":          dates("2020-02-10 00:00:00", "2020-12-01 00:00:00", time.UTC),
		"23:30\n2020-01-01|00:00\n2020-01-02": dates("2020-01-01 22:10:00", "2020-01-01 23:20:00", east),
		"10:00:00.5\n2020-01-01|10:00:01":     dateTicks(ten+0.1, ten+1, 4, time.UTC),
		"06:00\n2020-01-01|12:00|18:00":       dates("2020-01-01 01:00:00", "2020-01-01 20:00:00", time.UTC),
		"2020-02-28|2020-02-29|2020-03-01":    dates("2020-02-27 12:00:00", "2020-03-01 12:00:00", time.UTC),
	} {
		var labels []string
		for _, tick := range ticks {
			labels = append(labels, tick.Label)
		}
		if !slices.Equal(labels, strings.Split(want, "|")) {
			t.Errorf("got %q, want %q", labels, want)
		}
	}
}
