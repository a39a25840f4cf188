package integration

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gpx/gpx/internal/testbin"
)

var (
	shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")
	picture    = regexp.MustCompile(`!\[[^]]*\]\(([^)]+)\)`)
)

// tutorials holds, for each page, patterns that its output must match in this order. They check what the text
// claims against the generated truth, and leave room for another processor's rounding.
var tutorials = map[string][]string{
	"plant": {
		`On the held-out rows`, `position +0\.01[01]\d* +\S+ +\S+ +\S+ +9[2-7]\.\d%`,
		`position +force +(0\.9[89]|1\.0[0-2])`, `natural period +12\.[5-9]`,
		`At force = 1 `, `position +force +0\.3[1-4]`, `5 steps ahead`,
	},
	"historian": {
		`readings of bad quality are gaps`, `1455 rows are resampled to 600 steps`,
		`first order with lead +gain +0\.(59|60)`, `time constant +(28[5-9]|29\d)\.`,
		`lead +[45]\d\b`, `dead time +[45]\d\b`, `TI102.PV +0\.07`, `holds up`,
	},
	"tuning": {
		`first order +gain +0\.(7[7-9]|8[0-2])`, `time constant +(5[7-9]|6[0-2])\b`, `dead time +(19|20)\b`,
		`are robust`, `1[23](\.\d)? times the integral gain`, `standard +Kp = 1\.[12]\d* +Ti = 3[6-8]`,
		`Td = `, `are robust`, `heater_step`,
	},
	"soft-sensor": {
		`purity +reflux +(1\.9|2\.0)`, `purity +feed +-0\.(29|30)`,
		`purity +0\.0[89]\d* +\S+ +\S+ +\S+ +(87\.9|90\.9|93\.9)% +33\n`,
	},
	"watch": {`outlet: 1 alarm, the first at row 55\d`, `outlet: [23]\d alarms, the first at row 851`},
	"risk": {
		`at any step: (39|4[0-5])\.\d%`, `left the range of the training data`, `at any step: [23]\.\d%`,
	},
	"physics": {
		`known +pump -> level`, `level +0\.[5-7]\d* +\S+ +\S+ +\S+ +\S+% +180`,
		`fill +\S+ \(95% interval 0\.09\d* to 0\.10`, `drain +\S+ \(95% interval 0\.09\d* to 0\.10`,
		`level +0\.01[1-4]\d* +\S+ +\S+ +\S+ +9\d\.\d% +199`,
	},
	"controller": {
		`"mean":\[(119\.9|120\.0)\d*,(123\.9|124\.0)\d*,127\.[12]\d*\]`,
		`"jacobian":\{"power":\[\[[^]]*\],\[0\.(39|40)[^]]*\],\[0\.3[12]\d*,0\.(39|40)`, `"per_step":\[0,0,0\.[78]`,
		`oven_step`, `far too narrow`, `gain [^\n]*\) +(1\.69\d|1\.7|1\.70\d) \([^\n]*moved`,
		`time constant [^\n]*within the intervals`,
	},
	"series": {
		`main cycle of 12 rows`, `model +0\.[45]\d* +9\d\.\d%`, `seasonal naive +1\.1`, `omega`, `2025-03 +4[56]\d`,
	},
	"shop": {
		`in 3 series`, `model +0\.5\d* +9[4-8]\.\d%`, `seasonal naive +1\.2`,
		`bread,2025-07-01,3[23]\d,(28|29|30)\d,3[56]\d\n`, `bread,2025-07-08,2[12]\d,`,
	},
	"load": {
		`model +(0\.9|1\.0)`, `temperature along a curve`, `model +0\.(19|2[0-2])\d* +(9[5-9]\.\d|100)%`,
	},
	"star": {
		`0\.5672\d* +0\.5672\d* to 0\.5673\d* +1\.000`,
		`0\.567\d* +\S+ to \S+ +0\.[56]`, `1\.31\d* +\S+ to`, `0\.36\d* +\S+ to`, `1\.134\d* +\S+ to \S+ +1\.000`,
	},
	"heartbeat": {
		`period of "mv" is 0\.8[3-5]`, `score\n(  \d+ +1(4\.8|5\.5)\d* [^\n]*\n){2}Searched`,
		`\n8\.8\d s: `, `\n15\.5\d s: 8[6-9]\n`,
	},
	"research": {
		`kernel cauchy \S+ passes`, `checksum is new in gpx.lock`, `over 2 data sets`,
		`rbf +\S+ +1\.0\d* \(0\.\d+ to 1\.\d+\)`, `installed from ./gpx-kernel-cauchy@v1.0.0`,
		`thrifty +0\.\d+`, `pimc +0\.\d+`,
	},
}

// Each tutorial's commands run as one script, print what its text says that they do, and write its pictures.
func TestTutorials(t *testing.T) {
	folder := filepath.Join(testbin.Root(t), "docs", "tutorials")
	for name, want := range tutorials {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			page, err := os.ReadFile(filepath.Join(folder, name+".md"))
			if err != nil {
				t.Fatal(err)
			}
			var script []byte
			for _, block := range shellBlock.FindAllSubmatch(page, -1) {
				script = append(script, block[1]...)
			}
			if bytes.Contains(script, []byte("git ")) {
				testbin.Needs(t, "git")
			}
			for _, link := range picture.FindAllSubmatch(page, -1) {
				script = append(script, "ls "+string(link[1])+"\n"...)
			}
			cmd := exec.CommandContext(t.Context(), "sh", "-ec", string(script))
			cmd.Dir, cmd.Env = t.TempDir(), readersEnvironment(t)
			out, err := cmd.CombinedOutput()
			if err != nil {
				t.Fatalf("%v:\n%s", err, out)
			}
			rest := out
			for _, pattern := range want {
				found := regexp.MustCompile(pattern).FindIndex(rest)
				if found == nil {
					t.Fatalf("want %s after the earlier patterns; got:\n%s", pattern, out)
				}
				rest = rest[found[1]:]
			}
		})
	}
}

func TestTutorialsAreAllRunAndListed(t *testing.T) {
	folder := filepath.Join(testbin.Root(t), "docs", "tutorials")
	index := prose(t, filepath.Join(folder, "README.md"))
	files, err := os.ReadDir(folder)
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		name, isPage := strings.CutSuffix(file.Name(), ".md")
		if !isPage || name == "README" {
			continue
		}
		if len(tutorials[name]) == 0 {
			t.Errorf("%s has no entry in tutorials", file.Name())
		}
		if !strings.Contains(index, "]("+file.Name()+")") {
			t.Errorf("README.md does not list %s", file.Name())
		}
	}
}

// readersEnvironment has gpx on the PATH and an empty home, so that a page installs no plugin for the developer.
func readersEnvironment(t *testing.T) []string {
	t.Helper()
	caches, err := exec.CommandContext(t.Context(), "go", "env", "GOCACHE", "GOMODCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	builds, modules, _ := strings.Cut(strings.TrimSpace(string(caches)), "\n")
	return append(os.Environ(),
		"PATH="+testbin.Dir(t)+string(os.PathListSeparator)+os.Getenv("PATH"),
		"HOME="+t.TempDir(), "XDG_CONFIG_HOME=", "XDG_CACHE_HOME=",
		"GIT_AUTHOR_NAME=Ada", "GIT_AUTHOR_EMAIL=ada@example.org",
		"GIT_COMMITTER_NAME=Ada", "GIT_COMMITTER_EMAIL=ada@example.org",
		"GOCACHE="+builds, "GOMODCACHE="+modules, "GOPROXY=off", "GOWORK=off",
		// A page's own builds then share their compiled packages with those of gpx plugin install.
		"CGO_ENABLED=0", "GOFLAGS=-trimpath -buildvcs=false -ldflags=-s",
	)
}
