package tune

import (
	"context"
	"math"
	"math/cmplx"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpx/gpx/host/internal/control/response"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/table"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// lag is y⁺ = pole·y + gain·f(u[t − delay]), where f has the slope exp(bend·u). The draws' gains are the quantiles of
// a normal law with a relative spread of doubt.
type lag struct {
	pole, gain, doubt, bend float64
	delay                   int
}

func (p lag) Dynamics(_ context.Context, draws int) (*model.Dynamics, error) {
	gains := []float64{p.gain}
	for i := range draws {
		gains = append(gains, p.gain*(1+p.doubt*distuv.UnitNormal.Quantile((float64(i)+0.5)/float64(draws))))
	}
	s := model.System{Weight: 1, Copies: len(gains), Reads: []sdk.Regressor{{Lag: p.delay}}, Typical: []float64{0}}
	s.Step = func(next, v linalg.Matrix) error {
		for i := range v.Rows {
			next.Set(i, 0, p.pole*v.At(i, 0)+gains[i]*p.curve(v.At(i, 1)))
			next.Set(i, 1, v.At(i, 0))
		}
		return nil
	}
	return &model.Dynamics{Members: []model.System{s}, Rows: 1000, Close: func() {}}, nil
}

func (p lag) curve(u float64) float64 {
	if p.bend == 0 {
		return u
	}
	return math.Expm1(p.bend*u) / p.bend
}

// run returns the output of the closed loop after a step in the load, by the textbook's recursion.
func (p lag) run(s Settings, load float64, rows int) []float64 {
	y, u := make([]float64, rows+1), make([]float64, rows)
	var sum, before float64
	for t := range rows {
		e := (s.Td/10*before - y[t]) / (1 + s.Td/10)
		sum += e
		u[t], before = s.Kp*(e+sum/s.Ti+s.Td*(e-before))+load, e
		if y[t+1] = p.pole * y[t]; t >= p.delay {
			y[t+1] += p.gain * p.curve(u[t-p.delay])
		}
	}
	return y
}

func (p lag) settles(s Settings) bool {
	y := p.run(s, 1, 20_000)
	return math.Abs(y[len(y)-1])+math.Abs(y[len(y)-2]) < 1e-3
}

// peak returns the peak sensitivity on a dense grid.
func (p lag) peak(s Settings) (peak float64) {
	for omega := 1e-3; omega < math.Pi; omega *= 1.005 {
		q := cmplx.Rect(1, -omega)
		c := (1 + 1/(complex(s.Ti, 0)*(1-q)) + complex(s.Td, 0)*(1-q)) / (1 + complex(s.Td/10, 0)*(1-q))
		g := cmplx.Rect(s.Kp*p.gain, -omega*float64(p.delay+1)) / (1 - complex(p.pole, 0)*q)
		peak = max(peak, 1/cmplx.Abs(1+c*g))
	}
	return peak
}

func (p lag) analyse(t *testing.T, clock *table.Clock) *response.Analysis {
	t.Helper()
	column := func(name string) []model.Column {
		return []model.Column{{Signal: model.Signal{Name: name}, Variance: 0.3, Min: -1, Max: 1}}
	}
	info := model.Info{Inputs: column("u"), Outputs: column("y"), Clock: clock}
	a, err := response.Analyse(t.Context(), p, info, response.Request{})
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func (p lag) tune(t *testing.T, req Request) *Result {
	t.Helper()
	r, err := Tune(t.Context(), p.analyse(t, nil), req)
	if err != nil {
		t.Fatalf("%+v: %v", p, err)
	}
	return r
}

func near[T ~float64](t *testing.T, what string, got T, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(float64(got)-want) <= tolerance) {
		t.Errorf("%s is %g, want %g ± %g", what, float64(got), want, tolerance)
	}
}

func TestSettingsAreTheFastestWithinTheLimit(t *testing.T) {
	for name, p := range map[string]lag{
		"lag": {pole: 0.9, gain: 0.2, delay: 4}, "reverse": {pole: 0.5, gain: -3, delay: 30},
		"integrator": {pole: 1, gain: 0.05, delay: 3}, "unstable": {pole: 1.02, gain: 0.1, delay: 1},
	} {
		r := p.tune(t, Request{Limit: 1.6})
		if near(t, name+": the peak", p.peak(r.Settings), 1.6, 0.005); !p.settles(r.Settings) {
			t.Errorf("%s: %+v is unstable", name, r.Settings)
		}
		for ti := r.Ti / 3; ti < 3*r.Ti; ti *= 1.05 {
			if faster := (Settings{Kp: 1.02 * r.Kp * ti / r.Ti, Ti: ti}); p.peak(faster) <= 1.6 && p.settles(faster) {
				t.Errorf("%s: %+v is faster than %+v", name, faster, r.Settings)
			}
		}
		pid := p.tune(t, Request{Limit: 1.6, Derivative: true})
		if near(t, name+": the peak of PID", p.peak(pid.Settings), 1.6, 0.005); pid.speed() < r.speed() {
			t.Errorf("%s: %+v is slower than %+v", name, pid.Settings, r.Settings)
		}
	}
}

func TestTheLimitHoldsOnNineteenDrawsInTwenty(t *testing.T) {
	p := lag{pole: 0.9, gain: 0.2, delay: 4, doubt: 0.2}
	r := p.tune(t, Request{Limit: 1.4})
	near(t, "the share within the limit", r.Margins.Robust, 0.95, 1e-12)
	near(t, "the mean's peak", r.Margins.Peak.Estimate, p.peak(r.Settings), 0.002)
	p.gain *= 1 + 1.645*p.doubt
	near(t, "the peak at the gain's 95th percentile", p.peak(r.Settings), 1.4, 0.005)
}

func TestPrintedSettingsPassTheirOwnCheck(t *testing.T) {
	for _, pole := range []float64{0.5, 0.8, 0.95, 1} {
		p := lag{pole: pole, gain: 0.2, delay: 4}
		s := p.tune(t, Request{Limit: 1.6}).Settings
		s.Kp, s.Ti = s.Kp*1.0005, s.Ti/1.0005
		near(t, "the share within the limit", p.tune(t, Request{Limit: 1.6, Check: &s}).Margins.Robust, 1, 0)
	}
}

func TestMarginsAreWhereTheLoopStopsSettling(t *testing.T) {
	p, s := lag{pole: 0.95, gain: 0.1, delay: 6}, Settings{0.7, 15, 2}
	m := p.tune(t, Request{Limit: 1.6, Check: &s}).Margins
	for factor, stable := range map[float64]bool{0.98: true, 1.02: false} {
		louder := Settings{s.Kp * factor * float64(m.Gain.Estimate), s.Ti, s.Td}
		checked := p.tune(t, Request{Limit: 1.6, Check: &louder}).Margins
		if p.settles(louder) != stable || (checked.Stable == 1) != stable || checked.Peak.Estimate.Defined() != stable {
			t.Errorf("at %g of the gain margin: %+v", factor, checked)
		}
	}
	near(t, "the phase margin", m.Phase.Estimate, float64(m.Delay.Estimate*m.Crossover.Estimate)*180/math.Pi, 1e-9)
	if p.delay += int(m.Delay.Estimate); !p.settles(s) {
		t.Errorf("the delay margin is less than %v", m.Delay)
	}
	if p.delay++; p.settles(s) {
		t.Errorf("the delay margin is more than %v", m.Delay)
	}
}

func TestTheWrongSignIsUnstable(t *testing.T) {
	for _, pole := range []float64{0.9, 1, 1.02} {
		r := lag{pole: pole, gain: 0.1, delay: 1}.tune(t, Request{Limit: 1.6, Check: &Settings{Kp: -0.01, Ti: 100}})
		if r.Margins.Stable != 0 || r.Fastest.Kp <= 0 {
			t.Errorf("pole %g: got %+v", pole, r)
		}
	}
}

func TestDeclining(t *testing.T) {
	const test = "step u up and back by 1"
	for want, p := range map[string]lag{
		"sign of the gain":    {pole: 0.9, gain: 0.2, doubt: 0.6},
		"no lasting effect":   {pole: 0.9},
		"this unstable model": {pole: 1.2, gain: 0.2, delay: 8},
	} {
		_, err := Tune(t.Context(), p.analyse(t, nil), Request{Limit: 1.6})
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), test) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestOneSettingServesOnlyAMildCurve(t *testing.T) {
	for bend, want := range map[float64]bool{0.2: true, 0.8: false} {
		p := lag{pole: 0.9, gain: 0.2, delay: 4, bend: bend}
		over := p.tune(t, Request{Limit: 1.6}).Range
		if over.OneSettingServes != want {
			t.Errorf("bend %g: got %+v", bend, over)
		}
		p.gain *= math.Exp(bend * 0.8)
		near(t, "the common setting's peak at the steep end", p.peak(*over.Common), 1.6, 0.005)
	}
}

func TestTheLoopRunsOnTheNonlinearModelInItsOwnTime(t *testing.T) {
	for _, pole := range []float64{0.9, 1} {
		p := lag{pole: pole, gain: 0.2, delay: 3, bend: 0.8}
		a := p.analyse(t, &table.Clock{Name: "t", Step: 5})
		r, err := Tune(t.Context(), a, Request{Limit: 1.6, Derivative: true})
		if err != nil {
			t.Fatal(err)
		}
		runs, err := r.Runs(t.Context(), a)
		if err != nil {
			t.Fatal(err)
		}
		inRows, load := Settings{r.Kp, r.Ti / 5, r.Td / 5}, runs[1]
		near(t, "the peak", p.peak(inRows), 1.6, 0.005)
		for row, want := range p.run(inRows, load.Load, load.Rows)[:load.Rows] {
			near(t, "the output", load.Y.Value[row], want, 1e-9)
		}
		near(t, "the last output", runs[0].Y.Value[runs[0].Rows-1], runs[0].Setpoint, 0.002)
	}
}

func TestTheThreeFormsAreOneController(t *testing.T) {
	standard := Settings{-2, 30, 5}
	p, series := standard.Parallel(), standard.Series()
	for _, s := range []float64{0.01, 0.3, 7} {
		want := -2 * (1 + 1/(30*s) + 5*s)
		near(t, "the parallel form", p.Kp+p.Ki/s+p.Kd*s, want, 1e-9)
		near(t, "the series form", series.Kp*(1+1/(series.Ti*s))*(1+series.Td*s), want, 1e-9)
	}
	if (Settings{1, 10, 3}).Series() != nil {
		t.Error("complex zeros have a series form")
	}
}
