package kernelkit_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/kernelkit"
	"github.com/gpx/gpx/sdk/linalg"
)

// show prints k(1, z) at a few z. A plugin's main would call sdk.Serve(k) instead.
func show(k sdk.Kernel, params ...float64) {
	e, err := kernel.OpenBound(context.Background(), sdk.InProcess(1, k), params)
	if err != nil {
		log.Fatal(err)
	}
	block, err := e.Block(linalg.Wrap(1, 1, []float64{1}), linalg.Wrap(4, 1, []float64{1, 2, 3, 5}))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.4f\n", block.Row(0))
	e.Close()
}

func ExampleRadial() {
	powered := kernelkit.Radial{
		Name: "powered-exponential", Version: "1.0.0", Help: "variance·exp(−r^gamma)",
		Parameters: []sdk.Parameter{{Name: "gamma", Help: "smoothness", Default: 1.5, Min: 0.1, Max: 2}},
		Profile: func(r float64, s kernelkit.Settings) float64 {
			return math.Exp(-math.Pow(r, s.Scalar("gamma")))
		},
	}
	show(powered, 1, 2, 1.5) // variance, lengthscale, gamma
	// Output: [1.0000 0.7022 0.3679 0.0591]
}

func ExamplePeriodic() {
	poisson := kernelkit.Periodic{
		Name:    "poisson",
		Version: "1.0.0",
		Help:    "harmonics whose power falls by the factor rho",
		Parameters: []sdk.Parameter{
			{Name: "rho", Help: "ratio of successive harmonics", Default: 0.5, Min: 0.01, Max: 0.99},
		},
		Profile: func(r float64, s kernelkit.Settings) float64 {
			rho := s.Scalar("rho")
			return 1 / (1 + 4*rho*r*r/((1-rho)*(1-rho)))
		},
	}
	show(poisson, 1, 4, 0.5) // variance, period, rho
	// Output: [1.0000 0.2000 0.1111 1.0000]
}

func ExamplePairwise() {
	exponential := kernelkit.Pairwise{
		Name: "exp-dot", Version: "1.0.0", Help: "variance·exp(rate·x·z)",
		Parameters: []sdk.Parameter{
			kernelkit.Variance,
			{Name: "rate", Help: "weight of the higher powers", Default: 0.1, Min: 1e-6, Max: 10},
		},
		Value: func(x, z []float64, s kernelkit.Settings) float64 {
			var dot float64
			for d := range x {
				dot += x[d] * z[d]
			}
			return s.Scalar("variance") * math.Exp(s.Scalar("rate")*dot)
		},
	}
	show(exponential, 1, 0.2) // variance, rate
	// Output: [1.2214 1.4918 1.8221 2.7183]
}
