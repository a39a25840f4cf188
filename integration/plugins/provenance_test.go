package plugins_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gpx/gpx/host/plugins"
)

func TestSummariesNameEachComponentWithItsVersionAndOptions(t *testing.T) {
	u := newUser(t)
	type summary struct {
		Provenance []plugins.Use
		Candidates []struct{ Provenance []plugins.Use }
	}
	u.install("gpx-kernel-cyclic")
	const cyclic, tcmc = "cyclic from gpx-kernel-cyclic 1.2.3", "threshold=0.25"
	for _, c := range []struct{ job, want string }{
		{fit + "--kernel linear+cyclic", cyclic},
		{simulate + "--simulator tcmc --set tcmc.threshold=0.25", tcmc},
		{simulate + "--simulator tcmc(threshold=0.25) --shard 1/1 -o one.part", ""},
		{"merge one.part", tcmc},
		{"predict model.gpx log.csv", cyclic},
		{"response model.gpx", cyclic},
		{"compare model.gpx log.csv --rows :20 --samples 10 --simulator tcmc(threshold=0.25)", tcmc},
		{fitSeries + "--kernel cyclic", cyclic},
		{"qpgp forecast series.gpx --horizon 2", cyclic},
		{"qpgp sample series.gpx --length 12 -o paths.csv", cyclic},
		{"compare log.csv --column c --period 12 --kernel cyclic", cyclic},
		{"forecast log.csv --column c --horizon 2 --period 12 --kernel cyclic", "period=12"},
		{"period log.csv --column c --time none --rows :100 --kernel cyclic", cyclic},
	} {
		s := decode[summary](u.start(c.job + " --json").ends(0))
		for _, candidate := range s.Candidates {
			s.Provenance = append(s.Provenance, candidate.Provenance...)
		}
		named := func(use plugins.Use) bool { return use.Version != "" && strings.Contains(use.String(), c.want) }
		if c.want != "" && !slices.ContainsFunc(s.Provenance, named) {
			t.Errorf("%s does not name %s: %v", c.job, c.want, s.Provenance)
		}
	}
	u.start(simulate+"--simulator tcmc(threshold=0.25)").ends(0, tcmc, "from gpx-simulator-tcmc 0.")
}

func TestASeriesModelIsRefusedByAPluginThatChangesItsNumbers(t *testing.T) {
	u := newUser(t)
	path := u.install("gpx-series-mine")
	u.start(fitSeries + "--series mine --seed 5").ends(0)
	const forecast = "qpgp forecast series.gpx --horizon 3"
	u.set("BAD_VERSION=2.0.0")
	check(os.Remove(path))
	check(os.WriteFile(path, must(os.ReadFile(badProgram())), 0o777))
	u.start(forecast).ends(0)
	u.set("BAD=wider")
	u.start(forecast).ends(1, `"mine" from plugin gpx-series-mine 1.2.3`,
		"(version 2.0.0) computes different forecasts")

	u.write("log.csv", plantLog(300))
	u.set("BAD=whole")
	u.start(fitSeries+"--series mine").ends(0, "will go unnoticed")
	u.start(forecast).ends(0)
}

func TestASeriesModelTakesNoIndefiniteKernel(t *testing.T) {
	u := newUser(t)
	path := u.install("gpx-kernel-cyclic")
	u.set("BAD=indefinite")
	u.start("plugin check", path).ends(1, "positive semi-definiteness")
	for _, job := range []string{"forecast --horizon 3", "period", "smooth", "qpgp fit"} {
		u.start(job+" log.csv --column c --kernel cyclic").ends(1, `kernel "cyclic"`, "is not positive semi-definite")
	}
}

func TestASettingThatNoComponentReadsIsAnError(t *testing.T) {
	u := newUser(t)
	u.install("gpx-series-deaf")
	u.install("gpx-series-attentive") // It states no need of a kernel either, and reads one.
	u.start(fitSeries + "--series attentive --kernel mackay").ends(0)
	for _, job := range []string{fitSeries, "forecast log.csv --column c --horizon 2 "} {
		for _, kernel := range []string{"mackay", "general"} {
			u.start(job+"--series deaf --kernel "+kernel).ends(1, `"deaf" does not use a kernel`)
		}
	}

	u.start(fit+"--set rbf.variance=2").ends(2, `set "rbf.variance=2" has no effect`)
	u.write("out.csv", "precious")
	u.start(simulate+"--set tcmc.threshold=0.5 -o out.csv").ends(2, `set "tcmc.threshold=0.5" has no effect`)
	u.start(simulate+"--set matern52.variance=2 -o out.csv").ends(2, "has no effect")
	if u.read("out.csv") != "precious" {
		t.Error("a result was written without its setting")
	}

	u.start("serve model.gpx --set tcmc.threshold=0.5").ends(2, `set "tcmc.threshold=0.5" has no effect`)
	u.start("serve model.gpx --set tcmc.threshold=0.5 --simulator tcmc").ends(0)

	// Any shard may read a setting, so their merge refuses it.
	const compare = "compare model.gpx log.csv --rows :20 --samples 5 --repeats 1 --simulator pimc --simulator tcmc "
	for job, code := range map[string]int{simulate: 2, compare: 0} {
		u.start(job + "--set tcmc.threshold=0.5 --shard 1/2 -o 1.part").ends(0)
		u.start(job + "--set tcmc.threshold=0.5 --shard 2/2 -o 2.part").ends(0)
		printed := u.start("merge 1.part 2.part").ends(code)
		if code != 0 && !strings.Contains(printed, `set "tcmc.threshold=0.5" has no effect`) {
			t.Errorf("the merge says %s", printed)
		}
		u.start("merge 1.part 2.part --allow-unread").ends(0)
	}

	// A job's own settings are for any of its steps, and the job in a model has only those of its fit.
	const steps = `set: {tcmc.threshold: 0.5, matern52.variance: 2}
fit: {data: log.csv, inputs: u, outputs: y, na: 1, nb: 1, inducing: 12, kernel: matern52,
  approximation: vfe, out: m.gpx}
simulate: {data: log.csv, samples: 5, simulator: `
	u.write("job.yaml", steps+"pimc}\n")
	u.start("run job.yaml").ends(2, "job.yaml", `set "tcmc.threshold=0.5" has no effect`)
	u.write("job.yaml", steps+"tcmc}\n")
	summary := decode[struct{ Fit struct{ Config string } }](u.start("run job.yaml --json").ends(0))
	u.write("again.yaml", summary.Fit.Config)
	u.start("run again.yaml --json").ends(0, "matern52.variance")
}

func TestAListOfDefaultsPassesOverWhatCannotServeAModel(t *testing.T) {
	u := newUser(t)
	u.install("gpx-simulator-lagged") // Neither offers anything.
	u.install("gpx-series-plain")
	u.write("d.yaml", "simulators: [lagged, pimc]\nscreening: [lagged, cin]\nseries: [plain, qpgp]\n"+
		"candidates: [statespace]\nfurther-candidates: []\n")
	const free = "simulate model.gpx log.csv --samples 5 --defaults d.yaml "
	u.start(fit).ends(0)
	u.start(free).ends(0, "with lagged")
	u.start("fit log.csv --inputs u --outputs y --budget 2 --defaults d.yaml -o model.gpx").ends(0)
	u.start(free).ends(0, "with pimc")
	u.start(free+"--simulator lagged").ends(1, `"lagged" does not offer "wired"`, "--simulator pimc can do this job")

	const forecast = "forecast log.csv --column c --period 12 --horizon 4 --defaults d.yaml --json "
	u.start(forecast).ends(0, `"plugin":"gpx-series-plain"`)
	u.start(forecast+"--total 2").ends(0, `"plugin":"gpx-series-qpgp"`)
	u.start(fitSeries+"--regressors u --defaults d.yaml").ends(0, "Series model qpgp")
}

func TestCheckRunsASimulatorOverTheKernelThatIsNamed(t *testing.T) {
	u := newUser(t)
	u.install("gpx-kernel-killed")
	simulator := filepath.Join(u.plugins, "gpx-simulator-cimc")
	u.start("plugin check --kernel matern32", simulator).ends(0, "passes")
	u.start("plugin check --kernel killed", simulator).ends(1, "fails its check")
	u.start("plugin check --kernel linear", simulator).ends(2, "cannot carry the known cases")
	u.start("plugin check --kernel matern33", simulator).ends(2, "unknown kernel")
	u.start("plugin check --kernel rbf", filepath.Join(u.plugins, "gpx-kernel-linear")).ends(2, "serves neither")
}
