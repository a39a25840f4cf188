package slurm

import (
	"bytes"
	"fmt"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gpx/gpx/internal/testbin"
)

const (
	fitStep = "fit: {data: &log 'log $(touch ran) \"1\".csv', inputs: u, outputs: y, na: 1, nb: 1, nk: 1, " +
		"kernel: rbf, approximation: vfe, inducing: 10}\n"
	simulateStep = "simulate: {data: *log, simulator: tcmc, samples: 42, limit: 'y>1', out: out.csv, trajectories: " +
		"out.npy}\n"
)

// site is a user's folder and a partition of its own, on the private cluster of make test-slurm.
type site struct {
	*testing.T
	dir, partition, gpx string
	wrappers            string // a folder that comes first on the PATH of gpx
}

func newSite(t *testing.T, job string) site {
	if os.Getenv("GPX_TEST_SLURM") == "" {
		t.Skip("make test-slurm runs this test")
	}
	t.Parallel()
	dir := filepath.Join(t.TempDir(), `it's a "dir" $(touch ran) 100%j`)
	s := site{t, dir, t.Name(), filepath.Join(testbin.Dir(t), "gpx"), t.TempDir()}
	s.must(os.Mkdir(s.dir, 0o777))
	s.exec("scontrol", "create", "PartitionName="+s.partition, "Nodes=node")
	s.write("job.yaml", job)
	s.writeLog(0.7)
	return s
}

func (s site) must(err error) {
	if s.Helper(); err != nil {
		s.Fatal(err)
	}
}

func (s site) write(name, text string) {
	s.must(os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o666))
}

func (s site) writeLog(pole float64) {
	text, y := "u,y\n", 0.0
	for i := range 150 {
		u := math.Sin(float64(i * i))
		text += fmt.Sprintf("%.4f,%.2f\n", u, y)
		y = pole*y + math.Tanh(u)
	}
	s.write(`log $(touch ran) "1".csv`, text)
}

// take returns the contents of files, and removes them.
func (s site) take(names ...string) (all string) {
	s.Helper()
	for _, name := range names {
		text, err := os.ReadFile(filepath.Join(s.dir, name))
		s.must(err)
		s.must(os.Remove(filepath.Join(s.dir, name)))
		all += string(text)
	}
	return all
}

func (s site) exec(program string, args ...string) string {
	s.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir = s.dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return string(out)
}

func (s site) setState(state string) {
	s.exec("scontrol", "update", "PartitionName="+s.partition, "State="+state)
}

// await returns squeue's listing of the site's jobs, once it matches.
func (s site) await(format, pattern string) string {
	s.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(100 * time.Millisecond) {
		out := s.exec("squeue", "--noheader", "--array", "--sort=i", "--partition="+s.partition, "--format="+format)
		if regexp.MustCompile(pattern).MatchString(out) {
			return out
		}
		if time.Now().After(deadline) {
			s.Fatalf("the queue holds %q, not %s", out, pattern)
		}
	}
}

// driver is gpx run on Slurm.
type driver struct {
	site
	cmd            *exec.Cmd
	stdout, stderr bytes.Buffer
}

func (s site) start(args ...string) *driver {
	d := &driver{site: s}
	run := []string{"run", "job.yaml", "--executor", "slurm", "--partition", s.partition}
	d.cmd = exec.CommandContext(s.Context(), s.gpx, append(run, args...)...)
	d.cmd.Dir, d.cmd.Stdout, d.cmd.Stderr = s.dir, &d.stdout, &d.stderr
	d.cmd.Env = append(os.Environ(), "PATH="+s.wrappers+":"+os.Getenv("PATH"))
	s.must(d.cmd.Start())
	return d
}

// startHeld returns, with the array's id, once four tasks and their merge wait in a closed partition.
func (s site) startHeld(args ...string) (*driver, string) {
	s.setState("DOWN")
	d := s.start(args...)
	return d, strings.Fields(s.await("%F", `^(\d+\n){5}$`))[0]
}

// ends checks the exit code and standard error, and returns standard output.
func (d *driver) ends(code int, pattern string) string {
	d.Helper()
	_ = d.cmd.Wait()
	if got := d.cmd.ProcessState.ExitCode(); got != code || !regexp.MustCompile(pattern).Match(d.stderr.Bytes()) {
		d.Fatalf("exit code %d, want %d and %s:\n%s", got, code, pattern, &d.stderr)
	}
	return d.stdout.String()
}

// matchesLocalRun compares the files of a simulation with those of a run here, whose output it returns.
func (s site) matchesLocalRun(args ...string) string {
	s.Helper()
	results, err := fs.Glob(os.DirFS(s.dir), "out.*")
	if s.must(err); len(results) != 2 {
		s.Fatalf("the results are %q, want two files", results)
	}
	got := s.take(results...)
	summary := s.exec(s.gpx, append([]string{"run", "job.yaml", "--executor", "local"}, args...)...)
	if s.take(results...) != got {
		s.Error("the result or the trajectories differ from those of a local run")
	}
	return summary
}

func TestForecastsOfManySeriesEqualALocalRun(t *testing.T) {
	s := newSite(t, "shards: 2\nforecast: {data: shops.csv, column: y, id: shop, period: [4, 8], "+
		"horizon: 3, level: 80, out: out.csv, components: out.tsv}\n")
	text := "shop,y\n"
	for i := range 120 {
		text += fmt.Sprintf("%d,%.3f\n", i%3, float64(i%4)+math.Sin(float64(i*i)))
	}
	s.write("shops.csv", text)
	if got := s.start().ends(0, `submitted shards 1-2 of 2`); got != s.matchesLocalRun() {
		t.Errorf("the summary is not that of a local run: %s", got)
	}
}

func TestShardsEqualALocalRunAndAreReusedOnlyByTheSameJob(t *testing.T) {
	s := newSite(t, "shards: 4\nseed: 5\n"+fitStep+simulateStep)
	got := s.start("--json").ends(0, `submitted shards 1-4 of 4(?s:.*)4 of 4 ended`)
	s.take("model.gpx")
	if want := s.matchesLocalRun("--json"); got != want {
		t.Errorf("the summary is\n%s, and a local one\n%s", got, want)
	}
	got = s.start().ends(0, "every shard is already in")
	if !strings.Contains(got, "Simulated 149 steps with tcmc (42 samples") {
		t.Errorf("the summary is %s", got)
	}
	s.matchesLocalRun()
	s.writeLog(0.5)
	s.start().ends(0, "submitted shards 1-4 of 4")
	s.matchesLocalRun()
	if found := s.exec("find", "..", "-name", "ran"); found != "" {
		t.Errorf("a path was run as a command: %s", found)
	}
}

func TestASettingMustBeReadByAStepOrByItsShards(t *testing.T) {
	const compare = "compare: {data: *log, rows: ':20', samples: 5, repeats: 1, simulator: [pimc, tcmc]}\n"
	const read = "set: {rbf.variance: 2, tcmc.threshold: 0.5"
	s := newSite(t, read+"}\n"+fitStep+compare)
	s.start("--shards", "2").ends(0, "submitted the merge")
	s.write("job.yaml", read+", matern12.variance: 2}\n"+fitStep+compare)
	s.start("--shards", "2").ends(2, `set "matern12.variance=2" has no effect`)
}

func TestARerunDoesOnlyTheCancelledTask(t *testing.T) {
	s := newSite(t, "shards: 4\ntime: 1:30:00\nmem: 1G\nworkers: 2\n"+fitStep+simulateStep)
	d, array := s.startHeld("--mem", "300M")
	s.await("%l %m %C %E", `^(1:30:00 300M 2 \(null\)\n){4}1:30:00 300M 2 afterok:`+array)
	s.exec("scancel", array+"_3")
	s.setState("UP")
	d.ends(1, `shard 3/4 \(Slurm task `+array+`_3\) .*shard-3\.log.* run this again to do only shard 3\n`)
	s.await("%F", "^$")
	parts := func() string { return s.exec("find", ".", "-name", "shard-[124].part", "-printf", "%i %T@\n") }
	before := parts()
	s.start().ends(0, "submitted shard 3 of 4")
	if after := parts(); after != before || strings.Count(before, "\n") != 3 {
		t.Errorf("the other parts were\n%sand are\n%s", before, after)
	}
	s.matchesLocalRun()
}

func TestAFailedTaskIsNamedWithItsLog(t *testing.T) {
	s := newSite(t, "shards: 4\n"+fitStep+simulateStep)
	d, _ := s.startHeld()
	s.take("model.gpx")
	s.setState("UP")
	d.ends(1, `shard 1/4 .* failed; its log .*100%j/job.shards/.*/shard-1\.log `+
		`ends with "gpx: cannot read model.gpx.* only shards 1-4`)
}

func TestPartsOfAFileThatChangedInTheQueueAreNotUsed(t *testing.T) {
	s := newSite(t, "shards: 4\n"+fitStep+simulateStep)
	d, _ := s.startHeld()
	s.writeLog(0.5)
	s.setState("UP")
	d.ends(1, `shard-1.part belongs to another job: it differs in data`)
	s.writeLog(0.7)
	s.start().ends(0, "submitted shards 1-4 of 4")
	s.matchesLocalRun()
}

func TestAnInterruptCancelsTheJobs(t *testing.T) {
	s := newSite(t, "shards: 4\n"+fitStep+simulateStep)
	d, _ := s.startHeld()
	s.must(d.cmd.Process.Signal(os.Interrupt))
	d.ends(130, "interrupted")
	s.await("%F", "^$")
}

func TestARerunTakesUpTheJobsOfAKilledRun(t *testing.T) {
	s := newSite(t, "shards: 4\n"+fitStep+simulateStep)
	d, _ := s.startHeld()
	s.must(d.cmd.Process.Signal(syscall.SIGKILL))
	d.ends(-1, "")
	d = s.start()
	s.setState("UP")
	d.ends(0, "every shard is already in")
	s.matchesLocalRun()
}

func TestAComparisonGivesTheSameTable(t *testing.T) {
	s := newSite(t, fitStep+`compare:
  - {data: *log, inputs: u, outputs: y, na: 1, nb: 1, inducing: 8, kernel: [linear, rbf], folds: 2, samples: 10, out: folds.csv}
  - {data: *log, simulator: ['tcmc(threshold=0.1)'], samples: 10, rows: ':40', out: simulators.csv}
`)
	table := func() string { // without the last column, which is seconds
		return regexp.MustCompile(`,[^,\n]*\n`).ReplaceAllString(s.take("folds.csv", "simulators.csv"), "\n")
	}
	s.start().ends(0, `submitted shards 1-4 of 4(?s:.*)submitted shards 1-2 of 2`)
	got := table()
	s.exec(s.gpx, "run", "job.yaml")
	if want := table(); got != want || strings.Count(got, "\n") != 6 {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestABackslashInTheFolderStaysText(t *testing.T) {
	s := newSite(t, "shards: 2\n"+fitStep+simulateStep)
	s.must(os.Rename(s.dir, s.dir+`\x`))
	s.dir += `\x`
	s.start().ends(0, "submitted shards 1-2 of 2")
	log := s.exec("sh", "-c", "cat job.shards/*/shards.log")
	if !strings.Contains(log, "1/2") || !strings.Contains(log, "2/2") {
		t.Errorf("the log holds %q", log)
	}
	s.matchesLocalRun()
}

func TestARefusalOfTheClusterIsPassedOn(t *testing.T) {
	newSite(t, fitStep+simulateStep).start("--partition", "absent").ends(1, "sbatch failed .*invalid partition")
}

func TestABenchmarkGivesTheSameTable(t *testing.T) {
	s := newSite(t, fitStep+"benchmark: {suite: suite.yaml, seeds: 2, out: table.csv, latex: table.tex}\n")
	s.write("suite.yaml", `
data:
  log:
    fit: {data: 'log $(touch ran) "1".csv', inputs: u, outputs: y, rows: ':100', na: 1, nb: 1, approximation: vfe}
    simulate: {rows: '100:', init: 5, samples: 10}
methods:
  linear kernel: {fit: {kernel: linear, inducing: 4}}
  rbf: {fit: {kernel: rbf, inducing: 8}}
`)
	table := func() string { // without the last three columns, which are CPU time
		return regexp.MustCompile(`(,[^,\n]*){3}\n`).ReplaceAllString(s.take("table.csv"), "\n")
	}
	s.start().ends(0, `submitted shards 1-4 of 4`)
	got, typeset := table(), s.take("table.tex")
	s.must(os.RemoveAll(filepath.Join(s.dir, "suite.cells")))
	s.exec(s.gpx, "run", "job.yaml")
	if want := table(); got != want || strings.Count(got, "\n") != 5 || !strings.Contains(typeset, "tabular") {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
