package series

import (
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"

	"github.com/gpx/gpx/host/internal/store"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/series/internal/calendar"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// Family is the kind of model that this package fits.
var Family = model.Family{Kind: kind, Decode: decode}

const kind = "series"

// maxRow keeps sums of row numbers from overflowing.
const maxRow = 1 << 40

// stored is the manifest: the model, and the parts of its fit that are not arrays.
type stored struct {
	Model
	Uneven       bool             `json:"uneven,omitempty"`
	Period       int              `json:"period"`
	State        []storedQuantity `json:"state"`
	KernelParams []float64        `json:"kernel_parameters,omitempty"`
	Criterion    sdk.Criterion    `json:"criterion"`
	Notes        []string         `json:"notes,omitempty"`
	Terms        []sdk.SeriesTerm `json:"terms,omitempty"`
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
func (m *Model) Save(path string) error { return model.Save(path, m) }

// Encode implements [model.Model].
func (m *Model) Encode(w io.Writer) error {
	fit := m.Fit
	manifest := stored{
		Model: *m, Period: fit.Period, KernelParams: fit.KernelParams, Criterion: fit.Criterion,
		Notes: fit.Notes, Terms: fit.Terms,
	}
	arrays := []store.Entry{store.Vector("series", m.Series)}
	if manifest.Uneven = m.uneven(); manifest.Uneven {
		arrays = append(arrays, store.Vector("times", m.recorded))
	}
	if len(m.Regressors) > 0 {
		arrays = append(arrays, store.Matrix("regressors", m.Inputs))
	}
	for i, q := range fit.State {
		s := storedQuantity{Name: q.Name, Help: q.Help, Text: q.Text}
		if q.Array {
			if s.Array = "state_" + q.Name; !plainName.MatchString(q.Name) {
				s.Array = fmt.Sprint("state", i)
			}
			arrays = append(arrays, store.Vector(s.Array, q.Values))
		} else if len(q.Values) > 0 {
			s.Value = &q.Values[0]
		}
		manifest.State = append(manifest.State, s)
	}
	return store.Encode(w, kind, manifest, arrays...)
}

// Open reads and checks a file that holds a series model.
func Open(path string) (*Model, error) {
	m, err := model.Open(path, Family)
	series, _ := m.(*Model)
	return series, err
}

func decode(r *store.Reader) (model.Model, error) {
	s, err := store.Decode[stored](r)
	if err != nil {
		return nil, err
	}
	m := &s.Model
	m.Fit = sdk.SeriesFit{
		Period: s.Period, KernelParams: s.KernelParams, Criterion: s.Criterion, Notes: s.Notes, Terms: s.Terms,
	}
	if m.Series, err = r.Vector("series"); err != nil {
		return nil, err
	}
	if s.Uneven {
		if m.recorded, err = r.Vector("times"); err != nil {
			return nil, err
		}
	}
	if len(m.Regressors) > 0 {
		if m.Inputs, err = r.Matrix("regressors"); err != nil {
			return nil, err
		}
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
	if err := m.migrateHolidays(); err != nil {
		return nil, r.Damaged(err)
	}
	if err := m.validate(); err != nil {
		return nil, r.Damaged(err)
	}
	return m, nil
}

// migrateHolidays gives a model that holds only a code the days that it was fitted with. Today's would not do,
// because a plugin's state knows its regressors by their places.
func (m *Model) migrateHolidays() error {
	if m.Holidays == "" || m.Calendar != nil {
		return nil
	}
	holidays, err := calendar.Format2Holidays(m.Holidays)
	m.Calendar = &holidays
	m.Fit.Notes = append(m.Fit.Notes, "its holidays are those of the release that fitted it; fit again for today's")
	return err
}

func (m *Model) validate() error {
	if len(m.Series) == 0 || slices.ContainsFunc(m.Series, func(v float64) bool { return math.IsInf(v, 0) }) {
		return errors.New("its training series is empty or infinite")
	}
	if len(m.Regressors) > 0 && (m.Inputs.Rows != len(m.Series) || m.Inputs.Cols != len(m.Regressors)) {
		return errors.New("its regressors do not match its training series")
	}
	timed := len(m.recorded) == len(m.Series) && vec.Finite(m.recorded) && slices.IsSorted(m.recorded)
	if m.uneven() && (!timed || m.Clock == nil) {
		return errors.New("its times do not match its training series")
	}
	if m.FirstRow < 0 || m.NextRow <= m.FirstRow || m.NextRow > maxRow {
		return errors.New("its row numbers are out of range")
	}
	kernelParams := 0
	if m.Kernel != nil {
		if err := m.Kernel.Validate(1); err != nil {
			return err
		}
		if k := m.Kernel; len(k.Params) != len(k.Expr(1).Hypers()) || len(k.Probes) != len(k.Terms) {
			return errors.New("its parameters or probes do not match its kernel")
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
	return m.Timeline.validate()
}
