package plugins_test

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpx/gpx/internal/testbin"
)

// lacking is a simulator that is built on package rollout, and does not say that it heeds mean functions.
const lacking = `package main

import (
	"github.com/gpx/gpx/plugins/simulators/cimc"
	"github.com/gpx/gpx/sdk"
)

type earlier struct{ cimc.Simulator }

func (earlier) Describe() sdk.Info { return sdk.Info{Name: "earlier", Version: "1"} }

func main() { sdk.Serve(earlier{}) }
`

func TestAMeanPluginAgreesWithItsFormulaAndIsHeldToItsValues(t *testing.T) {
	u := newUser(t)
	u.write("tank.csv", string(must(os.ReadFile(filepath.Join(testbin.Root(t), "examples", "tank", "train.csv")))))
	u.start("plugin new mean drain").ends(0)
	source, program := filepath.Join("gpx-mean-drain", "main.go"), filepath.Join(u.plugins, "gpx-mean-drain")
	build := func(program string) { u.command("go", "-C", "gpx-mean-drain", "build", "-o", program).ends(0) }
	build(program)
	u.start("plugin check", program).ends(0, "use of parameters")

	const fit = "fit tank.csv --inputs pump --outputs level --kernel rbf --inducing 10 --uncalibrated -o model.gpx " +
		"--mean"
	const simulate = "simulate model.gpx tank.csv --samples 20 --json"
	var errors []float64
	for _, mean := range []string{
		"level = level@1 + a*pump@1 - c*sqrt(level@1); a=1, c=0.1",
		"level = drain(level=level@1, inflow=pump@1)",
	} {
		u.start(fit, mean).ends(0, "95% interval")
		errors = append(errors, decode[scores](u.start(simulate).ends(0)).Outputs["level"].SMSE)
	}
	if !(errors[0] < 0.01 && math.Abs(errors[1]/errors[0]-1) < 0.01) {
		t.Errorf("the formula and the plugin have the errors %v", errors)
	}
	u.start(fit, "level = drain(level=level@1)").ends(1, `variable "inflow"`)

	text := u.read(source)
	u.write(source, lacking)
	build(filepath.Join(u.plugins, "gpx-simulator-earlier"))
	u.start(simulate+" --simulator earlier").ends(1, `simulator "earlier" does not offer "means"`)
	u.write("defaults.yaml", "simulators: [earlier, pimc]\n")
	u.start(simulate+" --defaults defaults.yaml").ends(0, `"pimc"`)

	u.write(source, strings.Replace(text, `at.Scalar("gain")*inflow`, "inflow", 1))
	build(program)
	u.start("plugin check", program).ends(1, `"gain" has no effect`)
	u.start(simulate).ends(1, `mean "drain"`, "computes different values")
	check(os.Remove(program))
	u.start(simulate).ends(1, `needs mean "drain"`, "get it with gpx plugin install")
}

func TestAMeanPluginIsInstalledSetAndBenchmarked(t *testing.T) {
	u := newUser(t)
	u.start("plugin new mean drain").ends(0)
	repository := filepath.Join(u.home, "gpx-mean-drain")
	u.tag(repository)
	u.moveTo("colleague")
	u.start("plugin install", repository+"@v1.0.0").ends(0, "gpx-mean-drain")

	for _, name := range []string{"train.csv", "test.csv"} {
		u.write(name, string(must(os.ReadFile(filepath.Join(testbin.Root(t), "examples", "tank", name)))))
	}
	u.write("suite.yaml", `data:
  tank:
    fit: {data: train.csv, inputs: pump, outputs: level, kernel: rbf, inducing: 10, uncalibrated: true,
      mean: {level: "drain(level=level@1, inflow=pump@1)"}}
    simulate: {data: test.csv, init: 30, simulator: cin}
methods:
  coarse: {}
  fine: {set: {drain.substeps: 10}}
`)
	u.start("benchmark suite.yaml --json").ends(0, `"cautions":[]`, `"origin":{"source":"`+repository,
		`"options":{"substeps":"1"}`, `"options":{"substeps":"10"}`)

	u.moveTo("stranger", "suite.yaml", "train.csv", "test.csv", "gpx.lock")
	u.start("benchmark suite.yaml").ends(1, "it is not installed", "gpx plugin install --lock gpx.lock")
}
