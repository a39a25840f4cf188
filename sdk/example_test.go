package sdk_test

import (
	"fmt"
	"math"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernelkit"
	"github.com/gpx/gpx/sdk/linalg"
)

// This is the whole main function of a plugin. Built as gpx-kernel-cauchy, it offers --kernel cauchy.
func ExampleServe() {
	sdk.Serve(kernelkit.Radial{
		Name: "cauchy", Version: "1.0.0", Help: "variance/(1 + r²)",
		Profile: func(r float64, _ kernelkit.Settings) float64 { return 1 / (1 + r*r) },
	})
}

func ExampleDescribe() {
	info, err := sdk.Describe(kernelkit.Periodic{
		Name: "ripple", Version: "1.0.0",
		Profile: func(r float64, _ kernelkit.Settings) float64 { return math.Exp(-r) },
	})
	fmt.Println(info.Kind, info.Offers, info.Parameters[1].Name, err)
	// Output: kernel [periodic] period <nil>
}

// An option is declared once. The host parses what the user wrote, and the component reads the value.
func ExampleInt() {
	points := sdk.Int("points", 50, 1, 1000, "most values to retain")
	setting, _ := points.Parse("20")
	_, err := points.Parse("0")
	fmt.Println(points.In(nil), points.In(sdk.Options{setting}))
	fmt.Println(err)
	// Output:
	// 50 20
	// 0 is below the least allowed value, 1
}

// A draw that depends only on the seed and its indices is the same on any worker, in any order.
func ExampleKey() {
	draw := func(seed uint64, trajectory, step int) float64 {
		return sdk.Key(seed).With(trajectory).With(step).Normal()
	}
	first, other, again := draw(0, 3, 7), draw(0, 7, 3), draw(0, 3, 7)
	fmt.Println(first == again, first == other)
	// Output: true false
}

func ExampleLayout_Build() {
	layout := sdk.NewLayout(1, 1, 2, 1, 0) // u(t), y(t−1), y(t−2)
	segment := linalg.FromRows([][]float64{{1, 10}, {2, 20}, {3, 30}, {4, 40}})
	x, y := layout.Build([]linalg.Matrix{segment})
	fmt.Println(x.Row(0), x.Row(1), y.Row(0))
	// Output: [3 20 10] [4 30 20] [30 40]
}
