package export_test

import (
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gpx/gpx/host/internal/control/export"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/internal/testbin"
	"github.com/gpx/gpx/sdk/linalg"
)

var python = flag.String("python", "", "a Python with NumPy, CasADi and FMPy; without it their tests skip")

func TestMain(m *testing.M) { testbin.Main(m) }

var strict = []string{"-std=c99", "-Wall", "-Wextra", "-Werror", "-pedantic"}

// exported is a model in a folder of its own.
type exported struct {
	info      model.Info
	equations model.Equations
	folder    string
}

func exportedOf(t testing.TB, info model.Info, r model.Runner) exported {
	t.Helper()
	equations, err := r.(model.Exporter).Equations()
	if err != nil {
		t.Fatal(err)
	}
	return exported{info, equations, t.TempDir()}
}

func (e exported) write(t testing.TB, name string) export.File {
	t.Helper()
	f, err := export.Export(t.Context(), name, e.info, e.equations)
	if err == nil {
		err = os.WriteFile(filepath.Join(e.folder, name), f.Content, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func (e exported) run(t testing.TB, words ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), words[0], words[1:]...)
	cmd.Dir = e.folder
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", words, err, out)
	}
	return string(out)
}

func needsPython(t testing.TB) {
	if *python == "" {
		t.Skip("-python is not set")
	}
}

func testdata(t testing.TB, name string) string {
	path, err := filepath.Abs(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// driver is a program that runs an exported model, as testdata/drive.c describes.
type driver struct {
	folder string
	words  []string
}

// driver exports the model for one way of running it: c, numpy, MX, SX or fmu.
func (e exported) driver(t testing.TB, way string, flags ...string) driver {
	t.Helper()
	switch way {
	case "c":
		testbin.Needs(t, "gcc")
		e.write(t, "tank.c")
		command := []string{"gcc", "-I.", "tank.c", testdata(t, "drive.c"), "-lm"}
		e.run(t, slices.Concat(command, strict, flags)...)
		return driver{e.folder, []string{"./a.out"}}
	case "fmu":
		needsPython(t)
		e.write(t, "tank.fmu")
	default:
		needsPython(t)
		e.write(t, "tank.py")
	}
	return driver{e.folder, []string{*python, testdata(t, "drive.py"), way}}
}

func (d driver) try(job string, first int, rows linalg.Matrix) (string, error) {
	cmd := exec.Command(d.words[0], slices.Concat(d.words[1:], []string{job, strconv.Itoa(first)})...)
	cmd.Dir, cmd.Stdin = d.folder, strings.NewReader(strings.Trim(fmt.Sprint(rows.Clone().Data), "[]"))
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (d driver) numbers(t testing.TB, job string, first int, rows linalg.Matrix) (numbers []float64) {
	t.Helper()
	out, err := d.try(job, first, rows)
	if err != nil {
		t.Fatalf("%s: %v\n%s", job, err, out)
	}
	for _, word := range strings.Fields(out) {
		value, err := strconv.ParseFloat(word, 64)
		if err != nil {
			t.Fatalf("%s printed %s", job, out)
		}
		numbers = append(numbers, value)
	}
	return numbers
}

// compare holds a driver's means to 0.1% of each output's range, and any variances to 0.1% of themselves.
// It returns that share of the range.
func compare(t *testing.T, job string, got []float64, outputs []model.Column, want []model.Output) float64 {
	t.Helper()
	width, rows := len(outputs), len(want[0].Mean)
	if job == "predict" {
		width *= 2
	}
	if len(got) != rows*width || rows == 0 {
		t.Fatalf("%s gave %d numbers for %d rows", job, len(got), rows)
	}
	var mean, variance float64
	for o, c := range outputs {
		for i, y := range want[o].Mean {
			mean = max(mean, math.Abs(got[i*width+o]-y)/(c.Max-c.Min))
			if job == "predict" {
				sd := want[o].SD[i]
				variance = max(variance, math.Abs(got[i*width+len(outputs)+o]/(sd*sd)-1))
			}
		}
	}
	t.Logf("%s: means are off by %.1e of the range, and variances by %.1e", job, mean, variance)
	if !(mean <= 1e-3 && variance <= 1e-3) {
		t.Fail()
	}
	return mean
}
