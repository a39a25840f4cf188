package narx

import (
	"context"
	"errors"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// ScalarKernel is a fitted kernel over one regressor, as a model of another kind stores it. It is
// kept and checked as the kernel of a GP-NARX model is.
type ScalarKernel struct {
	Kernel
	Params []float64   `json:"parameters,omitempty"`
	Probes [][]float64 `json:"probes,omitempty"`
}

// Origin notes which plugin a component comes from, and the value of each of its options.
func (e Engine) Origin(ctx context.Context, info sdk.Info, options sdk.Options) (Component, error) {
	return e.record(ctx, info, options)
}

// KeepKernel describes a live kernel. Without params, it is probed at its defaults.
func (e Engine) KeepKernel(ctx context.Context, text string, live sdk.KernelExpr, params []float64) (k *ScalarKernel, err error) {
	k = &ScalarKernel{Kernel: Kernel{Text: text, Products: live.Products}, Params: params}
	for _, t := range live.Terms {
		component, err := e.record(ctx, t.Info, t.Options)
		if err != nil {
			return nil, err
		}
		k.Terms = append(k.Terms, Term{component, t.Columns, t.Info.Parameters})
		if len(params) == 0 {
			k.Params = append(k.Params, t.Defaults().Values...)
		}
	}
	k.Probes, err = probe(ctx, live, k.asModel().Outputs[0].Posterior)
	return k, e.Plugins.Explain(ctx, live.Terms[0].Info, err)
}

// LoadKernel connects a kernel that has passed Validate, and refuses it as Load would.
func (e Engine) LoadKernel(ctx context.Context, k *ScalarKernel) (sdk.KernelExpr, error) {
	r, err := e.Load(ctx, k.asModel())
	if err != nil {
		return sdk.KernelExpr{}, err
	}
	return r.Kernel, nil
}

// Validate checks a kernel that came from a file.
func (k *ScalarKernel) Validate() error {
	m := k.asModel()
	if err := m.checkKernel(); err != nil {
		return err
	}
	if len(k.Params) != len(m.Expr().Hypers()) || len(k.Probes) != len(k.Terms) {
		return errors.New("its parameters or probes do not match its kernel")
	}
	return nil
}

func (k *ScalarKernel) asModel() *Model {
	posterior := sdk.Posterior{Params: k.Params, Inducing: linalg.Wrap(2, 1, []float64{0, 0.37})}
	return &Model{Layout: sdk.NewLayout(0, 1, 1, 0, 0), Kernel: k.Kernel, Outputs: []Output{{Posterior: posterior, Probes: k.Probes}}}
}
