package export_test

import (
	"math"
	"strings"
	"testing"

	"github.com/gpx/gpx/host/internal/control/export"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/gp"
	"github.com/gpx/gpx/sdk/kernelkit"
	"github.com/gpx/gpx/sdk/linalg"
)

func normal(key sdk.Key, rows, cols int) linalg.Matrix {
	m, random := linalg.New(rows, cols), key.Rand()
	for i := range m.Data {
		m.Data[i] = random.NormFloat64()
	}
	return m
}

// static is a made-up model of two inputs.
func static(t *testing.T, k sdk.Kernel, inducing int) exported {
	expr := sdk.InProcess(2, k)
	p := sdk.Posterior{
		Params: expr.Terms[0].Defaults().Values, Inducing: normal(1, inducing, 2), Mean: normal(2, 1, inducing).Data,
		Root: linalg.New(inducing, inducing), Noise: 0.01, Jitter: 1e-6,
	}
	p.Root.AddDiagonal(0.1)
	p.Root.Set(inducing-1, 0, 0.3)
	for i := range p.Params {
		p.Params[i] *= 1 + float64(i)/3
	}
	column := func(name string) model.Column {
		return model.Column{Signal: model.Signal{Name: name}, Variance: 1, Min: -1, Max: 1}
	}
	member := model.MemberEquations{Weight: 1, Layout: sdk.NewLayout(2, 1, 0, 1, 0), Kernel: expr}
	member.Posteriors = []sdk.Posterior{p}
	return exported{
		model.Info{Inputs: []model.Column{column("a"), column("b")}, Outputs: []model.Column{column("y")}},
		model.Equations{
			Offsets: make([]float64, 3), Scales: []float64{1, 1, 1}, Factors: []float64{1},
			Members: []model.MemberEquations{member},
		},
		t.TempDir(),
	}
}

// compact is Wendland's kernel, which gpx does not ship. It has a kink where it reaches 0.
var compact = kernelkit.Radial{
	Name: "compact", Version: "1", Help: "Wendland's",
	Profile: func(r float64, _ kernelkit.Settings) float64 { return math.Pow(1-min(r, 1), 4) * (4*r + 1) },
}

func TestAnOutsideRadialKernelExports(t *testing.T) {
	x, rows := static(t, compact, 30), normal(3, 200, 3)
	m := x.equations.Members[0]
	mean, sd, err := gp.Predict(t.Context(), m.Kernel, m.Posteriors[0], rows.Slice(0, rows.Rows, 0, 2).Clone(), 1)
	if err != nil {
		t.Fatal(err)
	}
	for i, latent := range sd {
		sd[i] = math.Sqrt(latent + m.Posteriors[0].Noise)
	}
	want := []model.Output{{Prediction: model.Prediction{Mean: mean, SD: sd}}}
	compare(t, "predict", x.driver(t, "c").numbers(t, "predict", 0, rows), x.info.Outputs, want)
}

func TestWhatHasNoTableIsRefusedByName(t *testing.T) {
	taxicab := kernelkit.Pairwise{
		Name: "taxicab", Version: "1", Help: "of no Euclidean distance",
		Value: func(x, z []float64, _ kernelkit.Settings) float64 {
			return math.Exp(-math.Abs(x[0]-z[0]) - math.Abs(x[1]-z[1]))
		},
	}
	almost := taxicab
	almost.Name, almost.Value = "almost", func(x, z []float64, s kernelkit.Settings) float64 {
		return math.Exp(-math.Pow(math.Hypot(x[0]-z[0], x[1]-z[1]), 2)/20) + 1e-5*taxicab.Value(x, z, s)
	}
	for want, x := range map[string]exported{
		`output "y": the kernel "taxicab" is no smooth function`: static(t, taxicab, 30),
		`tables of "almost" miss its mean`:                       static(t, almost, 30),
		"1001 inducing inputs, and the limit is 1000":            static(t, compact, 1001),
	} {
		_, err := export.Export(t.Context(), "tank.c", x.info, x.equations)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
