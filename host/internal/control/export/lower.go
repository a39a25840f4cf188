package export

import (
	"context"
	"fmt"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/plant"
)

// lowered is a model as plain numbers, in scaled units. The templates declare the same types.
//
// Its state is one vector: the inputs, (Lag + 1) × inputs with the latest row first, and then each member's part.
type lowered struct {
	Offsets, Scales []float64 // the inputs, then the outputs
	Factors         []float64 // by output
	Lag             int       // the longest of an input
	Size            int       // of the state
	// A start needs FewestRows, and runs over at most StartRows, beyond the lags.
	FewestRows, StartRows int
	Members               []member
}

// member has hidden states x if it has a System. Otherwise x is its outputs' lags, rows × outputs, the latest first.
//
// Its part of the state is x, and a belief for each filter. With lags and filters there follow the lags of a free run,
// whose errors are filtered; each filter's carried state; and the number of free steps since that was set.
type member struct {
	Weight   float64
	At, Size int // its part of the state
	States   int // the length of x
	Lag      int // the longest of any regressor
	// Reads are the places of the regressors: that of an input in the state, or −1 − that of an output in x.
	Reads   []int
	Noise   []float64 // by output, the variance of a prediction's error beside that of a process or a filter
	Filters []filter  // by output, or none

	Processes []process // by output

	System, Gain linalg.Matrix // M and Gain of a wiring
	Curves       []curve
	// A start searches for x = Centre + Root·u from the best u among Starts. Without filters, Innovation is the
	// variance that weighs each output.
	Centre, Innovation []float64
	Root, Starts       linalg.Matrix
}

// curve adds Effect·Table(Argument·v) to [x⁺; y].
type curve struct {
	Argument, Effect []float64
	Table            table
}

// filter is a [plant.Disturbance]. A belief is the mean of its state, and the upper triangle of that one's covariance.
type filter struct {
	White, First, Second, Drive, Pole, Drift float64
	Prior                                    []float64 // a belief
}

const (
	carriedSize = len(plant.DisturbanceState{})
	beliefSize  = carriedSize + carriedSize*(carriedSize+1)/2
)

func lower(ctx context.Context, e model.Equations, outputs []model.Column, style curveStyle) (lowered, error) {
	l := lowered{Offsets: e.Offsets, Scales: e.Scales, Factors: e.Factors, StartRows: e.StartRows}
	inputs := len(e.Scales) - len(outputs)
	for _, m := range e.Members {
		for _, r := range m.Layout.Regressors {
			if r.Column < inputs {
				l.Lag = max(l.Lag, r.Lag)
			}
		}
	}
	l.Size = (l.Lag + 1) * inputs
	for _, given := range e.Members {
		m := newMember(given)
		m.At, l.Size, l.FewestRows = l.Size, l.Size+m.Size, max(l.FewestRows, m.Lag)
		if given.Wiring != nil {
			l.FewestRows = max(l.FewestRows, m.Lag+1)
			if err := m.wire(ctx, given, style); err != nil {
				return l, err
			}
		}
		for o := 0; given.Wiring == nil && o < len(outputs); o++ {
			p, err := newProcess(ctx, given.Kernel, given.Posteriors[o], outputs[o].Spread()/e.Scales[inputs+o])
			if err != nil {
				return l, fmt.Errorf("output %q: %w", outputs[o].Name, err)
			}
			m.Processes, m.Noise = append(m.Processes, p), append(m.Noise, given.Posteriors[o].Noise)
		}
		l.Members = append(l.Members, m)
	}
	return l, nil
}

// newMember lays out a member's state.
func newMember(given model.MemberEquations) member {
	l := given.Layout
	m := member{Weight: given.Weight, Lag: l.MaxLag()}
	for _, r := range l.Regressors {
		place := r.Lag*l.Inputs + r.Column
		if r.Column >= l.Inputs {
			place, m.States = -1-((r.Lag-1)*l.Outputs+r.Column-l.Inputs), max(m.States, r.Lag*l.Outputs)
		}
		m.Reads = append(m.Reads, place)
	}
	for _, d := range given.Disturbances {
		m.Filters = append(m.Filters, newFilter(d))
	}
	if given.Wiring != nil {
		m.States = given.Wiring.States()
	}
	if m.Size = m.States + len(m.Filters)*beliefSize; given.Wiring == nil && m.Filters != nil {
		m.Size += m.States + len(m.Filters)*carriedSize + 1
	}
	return m
}

func newFilter(d plant.Disturbance) filter {
	f := filter{White: d.White, First: d.Weights[0], Second: d.Weights[1], Drive: d.Drive, Pole: d.Pole, Drift: d.Drift}
	f.Prior = make([]float64, carriedSize, beliefSize)
	root := linalg.Wrap(carriedSize, carriedSize, d.System([]plant.Belief{d.Prior()}, 1).Starts.Data)
	for i := range carriedSize {
		for j := i; j < carriedSize; j++ {
			f.Prior = append(f.Prior, vec.Dot(root.Row(i), root.Row(j)))
		}
	}
	return f
}

// wire sets what a member with hidden states has.
func (m *member) wire(ctx context.Context, given model.MemberEquations, style curveStyle) error {
	w := given.Wiring
	m.System, m.Gain, m.Noise, m.Innovation = w.M, w.Gain, w.Noise, w.Innovations()
	m.Centre, m.Root = plant.Moments(w.Visited)
	for i := range m.Root.Rows {
		clear(m.Root.Row(i)[i+1:])
	}
	m.Starts = linalg.New(1, m.States)
	if w.Curves() > 0 { // The errors of a linear system have one minimum.
		m.Starts = linalg.New(1+w.Visited.Rows, m.States)
		for i := range w.Visited.Rows {
			copy(m.Starts.Row(1+i), w.Visited.Row(i))
			vec.Axpy(-1, m.Centre, m.Starts.Row(1+i))
		}
		linalg.Trsm(linalg.Right, linalg.Trans, m.Root, m.Starts)
	}
	for k, p := range given.Posteriors {
		t, err := style.table(ctx, given.Kernel, p)
		if err != nil {
			return fmt.Errorf("curve %d: %w", k+1, err)
		}
		m.Curves = append(m.Curves, curve{Argument: w.P.Row(k), Effect: w.B.Transposed().Row(k), Table: t})
	}
	return nil
}

// bounds are the lengths of the arrays that C declares. None is 0.
type bounds struct{ State, Part, Hidden, Regressors, Inducing int }

// Bounds is for the templates.
func (l lowered) Bounds() bounds {
	b := bounds{max(l.Size, 1), 1, 1, 1, 1}
	for _, m := range l.Members {
		b.Part, b.Regressors = max(b.Part, m.Size), max(b.Regressors, len(m.Reads))
		b.Hidden = max(b.Hidden, len(m.Centre))
		for _, p := range m.Processes {
			b.Inducing = max(b.Inducing, p.Inducing)
		}
	}
	return b
}

// Lasting is for the templates.
func (lowered) Lasting() int { return plant.Lasting }
