package narx

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/gpx/gpx/host/internal/store"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx/internal/lags"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// Family is the kind of model that this package fits.
var Family = model.Family{Kind: kind, Decode: decode}

const kind = "narx"

// stored is the manifest.
type stored struct {
	Model
	Members []storedMember `json:"members"`
}

// storedMember is a member, with the parts of its posteriors and its wiring that are not arrays.
type storedMember struct {
	Member
	Posteriors []storedPosterior `json:"posteriors"`
	Noise      []float64         `json:"noise_variances,omitempty"`      // of the wiring, if it has one
	Innovation []float64         `json:"innovation_variances,omitempty"` // likewise
	Recipe     *recipe           `json:"recipe,omitempty"`
}

type storedPosterior struct {
	Params []float64 `json:"parameters"`
	Jitter float64   `json:"jitter"`
	Noise  float64   `json:"noise_variance"`
}

// Save writes the model file, whole or not at all.
func (m *Model) Save(path string) error { return model.Save(path, m) }

// Encode implements [model.Model].
func (m *Model) Encode(w io.Writer) error {
	manifest, format := stored{Model: *m}, store.PlainFormat
	arrays := []store.Entry{store.Matrix("tail", m.Tail), store.Vector("fingerprints", m.Fingerprints)}
	for i, member := range m.Members {
		s, prefix := storedMember{Member: member, Recipe: member.recipe}, memberPrefix(i)
		for k, p := range member.Posteriors() {
			s.Posteriors = append(s.Posteriors, storedPosterior{p.Params, p.Jitter, p.Noise})
			arrays = append(arrays,
				store.Matrix(arrayName(prefix, "inducing", k), p.Inducing),
				store.Vector(arrayName(prefix, "q_mean", k), p.Mean),
				store.Matrix(arrayName(prefix, "q_root", k), p.Root))
		}
		if member.Wiring != nil {
			s.Noise, s.Innovation = member.Wiring.Noise, member.Wiring.Innovation
			for _, part := range partsOf(member.Wiring) {
				arrays = append(arrays, store.Matrix(prefix+part.name, *part.Matrix))
			}
			if member.recipe != nil {
				arrays = append(arrays, store.Vector(prefix+"resume", member.resume))
			}
		}
		if len(member.Means) > 0 {
			format = store.Format
		}
		manifest.Members = append(manifest.Members, s)
	}
	return store.EncodeAs(w, format, kind, manifest, arrays...)
}

func memberPrefix(member int) string { return fmt.Sprintf("member_%d_", member) }

func arrayName(prefix, name string, process int) string {
	return fmt.Sprintf("%s%s_%d", prefix, name, process)
}

type wiringPart struct {
	name string
	*linalg.Matrix
}

func partsOf(w *sdk.Wiring) []wiringPart {
	return []wiringPart{
		{"M", &w.M},
		{"P", &w.P},
		{"B", &w.B},
		{"gain", &w.Gain},
		{"spread", &w.Spread},
		{"visited", &w.Visited},
	}
}

// Open reads and checks a file that holds a model of a plant.
func Open(path string) (*Model, error) {
	m, err := model.Open(path, Family)
	plant, _ := m.(*Model)
	return plant, err
}

func decode(r *store.Reader) (model.Model, error) {
	read, prefix := store.Decode[stored], memberPrefix
	if r.Format == 1 {
		read, prefix = fromFormat1, func(int) string { return "" }
	}
	manifest, err := read(r)
	if err != nil {
		return nil, err
	}
	m := &manifest.Model
	if m.Tail, err = r.Matrix("tail"); err != nil {
		return nil, err
	}
	if m.Fingerprints, err = r.Vector("fingerprints"); err != nil {
		return nil, err
	}
	for i, s := range manifest.Members {
		if err := s.readArrays(r, prefix(i)); err != nil {
			return nil, err
		}
		m.Members = append(m.Members, s.Member)
	}
	for _, check := range []func() error{m.checkMembers, m.checkColumns, m.checkExtras} {
		if err := check(); err != nil {
			return nil, r.Damaged(err)
		}
	}
	if m.known, err = parseKnown(m.Known, m.signals(), m.inputs(), m.Next); err != nil {
		return nil, r.Damaged(err)
	}
	return m, nil
}

func (s *storedMember) readArrays(r *store.Reader, prefix string) (err error) {
	if len(s.Posteriors) != len(s.Processes) {
		return r.Damaged(errors.New("its outputs and posteriors differ in number"))
	}
	for k, scalars := range s.Posteriors {
		p := &s.Processes[k].Posterior
		p.Params, p.Jitter, p.Noise = scalars.Params, scalars.Jitter, scalars.Noise
		if p.Inducing, err = r.Matrix(arrayName(prefix, "inducing", k)); err != nil {
			return err
		}
		if p.Mean, err = r.Vector(arrayName(prefix, "q_mean", k)); err != nil {
			return err
		}
		if p.Root, err = r.Matrix(arrayName(prefix, "q_root", k)); err != nil {
			return err
		}
	}
	if s.Noise != nil {
		s.Wiring = &sdk.Wiring{Noise: s.Noise, Innovation: s.Innovation}
		for _, part := range partsOf(s.Wiring) {
			if *part.Matrix, err = r.Matrix(prefix + part.name); err != nil {
				return err
			}
		}
	}
	if s.recipe = s.Recipe; s.recipe != nil && s.Wiring != nil {
		s.resume, err = r.Vector(prefix + "resume")
	}
	return err
}

func (m *Model) checkMembers() error {
	var total float64
	for _, member := range m.Members {
		if err := cmp.Or(lags.Check(member.Layout), member.Kernel.Validate(member.dim())); err != nil {
			return err
		}
		l := member.Layout
		hasColumns := len(m.Columns) == l.Inputs+l.Outputs && l.Inputs == m.inputs()
		if !hasColumns || m.Tail.Rows < l.MaxLag() || m.Lead < member.fewestRows() {
			return errors.New("its columns do not match its lags")
		}
		if err := member.check(m.Columns[m.inputs():]); err != nil {
			return err
		}
		misprobed := func(p Process) bool { return len(p.Probes) != len(member.Kernel.Terms) }
		if slices.ContainsFunc(member.Processes, misprobed) {
			return errors.New("its probes do not match its kernel")
		}
		if own := member.recipe; own != nil && (lags.Check(own.Layout) != nil || own.LongestLag > 2*lags.MaxLag ||
			own.Layout.Inputs != m.inputs() || own.Layout.Outputs != m.outputs()) {
			return errors.New("a member's recipe does not match its columns")
		}
		if total += member.Weight; member.Weight <= 0 {
			return errors.New("a member has no weight")
		}
	}
	if math.Abs(total-1) > 1e-9 {
		return fmt.Errorf("the weights of its members sum to %g", total)
	}
	return nil
}

func (m *Model) checkColumns() error {
	if m.Tail.Cols != len(m.Columns) || m.Lead > 2*lags.MaxLag {
		return errors.New("its columns do not match its lags")
	}
	if slices.ContainsFunc(m.Columns, func(c Column) bool { return c.Scale <= 0 || c.Variance < 0 || c.Min > c.Max }) {
		return errors.New("a column has an impossible scale or range")
	}
	for j, c := range m.Columns {
		if c.Tie != nil && (len(c.Tie.Weights) != j || c.Min == c.Max) {
			return errors.New("an input is tied to columns that it lacks")
		}
	}
	return nil
}

func (m *Model) checkExtras() error {
	if m.Calibration != nil {
		if err := m.Calibration.Check(m.outputs()); err != nil {
			return err
		}
	}
	if m.Next != nil {
		if err := m.Next.Validate(); err != nil {
			return err
		}
	}
	if l := m.Linear; l != nil {
		if l.Layout.Inputs != m.inputs() || l.Layout.Outputs != m.outputs() {
			return errors.New("its linear baseline has other columns")
		}
		return l.Validate()
	}
	return nil
}
