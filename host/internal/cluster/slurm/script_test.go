package slurm

import (
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gpx/gpx/host/internal/config"
)

func TestAShellSeesEachWordAsText(t *testing.T) {
	want := []string{
		"plain.csv", "", "two words", `it's "so"`, "$(echo run)", "`echo run`", "$HOME",
		"~", "*", `100%a\n`, "a\n#SBATCH b", "x;y&z|w>v", "{a,b}", "ü",
	}
	out, err := exec.Command("sh", "-c", script("/", `printf '%s\0' `+quote(want...))).Output()
	if got := strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00"); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestFlagsGiveTheSettingsBack(t *testing.T) {
	type settings struct {
		Columns []string  `yaml:"columns"`
		Limits  []string  `yaml:"limits" flag:"repeat"`
		Levels  []float64 `yaml:"levels"`
		Init    *int      `yaml:"init"`
		Raw     bool      `yaml:"raw"`
	}
	want := settings{
		[]string{"flow, in", `"5" pipe`, "", "-u"},
		[]string{"a,b>1"},
		[]float64{99.99999999999},
		new(0),
		true,
	}
	var got settings
	fields := config.Fields(&got)
	flags, _ := argumentsOf(config.Fields(&want))
	for _, flag := range flags {
		name, value, _ := strings.Cut(flag, "=")
		i := slices.IndexFunc(fields, func(f config.Field) bool { return "--"+f.Name == name })
		if err := fields[i].Set(value); err != nil {
			t.Fatal(err)
		}
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%q gave %+v", flags, got)
	}
}
