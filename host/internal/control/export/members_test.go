package export_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx"
	"github.com/gpx/gpx/internal/testbin"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// logged returns some columns of a plant with a curved valve, a delay and a load that wanders.
func logged(rows, seed int, inputs, outputs string) model.Record {
	random, names := sdk.Key(seed).Rand(), strings.Fields(inputs+" "+outputs)
	values, valves := linalg.New(rows, len(names)), []float64{0, 0}
	var valve, pump, level, heat, load float64
	for t := range rows {
		if random.IntN(6) == 0 {
			valve = 4*random.Float64() - 2
		}
		if random.IntN(4) == 0 {
			pump = random.NormFloat64()
		}
		valves, load = append(valves, valve), load+0.02*random.NormFloat64()
		level, heat = 0.8*level+0.4*math.Tanh(valves[t])-0.05*pump, 0.6*heat+0.2*level+0.3*pump
		columns := map[string]float64{
			"valve": 50 + 20*valve, "pump": 0.01 * pump, "flow": 3*math.Tanh(valve) + 0.1*random.NormFloat64(),
			"level": 7 + level + load + 0.02*random.NormFloat64(), "heat": 300 + 10*heat + 0.2*random.NormFloat64(),
		}
		for j, name := range names {
			values.Set(t, j, columns[name])
		}
	}
	return model.RecordOf(strings.Fields(inputs), strings.Fields(outputs), values)
}

func engine(t testing.TB) narx.Engine {
	e, err := narx.NewEngine(testbin.Plugins(t))
	if err != nil {
		t.Fatal(err)
	}
	return e
}

// kind is a model of one member, or a stack of several.
type kind struct {
	name, inputs, outputs string
	members               []narx.Structure
	// is checks that the fit gave a first member of the kind that is meant.
	is func(model.MemberEquations) bool
}

func lags(na, nb, nk int, kernel string, calibrated bool) narx.Structure {
	s := narx.Structure{NA: &na, NB: &nb, NK: &nk, Kernel: kernel, Approximation: "vfe", Inducing: 20}
	s.Uncalibrated = !calibrated
	return s
}

func hidden(approximation string) narx.Structure {
	return narx.Structure{NK: new(0), Approximation: approximation, Budget: 1, Inducing: 12, CalibrationSteps: 100}
}

func carries(m model.MemberEquations) bool { return m.Disturbances != nil }
func plain(m model.MemberEquations) bool   { return m.Wiring == nil && !carries(m) }
func bends(m model.MemberEquations) bool   { return m.Wiring.Curves() > 0 && carries(m) }

var (
	offsetLags = lags(2, 3, 0, "linear + matern52", true)
	kinds      = []kind{
		{"lags", "valve", "level", []narx.Structure{lags(2, 2, 1, "rbf", false)}, plain},
		{"lags with an offset", "valve pump", "level heat", []narx.Structure{offsetLags}, carries},
		{"static", "valve", "flow", []narx.Structure{lags(0, 1, 0, "matern12 + constant", true)}, plain},
		{"no input", "", "level", []narx.Structure{{NA: new(2), Kernel: "linear + rq", Approximation: "fitc"}}, plain},
		{"products", "valve", "level", []narx.Structure{lags(1, 1, 2, "mackay * linear + polynomial", false)}, plain},
		{"paths", "valve", "level", []narx.Structure{hidden("paths")}, bends},
		{"statespace", "valve pump", "level heat", []narx.Structure{hidden("statespace(states=2, curves=1)")}, bends},
		{
			"gain", "valve", "level", []narx.Structure{hidden("statespace(states=2, curves=1, criterion=prediction)")},
			func(m model.MemberEquations) bool { return m.Wiring.Observes() },
		},
		{
			"stack", "valve pump", "level heat",
			[]narx.Structure{offsetLags, hidden("statespace(states=2, curves=0)")}, carries,
		},
	}
)

func (k kind) fit(t testing.TB, e narx.Engine) *narx.Runner {
	t.Helper()
	var whole *narx.Model
	for _, s := range k.members {
		m, err := e.Fit(t.Context(), logged(300, 1, k.inputs, k.outputs), s)
		if err != nil {
			t.Fatal(err)
		}
		if whole == nil {
			whole = m
			continue
		}
		whole.Members, whole.Lead = append(whole.Members, m.Members...), max(whole.Lead, m.Lead)
		whole.Members[0].Weight, whole.Members[1].Weight = 0.7, 0.3
	}
	r, err := e.Load(t.Context(), whole)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func forecast(t *testing.T, r *narx.Runner, req model.Request) []model.Output {
	t.Helper()
	if req.Ahead == 0 {
		req.Simulator = "cin"
	}
	f, err := r.Run(t.Context(), req)
	if err != nil {
		t.Fatal(err)
	}
	return f.Outputs
}

func TestEveryKindRunsAndPredictsAsInGPX(t *testing.T) {
	testbin.Needs(t, "gcc")
	e := engine(t)
	for _, k := range kinds {
		t.Run(k.name, func(t *testing.T) {
			t.Parallel()
			r := k.fit(t, e)
			info := r.Model.Info()
			x, rows := exportedOf(t, info, r), logged(330, 2, k.inputs, k.outputs)
			if !k.is(x.equations.Members[0]) {
				t.Fatal("the fit gave another kind of member")
			}
			const long = 230 // more rows than a start reads
			gappy, late := logged(330, 2, k.inputs, k.outputs), model.Start{Init: new(long)}
			hasLags := slices.ContainsFunc(r.Members, func(m narx.Running) bool { return m.Wiring == nil })
			for _, row := range []int{100, 101, 200, 260} {
				if row < long || !hasLags { // gpx does not predict from lags that hold a gap.
					gappy.Values.Set(row, rows.Inputs, math.NaN())
				}
			}
			// These first rows lie beyond the training range, and no state explains them.
			odd := logged(60, 3, k.inputs, k.outputs)
			for row := range info.Lag {
				odd.Values.Set(row, rows.Inputs, info.Outputs[0].Max+float64(row%7)*info.Outputs[0].Spread())
			}
			runs := []struct {
				job   string
				first int
				req   model.Request
				want  []model.Output
			}{
				{job: "step", first: info.Lag, req: model.Request{Data: rows}},
				{job: "step", first: long, req: model.Request{Data: gappy, Start: late}},
				{job: "predict", first: long, req: model.Request{Data: gappy, Ahead: 1, Start: late}},
				{job: "rest", req: model.Request{Data: rows, Start: model.Start{From: model.Steady}}},
				{job: "step", first: info.Lag, req: model.Request{Data: odd}},
			}
			for i := range runs {
				runs[i].want = forecast(t, r, runs[i].req)
			}
			for _, way := range []string{"c", "numpy", "MX", "SX"} {
				t.Run(way, func(t *testing.T) {
					d := x.driver(t, way)
					for i, run := range runs {
						if strings.HasSuffix(way, "X") && i != 1 && i != 2 { // No start is made on symbols.
							continue
						}
						got := d.numbers(t, run.job, run.first, run.req.Data.Values)
						off := compare(t, run.job, got, info.Outputs, run.want)
						// A sensitive plant magnifies any departure from gpx's tables, or from its search.
						if way == "c" && !hasLags && off > 1e-7 {
							t.Errorf("%s: hidden states are off by %.1e", run.job, off)
						}
					}
				})
			}
		})
	}
}

func TestAStartRefusesTooFewRowsAndAGapThatWouldBeRead(t *testing.T) {
	k := kind{inputs: "valve", outputs: "level", members: []narx.Structure{lags(1, 1, 3, "linear", false)}}
	r := k.fit(t, engine(t))
	for _, way := range []string{"c", "numpy"} {
		t.Run(way, func(t *testing.T) {
			d := exportedOf(t, r.Model.Info(), r).driver(t, way)
			for _, c := range []struct {
				first, gap int
				starts     bool
			}{{2, 19, false}, {3, 19, true}, {10, 9, false}, {10, 7, false}, {10, 6, true}} {
				rows := logged(20, 2, k.inputs, k.outputs).Values
				rows.Set(c.gap, 0, math.NaN())
				out, err := d.try("step", c.first, rows)
				refused := strings.Contains(out, "no start")
				if (err == nil) != c.starts || refused == c.starts || strings.Contains(out, "nan") {
					t.Errorf("%+v: %v, %s", c, err, out)
				}
			}
		})
	}
}
