// Package generate makes the data of the examples. main.go runs it, and is kept out of go install.
package generate

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"

	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/host/table"
	"github.com/gpx/gpx/sdk"
)

// file is a CSV file, with its path under the examples' folder.
type file struct {
	path, header string
	rows         [][]float64
}

// Write stores under dir the synthetic files or, given the path of the Silverbox record, its split.
func Write(dir, record string) (err error) {
	files := synthetic()
	if record != "" {
		if files, err = silverbox(record); err != nil {
			return err
		}
	}
	for _, f := range files {
		var text bytes.Buffer
		if err := f.write(&text); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, f.path), text.Bytes(), 0o666); err != nil {
			return err
		}
	}
	return nil
}

func (f file) write(w io.Writer) error {
	text := []byte(f.header + "\n")
	for _, row := range f.rows {
		for _, v := range row {
			text = fmt.Appendf(text, "%g,", math.Round(1e7*v)/1e7+0) // Adding 0 turns −0 into 0.
		}
		text[len(text)-1] = '\n'
	}
	_, err := w.Write(text)
	return err
}

func synthetic() []file {
	random := sdk.Key(0).Rand()
	return []file{
		{"static/train.csv", "x,y", static(random, 200)},
		{"static/test.csv", "x,y", static(random, 1600)},
		{"predator-prey/train.csv", "x1,x2,y1,y2", predatorPrey(random, 0.3, 0.8, 900)},
		{"predator-prey/test.csv", "x1,x2,y1,y2", predatorPrey(random, 0.38, 0.326, 1604)},
		{"seasonal/sales.csv", "year,month,units", sales(random, 20)},
		{"tank/train.csv", "pump,level", tank(random, 1, 2, 400)},
		{"tank/test.csv", "pump,level", tank(random, 2.1, 2.2, 200)},
	}
}

// static measures sin 3x + 0.2 cos 10x at random points of [−1, 1], with noise of 0.15.
func static(random *rand.Rand, n int) (rows [][]float64) {
	for range n {
		x := 2*random.Float64() - 1
		rows = append(rows, []float64{x, math.Sin(3*x) + 0.2*math.Cos(10*x) + 0.15*random.NormFloat64()})
	}
	return rows
}

// predatorPrey measures two populations under seasonal forcing, with noise of 0.1, once the start has
// died away.
func predatorPrey(random *rand.Rand, prey, predators float64, n int) (rows [][]float64) {
	const transient = 100
	for t := range transient + n {
		x2, x1 := math.Sincos(0.02 * math.Pi * float64(t))
		if t >= transient {
			row := []float64{x1, x2, prey + 0.1*random.NormFloat64(), predators + 0.1*random.NormFloat64()}
			rows = append(rows, row)
		}
		prey, predators = prey*math.Exp(1-0.4*prey-(2+1.2*x1)*predators/(1+prey*prey)),
			predators*math.Exp(1+0.5*x1-(1.5-x2)*predators/prey)
	}
	return rows
}

// sales makes up monthly figures: a rising line, plus a yearly pattern that changes a little each year.
func sales(random *rand.Rand, years int) (rows [][]float64) {
	var pattern [12]float64
	for year := range years {
		weight := 6.0
		if year == 0 {
			weight = 25
		}
		a, b, c := random.NormFloat64(), random.NormFloat64(), random.NormFloat64()
		for month := range pattern {
			phase := 2 * math.Pi * float64(month) / 12
			innovation := a*math.Sin(phase) + b*math.Cos(phase) + 0.5*c*math.Cos(2*phase) + 0.3*random.NormFloat64()
			pattern[month] = 0.95*pattern[month] + weight*innovation
			sold := math.Round(300 + 0.5*float64(len(rows)) + pattern[month])
			rows = append(rows, []float64{float64(2005 + year), float64(month + 1), sold})
		}
	}
	return rows
}

// tank logs a level that rises by 0.1 for each unit of a pump's flow, and falls by 0.1·√level. The flow takes a new
// value between two limits every 40 steps. The level is disturbed by 0.005 in each step, and measured with noise
// of 0.002.
func tank(random *rand.Rand, low, high float64, n int) (rows [][]float64) {
	pump, level := 0.0, (low+high)*(low+high)/4
	for t := range n {
		if t%40 == 0 {
			pump = low + (high-low)*random.Float64()
		}
		rows = append(rows, []float64{pump, level + 0.002*random.NormFloat64()})
		level += 0.1*pump - 0.1*math.Sqrt(level) + 0.005*random.NormFloat64()
	}
	return rows
}

// silverbox splits the record as the paper does, and adds noise of 0.05 standard deviations to the output.
func silverbox(path string) ([]file, error) {
	const testEnd, trainFrom, trainEnd = 40_495, 40_585, 127_410
	record, err := table.Read(context.Background(), []string{path}, table.Request{Columns: []string{"V1", "V2"}})
	if err != nil {
		return nil, err
	}
	if record.Len() < trainEnd {
		return nil, fmt.Errorf("%s has %d rows, and the split needs %d", path, record.Len(), trainEnd)
	}
	u, y := record.Columns[0].Values, record.Columns[1].Values
	noise, random := 0.05*stat.StdDev(y[trainFrom:trainEnd], nil), sdk.Key(0).Rand()
	rows := make([][]float64, trainEnd)
	for t := range rows {
		rows[t] = []float64{u[t], y[t] + noise*random.NormFloat64()}
	}
	return []file{
		{"silverbox/paper_train.csv", "u,y", rows[trainFrom:]},
		{"silverbox/paper_test.csv", "u,y", rows[:testEnd]},
	}, nil
}
