package plugins_test

import (
	"path/filepath"
	"testing"

	"github.com/gpx/gpx/internal/testbin"
)

func TestEveryShippedPluginPassesItsCheck(t *testing.T) {
	t.Parallel()
	programs := must(filepath.Glob(filepath.Join(testbin.Dir(t), "gpx-*")))
	if len(programs) < 4 {
		t.Fatalf("the only plugins are %q", programs)
	}
	for _, program := range programs {
		t.Run(filepath.Base(program), func(t *testing.T) {
			code, says := 0, " passes: "
			if testbin.LacksGPU(filepath.Base(program)) {
				code, says = 1, "it needs an NVIDIA GPU"
			}
			newUser(t).start("plugin check", program).ends(code, says)
		})
	}
}

func TestCheckNamesThePropertyThatFails(t *testing.T) {
	for name, says := range map[string][]string{
		"kernel-gradient":     {`kernel "gradient": gradients: `, `"lengthscales"`},
		"kernel-asymmetric":   {`kernel "asymmetric": symmetry: `},
		"kernel-indefinite":   {`kernel "indefinite": positive semi-definiteness: `},
		"simulator-seedless":  {`simulator "seedless": seed: `},
		"approximation-shape": {`approximation "shape": posterior: `},
		"series-nan":          {`series "nan": forecasts: `},
		"kernel-killed":       {"died in mid-call (signal: killed)", "last words"},
		"simulator-crash":     {"died in mid-call", "panic: boom"},
		"kernel-chatty":       {"before the handshake"},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			u.start("plugin check", u.install("gpx-"+name)).ends(1, says...)
		})
	}
}

func TestCheckTakesAnyPath(t *testing.T) {
	u := newUser(t)
	u.dir = filepath.Dir(u.install("gpx-kernel-sound"))
	u.start("plugin check gpx-kernel-sound --json").ends(0, `"name":"sound"`, `"gradients"`, `"measured":{"speed":`)
	u.start("plugin check absent").ends(1, "absent does not exist")
	u.start("plugin check .").ends(1, "is not a regular file")
	u.start("plugin check").ends(2, "PATH is missing")
}
