package search

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/gpx/gpx/host/internal/defaults"
	"github.com/gpx/gpx/host/internal/expr"
	"github.com/gpx/gpx/host/internal/folds"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk"
)

// candidate is an approximation with a kernel.
type candidate struct {
	// approximation is a call, or empty for the engine's default for lags. info is then empty too.
	approximation string
	info          sdk.Info
	kernel        expr.Kernel
	ownKernel     bool // it was named with the approximation, or by the user
}

func (c candidate) hidden() bool { return c.info.Has(sdk.Wired) }

// menu holds the candidates of the defaults that are installed, as the user's choices leave them.
type menu struct {
	first             []candidate // never empty
	further, unstable []candidate
	screening         string // the simulator that ranks them, or empty for the engine's default
	stacks            bool   // the user named nothing that makes one model of it
}

func newMenu(ctx context.Context, e model.Engine, req Request, r model.Record) (m menu, err error) {
	d, lists := e.Defaults, []*[]candidate{&m.first, &m.further, &m.unstable}
	for i, entries := range [][]string{d.Candidates, d.FurtherCandidates, d.UnstableCandidates} {
		if *lists[i], err = installed(ctx, e, entries, req); err != nil {
			return m, err
		}
	}
	if req.Approximation == "" {
		req.Approximation, err = m.setApproximation(ctx, e)
	}
	if err != nil {
		return m, err
	}
	m.keep(func(c candidate) bool { return c.approximation == "" || req.suits(c.info) })
	lagged := req.Lags.NamesOrders() || r.Inputs == 0
	switch m.stacks = req.Approximation == "" && !lagged; {
	case req.Approximation != "":
		err = m.narrowTo(ctx, e, req)
	case lagged:
		m.keep(func(c candidate) bool { return !c.hidden() })
	case folds.Sparse(r): // Nothing can be read from the lags of such outputs, nor a delay.
		m.prefer(func(c candidate) bool { return c.info.Has(sdk.Delays) })
	}
	if err == nil && len(m.first) == 0 {
		m.first, err = expand(ctx, e, "", req.Kernel)
	}
	if len(req.Known) > 0 {
		m.prefer(func(c candidate) bool { return c.info.Has(sdk.Known) })
	}
	m.narrowToSetKernels(e)
	if err == nil {
		m.screening, err = m.chooseScreening(ctx, e)
	}
	return m, err
}

// chooseScreening returns the first simulator of that list that can run every candidate, if one can.
func (m *menu) chooseScreening(ctx context.Context, e model.Engine) (string, error) {
	screening, err := e.Installed(ctx, sdk.KindSimulator, e.Defaults.Screening)
	for _, entry := range screening {
		info, _, err := e.Plugins.Find(ctx, sdk.KindSimulator, entry.Terms[0].Name)
		if err != nil || info.Has(sdk.Wired) || !slices.ContainsFunc(m.all(), candidate.hidden) {
			return entry.Text, err
		}
	}
	return "", err
}

// installed returns the candidates of some entries, with the request's kernel if it has one. It looks among the
// plugins only for what the request leaves open, so that a broken one ends no job that does not use it.
func installed(ctx context.Context, e model.Engine, entries []string, req Request) (all []candidate, err error) {
	lacks := func(kind sdk.Kind, text string) bool {
		var found []expr.Kernel
		if text != "" && err == nil {
			found, err = e.Installed(ctx, kind, []string{text})
		}
		return text != "" && len(found) == 0
	}
	for _, entry := range entries {
		approximation, kernel := defaults.SplitCandidate(entry)
		call, _ := expr.ParseCall(approximation)
		if req.Approximation != "" && approximation != "" && !strings.EqualFold(call.Name, req.Approximation) ||
			req.Approximation == "" && lacks(sdk.KindApproximation, approximation) ||
			req.Kernel == "" && lacks(sdk.KindKernel, kernel) {
			continue
		}
		candidates, failure := expand(ctx, e, approximation, cmp.Or(req.Kernel, kernel))
		all = append(all, slices.DeleteFunc(candidates, func(c candidate) bool { return c.clashes(e) })...)
		err = cmp.Or(err, failure)
	}
	return all, err
}

// expand returns an approximation with a kernel or, if that is empty, with each of the defaults' that is installed.
func expand(ctx context.Context, e model.Engine, approximation, kernel string) (all []candidate, err error) {
	c, entries := candidate{approximation: approximation, ownKernel: kernel != ""}, e.Defaults.Kernels
	if approximation != "" {
		remote, _, err := e.Component(ctx, sdk.KindApproximation, approximation)
		if err != nil {
			return nil, err
		}
		if c.info = remote.Info; c.hidden() {
			entries = e.Defaults.CurveKernels
		}
	}
	var kernels []expr.Kernel
	if kernel == "" {
		kernels, err = e.Installed(ctx, sdk.KindKernel, entries)
	}
	if err == nil && len(kernels) == 0 { // If it is not installed, its fit says so.
		c.kernel, err = expr.ParseKernel(cmp.Or(kernel, entries[0]))
		all = append(all, c)
	}
	for _, c.kernel = range kernels {
		all = append(all, c)
	}
	return all, err
}

// clashes reports whether a candidate's own arguments would win over what the user has set, or whether its kernel
// picks regressors, which a curve lacks.
func (c candidate) clashes(e model.Engine) bool {
	call, _ := expr.ParseCall(c.approximation)
	set := e.Settings.Apply(expr.Call{Name: call.Name})
	picks := func(term expr.Call) bool {
		if !c.ownKernel { // One of the curves' own kernels must fail aloud.
			term.Args = nil
		}
		_, on := e.Settings.Apply(term).Value(expr.On)
		return on
	}
	return slices.ContainsFunc(call.Args, func(arg expr.Arg) bool { _, given := set.Value(arg.Key); return given }) ||
		c.hidden() && slices.ContainsFunc(c.kernel.Terms, picks)
}

func (m *menu) all() []candidate { return slices.Concat(m.first, m.further, m.unstable) }

func (m *menu) keep(wanted func(candidate) bool) {
	for _, list := range []*[]candidate{&m.first, &m.further, &m.unstable} {
		*list = slices.DeleteFunc(*list, func(c candidate) bool { return !wanted(c) })
	}
}

// prefer keeps only the candidates that are wanted, if there are any.
func (m *menu) prefer(wanted func(candidate) bool) {
	if !slices.ContainsFunc(slices.Concat(m.first, m.further), wanted) {
		return
	}
	if m.keep(wanted); len(m.first) == 0 {
		m.first, m.further = m.further, nil
	}
}

// setApproximation returns the first one whose options the user has set, if any. To set them is to ask for it.
func (m *menu) setApproximation(ctx context.Context, e model.Engine) (string, error) {
	plain, err := e.Installed(ctx, sdk.KindApproximation, e.Defaults.Approximations)
	for _, c := range m.all() {
		plain = append(plain, expr.Kernel{Text: c.info.Name, Terms: []expr.Call{{Name: c.info.Name}}})
	}
	if i := slices.IndexFunc(plain, func(k expr.Kernel) bool { return setTerms(e, k) > 0 }); i >= 0 {
		return plain[i].Text, err
	}
	return "", err
}

// narrowToSetKernels keeps the candidates whose kernels have the most terms with options that the user has set.
func (m *menu) narrowToSetKernels(e model.Engine) {
	most := 0
	for _, c := range m.all() {
		most = max(most, setTerms(e, c.kernel))
	}
	m.prefer(func(c candidate) bool { return setTerms(e, c.kernel) == most })
}

func setTerms(e model.Engine, k expr.Kernel) (count int) {
	for _, call := range k.Terms {
		if len(e.Settings.Apply(call).Args) > len(call.Args) {
			count++
		}
	}
	return count
}

// narrowTo gives every candidate the request's approximation. One with hidden states that is named without
// arguments leaves open those that the defaults give it.
func (m *menu) narrowTo(ctx context.Context, e model.Engine, req Request) error {
	own, err := expand(ctx, e, req.Approximation, req.Kernel)
	if err != nil {
		return err
	}
	if own[0].hidden() {
		m.keep(func(c candidate) bool { return strings.EqualFold(c.info.Name, req.Approximation) })
	} else {
		m.keep(func(c candidate) bool { return c.approximation == "" })
		for _, list := range [][]candidate{m.first, m.further, m.unstable} {
			for i := range list {
				list[i].approximation, list[i].info = req.Approximation, own[0].info
			}
		}
	}
	if len(m.first) == 0 {
		m.first = own
	}
	return nil
}
