package main

import (
	"context"
	"math"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernelkit"
	"github.com/gpx/gpx/sdk/linalg"
)

type kernel struct{ sdk.Kernel }

func newKernel(info sdk.Info) kernel {
	profile := func(r float64, _ kernelkit.Settings) float64 {
		switch fault {
		case "indefinite":
			return 1 / (1 + r*r*r*r)
		case "changed":
			return math.Exp(-1.00001 * r * r)
		}
		return math.Exp(-r * r)
	}
	k := kernelkit.Radial{Name: info.Name, Version: info.Version, Profile: profile}
	switch fault {
	case "gradient":
		k.Gradient = func(r float64, _ kernelkit.Settings, _ []float64) float64 { return -r * math.Exp(-r*r) }
	case "extended":
		k.Parameters = []sdk.Parameter{{Name: "extra", Max: 1}}
	}
	if info.Name == "cyclic" {
		periodic := kernelkit.Periodic{Name: k.Name, Version: k.Version, Parameters: k.Parameters, Profile: k.Profile}
		return kernel{periodic}
	}
	return kernel{k}
}

func (k kernel) Bind(ctx context.Context, req sdk.BindRequest) (sdk.Covariance, error) {
	c, err := k.Kernel.Bind(ctx, req)
	return covariance{c}, err
}

type covariance struct{ sdk.Covariance }

func (c covariance) Block(out, x, z linalg.Matrix) {
	c.Covariance.Block(out, x, z)
	if x.Rows <= 2 { // A model's probes pass, so that the fault is met in the simulator's call.
		return
	}
	misbehave()
	switch fault {
	case "nan":
		out.Set(0, 0, math.NaN())
	case "shape":
		out.Set(out.Rows, out.Cols, 1)
	case "asymmetric":
		for i := range out.Rows * out.Cols {
			out.Row(i / out.Cols)[i%out.Cols] += 1e-3 * (x.At(i/out.Cols, 0) - z.At(i%out.Cols, 0))
		}
	}
}
