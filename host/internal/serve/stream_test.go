package serve

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func (c client) expects(request, pattern string) {
	c.Helper()
	if reply := c.ask(request); !regexp.MustCompile(pattern).MatchString(reply) {
		c.Errorf("%.200s gave %.500s, want %s", request, reply, pattern)
	}
}

// grown writes the training log with more rows.
func (f folder) grown(rows string) {
	log, err := os.ReadFile(filepath.Join(f.dir, "log.csv"))
	f.must(err)
	f.must(os.WriteFile(filepath.Join(f.dir, "grown.csv"), append(log, rows...), 0o666))
}

func TestAStreamOfAPlantIsItsLogGrown(t *testing.T) {
	c := newFolder(t, fitNARX).serve("")
	c.grown("0.1,0.5,1\n-0.3,0.25,2\n")
	c.matches(`{"stream": "a", `+plan+`}`, "simulate m.gpx plan.csv --start-from training")
	c.expects(`{"stream": "b", "append": {"u": [2, 2], "y": [1, 2]}}`, `"rows":2`)
	var reply struct{ Surprise map[string][]float64 }
	c.must(json.Unmarshal([]byte(c.ask(`{"stream": "a", "append": {"u": 0.1, "y": 0.5}}`)), &reply))
	predicted := c.columns("predict m.gpx grown.csv")
	row := len(predicted["y_mean"]) - 2
	want := (0.5 - predicted["y_mean"][row]) / predicted["y_sd"][row]
	if fmt.Sprintf("%.4g", reply.Surprise["y"][0]) != fmt.Sprintf("%.4g", want) {
		t.Errorf("the surprise is %v, want %v", reply.Surprise, want)
	}
	c.matches(
		`{"stream": "a", "append": {"u": -0.3, "y": 0.25}, `+plan+`}`,
		"simulate m.gpx plan.csv --start-from grown.csv",
	)
}

func TestAStreamOfASeriesIsItsLogGrown(t *testing.T) {
	for _, component := range []string{"additive", "paper", "signal"} {
		t.Run(component, func(t *testing.T) {
			c := newFolder(t, fitSeries+" --series "+component).serve("")
			c.grown("0,0,0.1\n0,0,\n0,0,0.9\n")
			c.expects(
				`{"stream": "a", "append": {"s": [0.1, null]}}`,
				`^{"stream":"a","rows":2,"surprise":{"s":\[[-0-9.e]+,null\]}}`,
			)
			c.matches(
				`{"stream": "a", "append": {"s": 0.9}, "horizon": 4}`,
				"qpgp forecast m.gpx grown.csv --horizon 4",
			)
		})
	}
}

func TestTimesPlaceTheRowsOfAStream(t *testing.T) {
	for name, fit := range map[string]string{"on its clock": " --start 0 --every 1", "on none": ""} {
		t.Run(name, func(t *testing.T) {
			c := newFolder(t, fitSeries+fit).serve("")
			c.ask(`{"stream": "a", "append": {"time": [200, 201], "s": [0.1, 0.5]}}`)
			c.expects(`{"stream": "a", "append": {"time": 201, "s": 0.5}}`, `"error":.*201.*"rows":2`)
			timed := c.ask(`{"stream": "a", "append": {"time": 204, "s": 0.6}, "horizon": 2}`)
			gapped := c.ask(`{"stream": "b", "append": {"s": [0.1, 0.5, null, null, 0.6]}, "horizon": 2}`)
			outputs := regexp.MustCompile(`"outputs":.*?}`)
			if outputs.FindString(timed) != outputs.FindString(gapped) || !strings.Contains(timed, `"rows":3`) {
				t.Errorf("skipped times give %s, and gaps %s", timed, gapped)
			}
		})
	}
}

func TestStreamsAreBoundedAndBadRequestsTakeNoRows(t *testing.T) {
	c := newFolder(t, fitSeries).serve("--memory 1MB")
	const row = `"append": {"s": 0.1}`
	c.expects(`{`+row+`}`, `need stream`)
	c.expects(`{"stream": "a", "past": {"s": 1}}`, `keeps its own past`)
	c.expects(`{"stream": "a", `+row+`, "horizon": 0}`, `give horizon`)
	c.expects(`{"stream": "a", "append": {"s": 1e200}}`, `too large`)
	c.expects(`{"stream": "a", `+row+`, "after": 3}`, `has 0 rows, not 3`)
	c.expects(`{"stream": "a", `+row+`, "after": 0}`, `^{"stream":"a","rows":1,`)
	c.expects(`{"stream": "a", "close": true}`, `"rows":1`)
	c.expects(`{"stream": "a"}`, `"rows":0`)

	c.expects(`{"stream": "a", "append": {"s": [2, -2, 2, -2, 2, -2, 2, -2]}, "horizon": 1}`, `foretold far worse`)
	many := `"append": {"s": [` + strings.Repeat("1, -1, ", 400) + `1]}`
	c.expects(`{"stream": "a", `+many+`}`, `"rows":809`)
	const each = 2 * 8 * 500 // bytes, for the 500 rows that a stream of so short a series keeps
	for i := range 1_000_000/each - 1 {
		c.expects(fmt.Sprintf(`{"stream": "%d", %s}`, i, many), `^{"stream"`)
	}
	c.expects(`{"stream": "more", `+many+`}`, `--memory`)
	c.ask(`{"stream": "0", "close": true}`)
	c.expects(`{"stream": "more", `+many+`}`, `"rows":801`)
}
