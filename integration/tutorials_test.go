package integration

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/gpx/gpx/internal/testbin"
)

var shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")

// Each tutorial's commands run as one script, and print what its text says that they do.
func TestTutorials(t *testing.T) {
	for name, want := range map[string]string{
		"plant":    `(?s)held-out rows.*position +force +(0\.9|1).*force +0\.3.*5 steps ahead.*alarms sounded, the first at row 30\d.*position>0.9 at any step.*"jacobian"`,
		"tuning":   `(?s)first order +gain +0\.[78].*are robust.*standard +Kp = 1\.[12].*Td = .*are robust.*heater_step`,
		"series":   `(?s)period\s+12\b.*\n\d+,2025-03.*mackay`,
		"research": `(?s)cauchy.*matern52.*thrifty.*pimc`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			page, err := os.ReadFile(filepath.Join(testbin.Root(t), "docs", "tutorials", name+".md"))
			if err != nil {
				t.Fatal(err)
			}
			script := `ln -s "$0/examples" .` + "\n"
			for _, block := range shellBlock.FindAllSubmatch(page, -1) {
				script += string(block[1])
			}
			cmd := exec.CommandContext(t.Context(), "sh", "-ec", script, testbin.Root(t))
			cmd.Dir, cmd.Env = t.TempDir(), append(os.Environ(), "PATH="+testbin.Dir(t)+string(os.PathListSeparator)+os.Getenv("PATH"))
			if out, err := cmd.CombinedOutput(); err != nil || !regexp.MustCompile(want).Match(out) {
				t.Errorf("want %s; got %v:\n%s", want, err, out)
			}
		})
	}
}
