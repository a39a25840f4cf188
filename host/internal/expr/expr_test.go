package expr

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpx/gpx/sdk"
)

func TestParseKernel(t *testing.T) {
	const text = ` (a + b-c(on=[u, "x,)"], v=fixed(1))) * d+e `
	got, err := ParseKernel(text)
	want := Kernel{
		Text: text,
		Terms: []Call{
			{Name: "a"},
			{"b-c", []Arg{{"on", `[u, "x,)"]`}, {"v", "fixed(1)"}}},
			{Name: "d"},
			{Name: "e"},
		},
		Products: [][]int{{0, 2}, {1, 2}, {3}},
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestParseKernelNamesTheFault(t *testing.T) {
	for text, want := range map[string]string{
		"":                              "expected a name at the end",
		"a +":                           "expected a name at the end",
		"a b":                           `expected "+" or "*" before "b"`,
		"(a":                            `expected ")" at the end`,
		"a(v=1":                         "never closed",
		"a(1)":                          "NAME=VALUE",
		strings.Repeat("(", 1e5):        "nest more than",
		strings.Repeat("a+", 1e5) + "a": "more than 16 terms",
	} {
		if _, err := ParseKernel(text); err == nil || !strings.Contains(err.Error(), want) || len(err.Error()) > 300 {
			t.Errorf("%.20q: got %v, want %s", text, err, want)
		}
	}
}

func TestSetHypers(t *testing.T) {
	declared := sdk.Hyper{Value: 1, Min: 0.01, Max: 100}
	for text, want := range map[string]sdk.Hyper{
		"2":                {Value: 2, Min: 0.01, Max: 100, Given: true},
		"[3, 1e3]":         {Value: 1000, Min: 0.01, Max: 1000, Given: true},
		"fixed":            {Value: 1, Min: 0.01, Max: 100, Given: true, Fixed: true},
		"Fixed([2, 5])":    {Value: 5, Min: 0.01, Max: 100, Given: true, Fixed: true},
		"bounded(2, 9)":    {Value: 2, Min: 2, Max: 9},
		"bounded(2, 9, 4)": {Value: 4, Min: 2, Max: 9, Given: true},
	} {
		got := []sdk.Hyper{declared, declared}
		if err := SetHypers(got, text); err != nil || got[1] != want {
			t.Errorf("%s: got %+v, %v; want %+v", text, got[1], err, want)
		}
	}
	for _, text := range []string{
		"", "0", "-1", "NaN", "[1, 2, 3]", "[1",
		"bounded(9, 2)", "bounded(1, 2, 3)", "bounded(1)", "fixed(1", "free(1)",
	} {
		if SetHypers([]sdk.Hyper{declared, declared}, text) == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func FuzzKernel(f *testing.F) {
	f.Add("(linear + rq(alpha=bounded(1, 2), on=[u@1-2, \"y\"])) * rbf(lengthscales=fixed([1, 2]))")
	f.Fuzz(func(t *testing.T, text string) {
		k, err := ParseKernel(text)
		if err != nil {
			return
		}
		for _, call := range k.Terms {
			if again, err := ParseCall(call.String()); err != nil || !cmp.Equal(again, call) {
				t.Errorf("%q reads back as %q, %v", call, again, err)
			}
			for _, arg := range call.Args {
				h := []sdk.Hyper{{Value: 1, Min: 0.1, Max: 10}}
				err := SetHypers(h, arg.Value)
				if err == nil && !(0 < h[0].Min && h[0].Min <= h[0].Value && h[0].Value <= h[0].Max) {
					t.Errorf("%q gives %+v", arg.Value, h[0])
				}
			}
		}
	})
}
