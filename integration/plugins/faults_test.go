package plugins_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestAPluginThatCannotStartEndsOnlyTheJobsThatUseIt(t *testing.T) {
	for fault, cause := range map[string]string{
		"chatty": `printed "hello" before the handshake`,
		"future": "speaks protocol version 99, and this gpx speaks 2",
		"silent": "did not answer the handshake within 5s",
		"early":  "panic: no licence",
	} {
		t.Run(fault, func(t *testing.T) {
			u := newUser(t)
			path := u.install("gpx-kernel-" + fault)
			u.start(fit+"--kernel "+fault).ends(1, path, cause, "warming up")
			u.start(fit).ends(0)
		})
	}
}

func TestABrokenFileCannotTakePipedData(t *testing.T) {
	u := newUser(t)
	u.install("gpx-kernel-greedy")
	job := u.command(u.gpx, strings.Fields(strings.Replace(fit, "log.csv", "-", 1))...)
	job.Stdin = strings.NewReader(u.read("log.csv"))
	job.ends(0, "239 regressor rows")
}

// calls holds jobs in which the bad plugin is called, with the plugin's kind.
var calls = map[string]struct{ kind, before, job string }{
	"kernel in fit":      {"kernel", "", fit + "--kernel linear+shaky"},
	"kernel in simulate": {"kernel", fit + "--kernel linear+shaky", simulate + "-o out.csv"},
	"kernel in predict":  {"kernel", fit + "--kernel linear+shaky", "predict model.gpx log.csv -o out.csv"},
	"approximation":      {"approximation", "", fit + "--approximation shaky"},
	"simulator":          {"simulator", fit, simulate + "--simulator shaky -o out.csv"},
	"series":             {"series", "", fitSeries + "--series shaky"},
}

// eachCall gives test a job that will call the plugin "shaky".
func eachCall(t *testing.T, test func(u *user, kind, job string)) {
	t.Parallel()
	for name, c := range calls {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			u.install("gpx-" + c.kind + "-shaky")
			if c.before != "" {
				u.start(c.before).ends(0)
			}
			test(u, c.kind, c.job)
		})
	}
}

func TestAFaultInMidCallEndsTheJobWithItsCause(t *testing.T) {
	eachCall(t, func(u *user, kind, job string) {
		faults := map[string][]string{
			"panic":  {"panic: boom"},
			"crash":  {"died in mid-call (exit status 2)", "panic: boom"},
			"killed": {"died in mid-call (signal: killed)", "last words"},
			"nan":    {"NaN"},
			"shape":  {"wrong shape"},
		}
		switch kind {
		case "kernel": // It fills a block that it is given, so a wrong shape is a write outside it.
			faults["shape"] = []string{"index out of range"}
		case "simulator":
			faults["nan-counter"], faults["short-counter"] = faults["nan"], faults["shape"]
		}
		u.write("out.csv", "precious")
		for fault, cause := range faults {
			u.set("BAD=" + fault)
			u.start(job).ends(1, append(cause, kind+` "shaky" (plugin gpx-`+kind+"-shaky 1.2.3)", "warming up")...)
			u.leavesNothing()
		}
		if u.read("out.csv") != "precious" {
			u.Error("a failed job replaced its output")
		}
	})
}

// endings are the ways in which a user ends a job, with the exit code that each gives.
var endings = []struct {
	signal syscall.Signal
	group  bool
	code   int
}{{syscall.SIGINT, true, 130}, {syscall.SIGKILL, false, -1}, {syscall.SIGKILL, true, -1}}

func (u *user) endEachWay(fault, job string) {
	for _, e := range endings {
		r := u.stick(fault, job)
		if len(u.processes()) == 0 {
			u.Fatal("no plugin is seen running")
		}
		if fault == "stuck" && len(must(filepath.Glob(filepath.Join(u.tmp, "gpx-*", "blocks")))) == 0 {
			u.Fatal("no socket is seen")
		}
		pid := r.Process.Pid
		if e.group {
			pid = -pid
		}
		check(syscall.Kill(pid, e.signal))
		r.ends(e.code)
		if e.signal == syscall.SIGKILL {
			// go-plugin makes an empty folder as each plugin starts, which gpx removes at once.
			// A kill can come in between.
			for _, dir := range must(filepath.Glob(filepath.Join(u.tmp, "plugin-dir*"))) {
				check(os.Remove(dir))
			}
		}
		u.leavesNothing()
	}
}

func TestNothingOutlivesAHostWhosePluginIsStuck(t *testing.T) {
	eachCall(t, func(u *user, _, job string) { u.endEachWay("stuck", job) })
}

func TestNothingOutlivesAHostThatAwaitsAHandshake(t *testing.T) {
	onLinux(t)
	u := newUser(t)
	u.install("gpx-kernel-silent")
	u.endEachWay("silent", fit)
}

func TestAModelIsRefusedWithoutItsKernel(t *testing.T) {
	u := newUser(t)
	path := u.install("gpx-kernel-cyclic")
	u.start(fit + "--kernel linear+cyclic").ends(0)
	u.start(fitSeries + "--kernel cyclic").ends(0)
	const stored = `kernel "cyclic" from plugin gpx-kernel-cyclic 1.2.3`
	refused := func(cause string) {
		u.start(simulate).ends(1, stored, cause)
		u.start("predict model.gpx log.csv").ends(1, stored, cause)
		u.start("qpgp forecast series.gpx --horizon 3").ends(1, stored, cause)
	}
	upgrade := func(fault string) {
		u.set("BAD="+fault, "BAD_VERSION=2.0.0")
		check(os.Remove(path))
		check(os.WriteFile(path, must(os.ReadFile(badProgram())), 0o777))
	}
	upgrade("none")
	u.start(simulate).ends(0)
	upgrade("changed")
	refused("(version 2.0.0) computes different values")
	upgrade("extended")
	refused("(version 2.0.0) has other parameters")
	check(os.Remove(path))
	refused("unknown kernel")
}

// Passing over the candidates of a dead plugin would give a worse model in silence.
func TestASearchRetriesADeadPluginOnceAndThenFails(t *testing.T) {
	u := newUser(t)
	u.install("gpx-kernel-shaky")
	u.write("defaults.yaml", "kernels: [linear + shaky]\nsearch-inducing: [12]\n")
	const search = "fit log.csv --inputs u --outputs y --approximation vfe --budget 4 --defaults defaults.yaml -o "
	u.start(search+"calm.gpx").ends(0, "shaky")
	u.set("BAD=killed-once")
	u.start(search + "shaken.gpx").ends(0)
	if _, err := os.Stat(filepath.Join(u.home, "stuck")); err != nil || u.read("shaken.gpx") != u.read("calm.gpx") {
		t.Errorf("one death changed the model, or never happened (%v)", err)
	}
	u.set("BAD=killed")
	u.start(search+"dead.gpx").ends(1, `kernel "shaky"`, "died in mid-call")
}

func TestASeriesModelWithoutAKernelIsComparedOnce(t *testing.T) {
	u := newUser(t)
	u.install("gpx-series-plain")
	u.start("compare log.csv --column c --series plain --series qpgp(period=12) -o table.csv").ends(0)
	if table := u.read("table.csv"); strings.Count(table, "\nplain,") != 1 || strings.Count(table, "\nqpgp") != 1 {
		t.Errorf("got\n%s", table)
	}
}
