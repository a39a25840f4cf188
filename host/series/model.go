package series

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"

	"github.com/gpx/gpx/host/internal/store/modelfile"
	"github.com/gpx/gpx/host/internal/timeaxis"
	"github.com/gpx/gpx/host/internal/validate/score"
	"github.com/gpx/gpx/host/narx"
	"github.com/gpx/gpx/host/table"
	"github.com/gpx/gpx/sdk"
)

// Kind marks a model file that holds a series model.
const Kind = "series"

// maxRow keeps sums of row numbers from overflowing.
const maxRow = 1 << 40

// Model is a fitted series model with its training series.
type Model struct {
	Component narx.Component     `json:"component"`
	Kernel    *narx.ScalarKernel `json:"kernel,omitempty"`
	Column    string             `json:"column"`
	Unit      string             `json:"unit,omitempty"`
	// FirstRow and NextRow are the data rows of the first training value and of the one after the last.
	FirstRow int             `json:"first_row"`
	NextRow  int             `json:"next_row"`
	Clock    *timeaxis.Clock `json:"clock,omitempty"` // from the first training value
	// RMSE is that of one-step predictions of the training series, after its first cycle.
	RMSE        score.Value   `json:"rmse"`
	Replicates  int           `json:"replicates,omitempty"`
	Uncertainty []Uncertainty `json:"uncertainty,omitempty"`
	// Reading is how the training file was read, and Config the job that fits the model again.
	Reading Reading `json:"reading"`
	Config  string  `json:"config,omitempty"`

	Fit    sdk.SeriesFit `json:"-"`
	Series []float64     `json:"-"`
}

// Reading holds the table options that describe a kind of file, and so hold for its later copies.
type Reading struct {
	Names     []string `json:"names,omitempty"`
	Missing   []string `json:"missing,omitempty"`
	Time      []string `json:"time,omitempty"`
	Every     string   `json:"every,omitempty"`
	Zone      string   `json:"zone,omitempty"`
	DateOrder string   `json:"date_order,omitempty"`
}

// ReadingOf picks those options out.
func ReadingOf(o table.Options) Reading {
	if len(o.Time) == 0 {
		o.Every = "" // With --start it times row 0, which a later copy may have dropped.
	}
	return Reading{o.Names, o.Missing, o.Time, o.Every, o.Zone, o.DateOrder}
}

// Under fills in the options that o leaves open.
func (r Reading) Under(o table.Options) table.Options {
	if len(o.Names) == 0 {
		o.Names = r.Names
	}
	if len(o.Missing) == 0 {
		o.Missing = r.Missing
	}
	if len(o.Time) == 0 && o.Start == "" {
		o.Time, o.Every = r.Time, cmp.Or(o.Every, r.Every)
		o.Zone, o.DateOrder = cmp.Or(o.Zone, r.Zone), cmp.Or(o.DateOrder, r.DateOrder)
	}
	return o
}

// Training returns the training series. Its rows are numbered back from the last.
func (m *Model) Training() *Data {
	d := blank(m.column(), m.NextRow-len(m.Series), len(m.Series), m.Clock)
	d.Values = m.Series
	return d
}

func (m *Model) column() table.Column { return table.Column{Name: m.Column, Unit: m.Unit} }

// UncertaintyOf returns the bootstrap's result for a quantity, if there is one.
func (m *Model) UncertaintyOf(name string) (Uncertainty, bool) {
	if i := slices.IndexFunc(m.Uncertainty, func(u Uncertainty) bool { return u.Name == name }); i >= 0 {
		return m.Uncertainty[i], true
	}
	return Uncertainty{}, false
}

// stored is the manifest: the model, and the parts of its fit that are not arrays.
type stored struct {
	Model
	Period       int              `json:"period"`
	State        []storedQuantity `json:"state"`
	KernelParams []float64        `json:"kernel_parameters,omitempty"`
	Criterion    sdk.Criterion    `json:"criterion"`
	Notes        []string         `json:"notes,omitempty"`
}

type storedQuantity struct {
	Name  string   `json:"name"`
	Help  string   `json:"help,omitempty"`
	Value *float64 `json:"value,omitempty"`
	Text  string   `json:"text,omitempty"`
	Array string   `json:"array,omitempty"` // its name in the file
}

var plainName = regexp.MustCompile(`^\w[\w.-]{0,63}$`)

// Save writes the model file, whole or not at all.
func (m *Model) Save(path string) error {
	fit := m.Fit
	manifest := stored{Model: *m, Period: fit.Period, KernelParams: fit.KernelParams, Criterion: fit.Criterion, Notes: fit.Notes}
	arrays := []modelfile.Array{modelfile.Vector("series", m.Series)}
	for i, q := range fit.State {
		s := storedQuantity{Name: q.Name, Help: q.Help, Text: q.Text}
		if q.Array {
			if s.Array = "state_" + q.Name; !plainName.MatchString(q.Name) {
				s.Array = fmt.Sprint("state", i)
			}
			arrays = append(arrays, modelfile.Vector(s.Array, q.Values))
		} else if len(q.Values) > 0 {
			s.Value = &q.Values[0]
		}
		manifest.State = append(manifest.State, s)
	}
	return modelfile.Write(path, Kind, manifest, arrays...)
}

// Open reads and checks a model file.
func Open(path string) (*Model, error) {
	r, err := modelfile.Open(path)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return Decode(r)
}

// Decode reads and checks the model in an open file.
func Decode(r *modelfile.Reader) (*Model, error) {
	s, err := modelfile.Decode[stored](r, Kind)
	if err != nil {
		return nil, err
	}
	m := &s.Model
	m.Fit = sdk.SeriesFit{Period: s.Period, KernelParams: s.KernelParams, Criterion: s.Criterion, Notes: s.Notes}
	if m.Series, err = r.Vector("series"); err != nil {
		return nil, err
	}
	for _, entry := range s.State {
		q := sdk.Quantity{Name: entry.Name, Help: entry.Help, Text: entry.Text, Array: entry.Array != ""}
		if q.Array {
			if q.Values, err = r.Vector(entry.Array); err != nil {
				return nil, err
			}
		} else if entry.Value != nil {
			q.Values = []float64{*entry.Value}
		}
		m.Fit.State = append(m.Fit.State, q)
	}
	if err := m.validate(); err != nil {
		return nil, r.Damaged(err)
	}
	return m, nil
}

func (m *Model) validate() error {
	if len(m.Series) == 0 || slices.ContainsFunc(m.Series, func(v float64) bool { return math.IsInf(v, 0) }) {
		return errors.New("its training series is empty or infinite")
	}
	if m.FirstRow < 0 || m.NextRow <= m.FirstRow || m.NextRow > maxRow {
		return errors.New("its row numbers are out of range")
	}
	kernelParams := 0
	if m.Kernel != nil {
		if err := m.Kernel.Validate(); err != nil {
			return err
		}
		kernelParams = len(m.Kernel.Params)
	}
	if err := checkFit(m.Fit, len(m.Series), kernelParams); err != nil {
		return fmt.Errorf("it holds %w", err)
	}
	for _, u := range m.Uncertainty {
		if n := len(m.Fit.State.Array(u.Name)); len(u.StandardError) != n || len(u.Lower) != n || len(u.Upper) != n {
			return fmt.Errorf("its intervals for %q have the wrong length", u.Name)
		}
	}
	if m.Clock != nil {
		return m.Clock.Validate()
	}
	return nil
}
