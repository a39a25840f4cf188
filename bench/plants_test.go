package bench

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/internal/testbin"
	"github.com/gpx/gpx/sdk"
)

var plantNames = flag.String("plants", "", "plants to fit, with commas between them (default: all)")

// process writes the log of a plant with a lag and a delay behind each input, and returns the command that fits it.
func process(b *testing.B, rows, inputs int, model string) []string {
	names := make([]string, inputs)
	for i := range names {
		names[i] = fmt.Sprint("u", i)
	}
	columns := strings.Join(names, ",")
	text, random := bytes.NewBufferString(columns+",y\n"), sdk.Key(0).Rand()
	const delay = 3
	held, lagged, load := make([][delay + 1]float64, inputs), make([]float64, inputs), 0.0
	for range rows {
		load = 0.98*load + 0.02*random.NormFloat64()
		y := load + 0.05*random.NormFloat64()
		for i := range held {
			u := &held[i]
			if copy(u[1:], u[:]); random.Float64() < 0.05 {
				u[0] = random.NormFloat64()
			}
			lagged[i] += (u[delay] - lagged[i]) / float64(5+i)
			y += lagged[i]
			fmt.Fprintf(text, "%.4f,", u[0])
		}
		fmt.Fprintf(text, "%.4f\n", y)
	}
	return line("fit --outputs y --inputs "+columns, writeFile(b, "log.csv", text.Bytes()), "-o", model)
}

// plant is a line of plants/index.tsv.
type plant struct{ name, inputs, outputs, init string }

// plants returns the named ones, or all for no name.
func plants(b *testing.B, names string) (found []plant) {
	index := csv.NewReader(bytes.NewReader(must(os.ReadFile(testbin.Data(b, "plants/index.tsv")))))
	index.Comma, index.LazyQuotes = '\t', true
	wanted := strings.FieldsFunc(names, func(r rune) bool { return r == ',' })
	for _, row := range must(index.ReadAll())[1:] {
		if len(wanted) == 0 || slices.Contains(wanted, row[0]) {
			found = append(found, plant{row[0], row[1], row[2], row[3]})
		}
	}
	if len(found) < len(wanted) {
		b.Fatalf("plants/index.tsv lacks one of %q", wanted)
	}
	return found
}

// fit returns the command for an automatic fit. Below a scale of 1, it compares only a few candidates.
func (p plant) fit(b *testing.B, model string) []string {
	args := line("fit --init "+p.init, testbin.Data(b, "plants/"+p.name+"_train.csv"), "-o", model)
	args = append(args, "--inputs", p.inputs, "--outputs", p.outputs)
	if *scale < 1 {
		args = append(args, "--budget", "2")
	}
	return args
}

// rmse returns a model's free-run RMSE on the test rows, as a geometric mean over the outputs.
func (p plant) rmse(b *testing.B, gpx program, model string) float64 {
	var result struct {
		Outputs map[string]struct{ RMSE float64 }
	}
	run := gpx.run(b, line("simulate --json --init "+p.init, model, testbin.Data(b, "plants/"+p.name+"_test.csv"))...)
	if err := json.Unmarshal(run.stdout, &result); err != nil {
		b.Fatal(err)
	}
	var each []float64
	for _, output := range result.Outputs {
		each = append(each, output.RMSE)
	}
	return stat.GeometricMean(each, nil)
}

// BenchmarkPlants prints the time of automatic fits against that of f4d9182, with their errors.
func BenchmarkPlants(b *testing.B) {
	var t table
	defer t.print()
	var before, now, responses []float64
	release, gpx := released(b), current(b)
	for _, p := range plants(b, *plantNames) {
		older, newer := filepath.Join(b.TempDir(), "older.gpx"), filepath.Join(b.TempDir(), "newer.gpx")
		took := bestOfEach(1, release.work(b, p.fit(b, older)...), gpx.work(b, p.fit(b, newer)...))
		response := best(2, gpx.work(b, "response", newer))
		before, now, responses = append(before, took[0]), append(now, took[1]), append(responses, response/took[1])
		errors := p.rmse(b, gpx, newer) / p.rmse(b, release, older)
		t.add(p.name, took[0]/took[1], "×", "%.3g and %.3g s; test RMSE %.2f× as large", took[0], took[1], errors)
	}
	work := fmt.Sprintf("Automatic fits of %d plants: speed against f4d9182", len(now))
	t.ratio(work, stat.GeometricMean(before, nil), stat.GeometricMean(now, nil))
	typical, worst := stat.GeometricMean(responses, nil), slices.Max(responses)
	t.add("`gpx response`: time against its model's fit", typical, "×", "at most %.2g×", worst)
}
