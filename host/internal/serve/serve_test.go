package serve

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/gpx/gpx/internal/testbin"
	"github.com/gpx/gpx/sdk"
)

var requests = flag.Int("requests", 300, "requests in the test of memory and descriptors")

const (
	past = `"past": {"u": [9, 0.1, -0.3], "y": [null, 0.5, 0.25]}`
	plan = `"plan": {"u": [0.5, 1, -1, 0]}`
	good = `{` + past + `, ` + plan + `}`
)

// folder holds a log of y' = 0.7y + tanh u beside a seasonal series s, and the files of past and plan.
type folder struct {
	*testing.T
	dir string
}

func newFolder(t *testing.T, fit string) folder {
	t.Parallel()
	f, random, log, y := folder{t, t.TempDir()}, sdk.Key(1).Rand(), "u,y,s\n", 0.0
	for i := range 200 {
		u := random.NormFloat64()
		log += fmt.Sprintf("%.3f,%.3f,%.3f\n",
			u, y+0.02*random.NormFloat64(), math.Sin(float64(i)*math.Pi/5)+0.1*random.NormFloat64())
		y = 0.7*y + math.Tanh(u)
	}
	for name, text := range map[string]string{
		"log.csv":  log,
		"past.csv": "u,y,s\n0.1,0.5,1\n-0.3,0.25,2\n",
		"plan.csv": "u\n0.5\n1\n-1\n0\n",
	} {
		f.must(os.WriteFile(filepath.Join(f.dir, name), []byte(text), 0o666))
	}
	f.run(fit + " -o m.gpx")
	return f
}

const (
	fitNARX = "fit log.csv --inputs u --outputs y --na 2 --nb 2 --nk 1 --kernel linear+rbf --approximation vfe " +
		"--inducing 15"
	fitSeries = "qpgp fit log.csv --column s --period 10"
)

func (f folder) must(err error) {
	if f.Helper(); err != nil {
		f.Fatal(err)
	}
}

func (f folder) command(line string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(testbin.Dir(f), "gpx"), strings.Fields(line)...)
	cmd.Dir = f.dir
	return cmd
}

func (f folder) run(line string) {
	if out, err := f.command(line).CombinedOutput(); err != nil {
		f.Fatalf("%s: %v\n%s", line, err, out)
	}
}

// columns returns those of a command's result CSV.
func (f folder) columns(line string) map[string][]float64 {
	out, err := f.command(line + " -o -").Output()
	f.must(err)
	rows, err := csv.NewReader(strings.NewReader(string(out))).ReadAll()
	f.must(err)
	columns := map[string][]float64{}
	for _, row := range rows[1:] {
		for j, name := range rows[0] {
			v, err := strconv.ParseFloat(row[j], 64)
			f.must(err)
			columns[name] = append(columns[name], v)
		}
	}
	return columns
}

type client struct {
	folder
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
}

func (f folder) serve(flags string, env ...string) client {
	c := client{folder: f, cmd: f.command("serve m.gpx " + flags)}
	c.cmd.Env = append(c.cmd.Environ(), env...)
	out, err := c.cmd.StdoutPipe()
	f.must(err)
	c.in, err = c.cmd.StdinPipe()
	f.must(err)
	f.must(c.cmd.Start())
	c.out = bufio.NewReader(out)
	f.Cleanup(func() {
		f.must(c.in.Close())
		f.must(c.cmd.Wait())
	})
	return c
}

func (c client) ask(request string) string {
	c.Helper()
	_, err := io.WriteString(c.in, request+"\n")
	c.must(err)
	line, err := c.out.ReadString('\n')
	c.must(err)
	return line
}

// matches compares every number of a reply, to the last bit, with a command's result.
func (c client) matches(request, command string) {
	c.Helper()
	var reply struct {
		Outputs map[string]struct {
			Mean, SD, Lower, Upper []float64
			LatentSD               []float64 `json:"latent_sd"`
			Bands                  []band
		}
		Limits      []limit
		BeyondRange []float64 `json:"beyond_range"`
	}
	line := c.ask(request)
	c.must(json.Unmarshal([]byte(line), &reply))
	got := map[string][]float64{"beyond_range": reply.BeyondRange}
	for name, o := range reply.Outputs {
		got[name+"_mean"], got[name+"_sd"], got[name+"_latent_sd"] = o.Mean, o.SD, o.LatentSD
		got[name+"_lower"], got[name+"_upper"] = o.Lower, o.Upper
		for _, b := range o.Bands {
			got[name+"_lower_"+b.Level.String()], got[name+"_upper_"+b.Level.String()] = b.Lower, b.Upper
		}
	}
	for _, l := range reply.Limits {
		got["P("+l.Limit+")"] = l.PerStep
	}
	for name, want := range c.columns(command) {
		if name != "row" && !strings.Contains(name, ")_") && !slices.Equal(got[name], want) {
			c.Fatalf("%s: %s is %v, and the reply %s", command, name, want, line)
		}
	}
}

// plugins returns the ids of the server's child processes.
func (c client) plugins() (pids []int) {
	testbin.Needs(c, "pgrep")
	out, err := exec.Command("pgrep", "-P", strconv.Itoa(c.cmd.Process.Pid)).Output()
	c.must(err)
	for word := range strings.FieldsSeq(string(out)) {
		pid, err := strconv.Atoi(word)
		c.must(err)
		pids = append(pids, pid)
	}
	return pids
}

func TestRepliesAreTheNumbersOfSimulate(t *testing.T) {
	c := newFolder(t, fitNARX).serve("--samples 30 --seed 4 --level 50")
	const simulate = "simulate m.gpx plan.csv --start-from past.csv "
	c.matches(
		`{"seed": 0, "samples": 41, "simulator": "tcmc", "propagate": "noisy", `+
			`"level": [80, 99], "limit": "y>0.62", `+good[1:],
		simulate+"--samples 41 --simulator tcmc --propagate noisy --level 80,99 --limit y>0.62",
	)
	c.matches(`{"simulator": "cin", `+good[1:], simulate+"--simulator cin --level 50")
	c.matches("\ufeff"+good+"\r", simulate+"--samples 30 --seed 4 --level 50")
	got := c.ask("\n" + `{"describe": true, "id": "a"}`)
	if want := `{"id":"a","model":{"kind":"narx","inputs":["u"],"outputs":["y"],"lag":2}}` + "\n"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestAModelWithNoInputTakesAHorizon(t *testing.T) {
	c := newFolder(t, "fit log.csv --outputs s --na 2 --kernel linear --approximation vfe --inducing 5").serve("")
	c.matches(`{"past": {"s": [1, 2]}, "horizon": 3}`, "simulate m.gpx past.csv --horizon 3")
	c.refuses(`{"past": {"s": [1, 2]}, "horizon": 9223372036854775807}`, "that one reply can hold")
	c.refuses(`{"past": {"s": [1, 2]}}`, "give horizon")
}

func TestASeriesModelGivesTheNumbersOfForecast(t *testing.T) {
	c := newFolder(t, fitSeries).serve("")
	c.matches(`{"horizon": 12, "level": 80}`, "qpgp forecast m.gpx --horizon 12 --level 80")
	c.matches(
		`{"horizon": 12, "past": {"s": [1, 2]}, "first-row": 203}`,
		"qpgp forecast m.gpx past.csv --horizon 12 --first-row 203",
	)
	c.refuses(`{"horizon": 12, "past": {"s": [1, 2]}}`, "first-row 200 if it follows")
	c.refuses(`{"horizon": 12, "samples": 5}`, "samples is for a GP-NARX model")
}

func (c client) refuses(request, want string) {
	c.Helper()
	var reply struct{ Error string }
	line := c.ask(request)
	if c.must(json.Unmarshal([]byte(line), &reply)); !strings.Contains(reply.Error, want) {
		c.Errorf("%.90s: got %.300s, want %q", request, line, want)
	}
}

func TestABadRequestGetsAnErrorAndTheServerGoesOn(t *testing.T) {
	c := newFolder(t, fitNARX).serve("")
	first := c.ask(good)
	with := func(member string) string { return "{" + member + ", " + good[1:] }
	steps := func(n int) string {
		return `{"samples": 100000, ` + past + `, "plan": {"u": [` + strings.Repeat("0,", n) + `0]}}`
	}
	for request, want := range map[string]string{
		`{"past": `:                                "not JSON at byte",
		`[1]`:                                      "a request is a JSON object",
		`null`:                                     "a request is a JSON object",
		strings.Repeat("[", 1<<20):                 "not JSON",
		strings.Repeat("x", 2*MaxLineBytes):        "longer than 4 MiB",
		`{}`:                                       `past lacks column "u"`,
		`{` + past + `}`:                           `plan lacks column "u"`,
		`{"past": [[1, 2]]}`:                       "past must be an object",
		`{"past": {"u": [1], "yy": [1]}}`:          `unknown column "yy"`,
		`{"past": {"u": [1], "y": [1, 2]}}`:        "give each the same rows",
		`{"past": {"u": ["1"], "y": [1]}}`:         "list of finite numbers",
		`{"past": {"u": [1e999], "y": [1]}}`:       "list of finite numbers",
		`{"past": {"u": 1, "y": 1}, ` + plan + `}`: "looks 2 rows back",
		`{"past": {"u": [1, 1], "y": [1, null]}, ` + plan + `}`:      "have a gap",
		`{` + past + `, "plan": {"u": []}}`:                          "the plan is empty",
		`{` + past + `, "plan": {"u": [1, null]}}`:                   "row 1 of the plan lacks an input",
		`{"past": {"u": [1, 1], "y": [1e300, 1e300]}, ` + plan + `}`: " ",
		with(`"sample": 5`):                                          `did you mean "samples"`,
		with(`"samples": 0`):                                         "samples must be between",
		with(`"samples": [1, 2]`):                                    "single value",
		with(`"seed": -1`):                                           "whole number from 0",
		with(`"level": 0.95`):                                        "percentages",
		with(`"limit": "z>1"`):                                       `unknown column "z"`,
		with(`"simulator": "absent"`):                                `unknown simulator`,
		with(`"horizon": 3`):                                         "the plan has 4 steps",
		steps(1000):                                                  "the limit for a request",
		steps(MaxValues / 5):                                         "that one reply can hold",
	} {
		c.refuses(request, want)
	}
	if got := c.ask(`{"id": [7], "seed": "x"}`); !strings.HasPrefix(got, `{"id":[7],"error":`) {
		t.Errorf("got %s", got)
	}
	if last := c.ask(good); last != first || !strings.HasPrefix(first, `{"outputs"`) {
		t.Errorf("the reply was %sand is %s", first, last)
	}
}

func TestADeadPluginIsStartedAgain(t *testing.T) {
	for name, c := range map[string][2]string{"narx": {fitNARX, good}, "series": {fitSeries, `{"horizon": 3}`}} {
		t.Run(name, func(t *testing.T) {
			server := newFolder(t, c[0]).serve("")
			want := server.ask(c[1])
			for _, pid := range server.plugins() {
				server.must(syscall.Kill(pid, syscall.SIGKILL))
				if got := server.ask(c[1]); got != want {
					t.Errorf("got %s", got)
				}
			}
		})
	}
}

func TestRequestsLeaveMemoryAndDescriptorsFlat(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it reads /proc")
	}
	c := newFolder(t, fitNARX).serve("--samples 20", "GOGC=15") // so that the collectors' cycles are short
	resident := regexp.MustCompile(`VmRSS:\s*(\d+)`)
	after := func(n int) (kib, descriptors, mappings int) {
		for range n {
			c.ask(good)
		}
		for _, pid := range append(c.plugins(), c.cmd.Process.Pid) {
			status, errStatus := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
			maps, errMaps := os.ReadFile(fmt.Sprintf("/proc/%d/maps", pid))
			open, errOpen := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
			c.must(cmp.Or(errStatus, errMaps, errOpen))
			size, _ := strconv.Atoi(string(resident.FindSubmatch(status)[1]))
			t.Logf("process %d: %d KiB, %d descriptors", pid, size, len(open))
			kib, descriptors, mappings = kib+size, descriptors+len(open), mappings+strings.Count(string(maps), "\n")
		}
		return kib, descriptors, mappings
	}
	kib, descriptors, mappings := after(max(*requests/10, 300))
	laterKiB, laterDescriptors, laterMappings := after(*requests)
	t.Logf("over %d requests: %d → %d KiB, %d → %d descriptors, %d → %d mappings",
		*requests, kib, laterKiB, descriptors, laterDescriptors, mappings, laterMappings)
	// The slack is for the collector's cycle, and for the last request's connections, which may still be closing.
	if laterKiB > kib+16<<10 || laterDescriptors > descriptors+20 || laterMappings > mappings+60 {
		t.Error("they grew")
	}
}

func TestTheJacobianIsTheSlopeBetweenPlansOnTheSameRandomNumbers(t *testing.T) {
	c := newFolder(t, fitNARX).serve("--samples 20 --propagate noisy")
	type answer struct {
		Outputs map[string]struct {
			Mean         []float64
			Trajectories [][]float64
			Jacobian     map[string][][]float64
		}
	}
	var one answer
	c.must(json.Unmarshal([]byte(c.ask(`{"jacobian": true, "trajectories": true, `+good[1:])), &one))
	y := one.Outputs["y"]
	var sum float64
	for _, trajectory := range y.Trajectories {
		sum += trajectory[3]
	}
	if len(y.Trajectories) != 20 || math.Abs(sum/20-y.Mean[3]) > 0.05 {
		t.Errorf("%d trajectories end at %g, and the mean at %g", len(y.Trajectories), sum/20, y.Mean[3])
	}
	var several struct{ Plans []answer }
	const plans = `"plans": [{"u": [0.5, 1, -1, 0]}, {"u": [0.5, 1.01, -1, 0]}, {"u": [0.5, 0.99, -1, 0]}]`
	c.must(json.Unmarshal([]byte(c.ask(`{`+past+`, `+plans+`}`)), &several))
	if !slices.Equal(several.Plans[0].Outputs["y"].Mean, y.Mean) {
		t.Error("a plan has another mean among others than alone")
	}
	for i, slopes := range y.Jacobian["u"] {
		want := (several.Plans[1].Outputs["y"].Mean[i] - several.Plans[2].Outputs["y"].Mean[i]) / 0.02
		if math.Abs(slopes[1]-want) > 1e-3 || i == 2 && want < 0.2 {
			t.Errorf("step %d: the slope is %g, and between the plans %g", i, slopes[1], want)
		}
	}
	c.refuses(`{"plans": [], `+past+`}`, "a list of 1 to")
	c.refuses(`{"plans": [{"u": [1]}, {"v": [1]}], `+past+`}`, `plans[1]: unknown column "v"`)
	c.refuses(`{"simulator": "cin", "propagate": "latent", "trajectories": true, `+good[1:], "not made of trajectories")
}
