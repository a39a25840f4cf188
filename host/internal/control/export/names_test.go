package export_test

import (
	"strings"
	"testing"

	"github.com/gpx/gpx/sdk/linalg"
)

func TestColumnNamesStayText(t *testing.T) {
	for _, names := range [][3]string{
		{`a"b\`, "*/ x ??/\n#error", `"""é°😀%s{{.}}<&>'`},
		{"observe", "y.variance", "y"}, // These are also names of an FMU's own variables.
	} {
		x := static(t, compact, 4)
		x.info.Inputs[0].Name, x.info.Inputs[1].Name, x.info.Outputs[0].Name = names[0], names[1], names[2]
		x.info.Inputs[0].Unit, x.info.Outputs[0].Unit = names[1], names[2]
		for _, way := range []string{"c", "numpy", "fmu"} {
			t.Run(way, func(t *testing.T) {
				want := strings.Join(names[:], "\x00") + "\x00"
				if way == "fmu" { // The standard allows no line break in a name.
					want = strings.ReplaceAll(want, "\n", " ")
				}
				if got, err := x.driver(t, way).try("names", 0, linalg.Matrix{}); err != nil || got != want {
					t.Errorf("got %q (%v), want %q", got, err, want)
				}
			})
		}
	}
}
