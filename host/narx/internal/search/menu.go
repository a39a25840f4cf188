package search

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/gpx/gpx/host/internal/expr"
	"github.com/gpx/gpx/host/internal/folds"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk"
)

// menu holds the candidates of the defaults that are installed and that the user's choices leave open.
// The empty approximation or simulator is the engine's default.
type menu struct {
	kernels        []expr.Kernel // never empty
	linearKernels  []expr.Kernel
	approximation  string
	refinements    []expr.Kernel
	inducing       []int // never empty
	inducingIsOpen bool
	strengths      []float64
	screening      string // the simulator that ranks candidates

	// The approximations with hidden states, for an open loop and under feedback, and their curves' kernel.
	hidden, underFeedback   []expr.Kernel
	whole                   []expr.Kernel // those that bring their own disturbance
	curveKernel, longKernel expr.Kernel   // the second is for a long record
	onlyHidden              bool          // the user named one, or nothing else suits
	sparse                  bool          // the outputs are too far apart for lags
	blends                  bool          // the user named nothing that makes one model of it
}

func newMenu(ctx context.Context, e model.Engine, req Request, r model.Record) (m menu, err error) {
	d := e.Defaults
	installed := func(kind sdk.Kind, entries []string) (found []expr.Kernel) {
		if err == nil {
			found, err = e.Installed(ctx, kind, entries)
		}
		return found
	}
	m = menu{approximation: req.Approximation, inducing: []int{req.Inducing}}
	if req.Kernel == "" {
		m.kernels, m.linearKernels = installed(sdk.KindKernel, d.SearchKernels), installed(sdk.KindKernel, d.LinearKernels)
		// To set a kernel's option is to ask for that kernel.
		if asked := named(e, slices.Concat(m.kernels, m.linearKernels)); len(asked) > 0 {
			m.kernels, m.linearKernels = asked, nil
		} else {
			m.strengths = d.Strengths
		}
		if len(m.kernels) == 0 {
			m.kernels = m.linearKernels[:min(1, len(m.linearKernels))]
		}
	}
	if req.Approximation == "" {
		m.refinements = installed(sdk.KindApproximation, d.Refinements)
		all := slices.Concat(d.Approximations, d.Refinements, d.HiddenStates, d.WithDisturbance)
		if asked := named(e, installed(sdk.KindApproximation, all)); len(asked) > 0 {
			m.approximation, m.refinements = asked[0].Text, nil
		}
	}
	if m.sparse = folds.Sparse(r); m.sparse && m.approximation == "" && !req.Lags.NamesOrders() && r.Inputs > 0 {
		if whole := installed(sdk.KindApproximation, d.WithDisturbance); len(whole) > 0 {
			m.approximation, m.refinements = whole[0].Text, nil
		}
	}
	if screening := installed(sdk.KindSimulator, d.Screening); len(screening) > 0 {
		m.screening = screening[0].Text
	}
	if err != nil {
		return m, err
	}
	if len(m.kernels) == 0 {
		m.kernels = make([]expr.Kernel, 1)
		m.kernels[0], err = expr.ParseKernel(cmp.Or(req.Kernel, d.Kernels[0]))
	}
	if err := cmp.Or(err, m.addHidden(ctx, e, req, r.Inputs)); err != nil {
		return m, err
	}
	if m.inducingIsOpen = req.Inducing == 0; m.inducingIsOpen {
		m.inducing = d.SearchInducing[:1:1]
		for _, count := range d.SearchInducing[1:] {
			if count*count <= inducingPairsPerRow*folds.Total(r.Segments()) && takesInducing(ctx, e, m.approximation) {
				m.inducing = append(m.inducing, count)
			}
		}
	}
	return m, err
}

// addHidden lists the models with hidden states: the one that the user named, or else those of the defaults,
// unless the user asked for lags or for a kernel over them, or no input would drive the states.
func (m *menu) addHidden(ctx context.Context, e model.Engine, req Request, inputs int) error {
	d := e.Defaults
	m.blends = m.approximation == "" && !req.Lags.NamesOrders() && len(m.strengths) > 0 && inputs > 0
	var disturbs bool
	if m.approximation != "" {
		remote, _, err := e.Component(ctx, sdk.KindApproximation, m.approximation)
		if err != nil {
			return err
		}
		m.onlyHidden, disturbs = remote.Info.Has(sdk.Wired), remote.Info.Has(sdk.Disturbs)
	}
	if !m.onlyHidden && !m.blends {
		return nil
	}
	kernels, errKernels := e.Installed(ctx, sdk.KindKernel, d.CurveKernels)
	long, errLong := e.Installed(ctx, sdk.KindKernel, d.LongCurveKernels)
	hidden, errHidden := e.Installed(ctx, sdk.KindApproximation, d.HiddenStates)
	underFeedback, errFeedback := e.Installed(ctx, sdk.KindApproximation, d.UnderFeedback)
	whole, errWhole := e.Installed(ctx, sdk.KindApproximation, d.WithDisturbance)
	if err := cmp.Or(errKernels, errLong, errHidden, errFeedback, errWhole); err != nil {
		return err
	}
	// An entry's own arguments would win over what the user has set.
	overrides := func(a expr.Kernel) bool {
		set := e.Settings.Apply(expr.Call{Name: a.Terms[0].Name})
		return slices.ContainsFunc(a.Terms[0].Args, func(arg expr.Arg) bool { _, given := set.Value(arg.Key); return given })
	}
	hidden = slices.DeleteFunc(hidden, overrides)
	if req.Kernel != "" || m.onlyHidden && len(kernels) == 0 {
		kernels, long = m.kernels, nil
	}
	if disturbs {
		hidden, underFeedback, whole = nil, nil, []expr.Kernel{{Text: m.approximation}}
	} else if m.onlyHidden {
		whole = nil
		// A name without arguments leaves open those that the defaults give it.
		underFeedback = []expr.Kernel{{Text: m.approximation}}
		if hidden = slices.DeleteFunc(hidden, func(a expr.Kernel) bool { return !strings.EqualFold(a.Terms[0].Name, m.approximation) }); len(hidden) == 0 {
			hidden = underFeedback
		}
	}
	if len(kernels) > 0 {
		m.curveKernel, m.longKernel = kernels[0], append(long, kernels[0])[0]
		m.hidden, m.underFeedback, m.whole = hidden, underFeedback, whole
	}
	return nil
}

// takesInducing reports whether the count of inducing inputs can matter to an approximation: it does not
// if the approximation states the same memory for few and for many.
func takesInducing(ctx context.Context, e model.Engine, approximation string) bool {
	remote, options, err := e.Component(ctx, sdk.KindApproximation, approximation)
	if err != nil {
		return true
	}
	req := sdk.SizeRequest{Job: e.Job(options), Rows: 1000, Dim: 1, Outputs: 1, Inducing: 10}
	few, errFew := remote.Size(ctx, req)
	req.Inducing = 100
	many, errMany := remote.Size(ctx, req)
	return errFew != nil || errMany != nil || few == 0 || few != many
}

func (m menu) isOpen() bool {
	return len(m.kernels)+len(m.linearKernels) > 1 || len(m.refinements) > 0 || len(m.inducing) > 1 ||
		len(m.hidden)+len(m.whole) > 0
}

// named returns the expressions with the most components that the engine's settings name, if any has one.
func named(e model.Engine, expressions []expr.Kernel) (asked []expr.Kernel) {
	most := 1
	for _, k := range expressions {
		count := 0
		for _, call := range k.Terms {
			if len(e.Settings.Apply(call).Args) > len(call.Args) {
				count++
			}
		}
		if count > most {
			asked, most = nil, count
		}
		if count == most {
			asked = append(asked, k)
		}
	}
	return asked
}
