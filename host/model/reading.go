package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gpx/gpx/host/table"
)

// Reading holds what describes the training file as a kind of file, and so holds for later ones too.
type Reading struct {
	Names     []string `json:"names,omitempty"`
	Missing   []string `json:"missing,omitempty"`
	Time      []string `json:"time,omitempty"`
	Every     string   `json:"every,omitempty"`
	Resample  string   `json:"resample,omitempty"`
	Silence   string   `json:"silence,omitempty"`
	Aggregate []string `json:"aggregate,omitempty"`
	Absent    string   `json:"absent,omitempty"`
	Zone      string   `json:"zone,omitempty"`
	DateOrder string   `json:"date_order,omitempty"`
	// Unnamed is the width of the file, if its columns had no names and are known by place.
	Unnamed int `json:"unnamed_columns,omitempty"`
}

// ReadingOf returns how a table was read.
func ReadingOf(t *table.Table, o table.Options) Reading {
	r := Reading{
		Names:     o.Names,
		Missing:   o.Missing,
		Time:      o.Time,
		Zone:      o.Zone,
		DateOrder: o.DateOrder,
		Unnamed:   t.Unnamed,
	}
	if o.Resample != "" || o.Absent != "" || t.Uneven {
		r.Time = t.TimeColumns
	}
	if len(t.TimeColumns) > 0 { // Without them the step times row 0, which a later file may have dropped.
		r.Every, r.Resample, r.Silence, r.Aggregate, r.Absent = o.Every, o.Resample, o.Silence, o.Aggregate, o.Absent
	}
	return r
}

// Source names data to run a model on. Columns are matched to the model's by name, never by place.
type Source struct {
	Paths []string
	table.Options
	// Inputs and Outputs, if given, stand for the model's columns, in order.
	Inputs, Outputs []string
	// Measured makes the outputs required.
	Measured bool
	// Memory is the most bytes that reading may take, as in [table.Request].
	Memory int64
}

// Read reads data for a model as its training file was read, as far as the source leaves that open.
// It refuses columns that cannot be the model's, and times with another step. The notes are for the user.
func (m Info) Read(ctx context.Context, s Source) (_ Record, notes []string, _ error) {
	inputs, err := columnsFor("inputs", m.Inputs, s.Inputs)
	if err != nil {
		return Record{}, nil, err
	}
	outputs, err := columnsFor("outputs", m.Outputs, s.Outputs)
	if err != nil {
		return Record{}, nil, err
	}
	req := table.Request{Options: s.Options, Columns: inputs, Optional: outputs, Step: m.Clock, Memory: s.Memory}
	req.Inputs = len(inputs)
	if s.Measured {
		req.Columns, req.Optional = slices.Concat(inputs, outputs), nil
	}
	t, err := m.Reading.read(ctx, s.Paths, m.Rows.Apply(req))
	if unknown, ok := errors.AsType[*table.UnknownColumnError](err); ok {
		switch {
		case len(s.Inputs) == 0 && slices.Contains(inputs, unknown.Name):
			err = fmt.Errorf("%w (it is an input of the model; name the columns to use with --inputs)", err)
		case len(s.Outputs) == 0 && slices.Contains(outputs, unknown.Name) && len(inputs) == 0:
			err = fmt.Errorf("%w (it is the model's series; name the column to use with --column)", err)
		case len(s.Outputs) == 0 && slices.Contains(outputs, unknown.Name):
			err = fmt.Errorf("%w (it is an output of the model; "+
				"name the columns to use with --outputs, or simulate a plan with --start-from)", err)
		}
	}
	if err != nil {
		return Record{}, nil, err
	}
	r := NewRecord(t, len(inputs))
	if err := cmp.Or(m.checkColumns(t, s), m.checkStep(t)); err != nil {
		return r, nil, r.Errorf("%w", err)
	}
	r.Excerpt = s.Rows != ""
	return r, t.Notes, nil
}

// read takes the times from the training file's time columns, if the file has them and the request names no others.
func (r Reading) read(ctx context.Context, paths []string, req table.Request) (*table.Table, error) {
	req.Missing = slices.Concat(r.Missing, req.Missing)
	if len(req.Names) == 0 {
		req.Names = r.Names
	}
	if req.Start == "" {
		req.Zone, req.DateOrder = cmp.Or(req.Zone, r.Zone), cmp.Or(req.DateOrder, r.DateOrder)
	}
	if len(r.Time) == 0 || len(req.Time) > 0 || req.Start != "" {
		return table.Read(ctx, paths, r.meant(req))
	}
	timed := req
	if timed.Time = r.Time; req.Every == "" && req.Resample == "" {
		timed.Every, timed.Resample = r.Every, r.Resample
	}
	t, err := table.Read(ctx, paths, r.meant(timed))
	if unknown, ok := errors.AsType[*table.UnknownColumnError](err); ok && slices.Contains(r.Time, unknown.Name) {
		return table.Read(ctx, paths, req)
	}
	return t, err
}

// meant gives a request what the values meant in training, as far as that goes with its way to tell the times.
func (r Reading) meant(req table.Request) table.Request {
	if req.Resample != "" {
		if req.Silence = cmp.Or(req.Silence, r.Silence); len(req.Aggregate) == 0 {
			req.Aggregate = r.Aggregate
		}
	} else if len(req.Time) > 0 && !strings.EqualFold(req.Time[0], table.NoTime) {
		req.Absent = cmp.Or(req.Absent, r.Absent)
	}
	return req
}

// checkColumns refuses a column that cannot be the model's. One that the user maps is taken at their word.
func (m Info) checkColumns(t *table.Table, s Source) error {
	inputs, width := len(m.Inputs), m.Reading.Unnamed
	for j, own := range slices.Concat(m.Inputs, m.Outputs) {
		c, flag, mapped := t.Columns[j], "--inputs", s.Inputs
		if j >= inputs {
			flag, mapped = "--outputs", s.Outputs
			sameName := func(input table.Column) bool { return input.Name == c.Name }
			if c.Present && slices.ContainsFunc(t.Columns[:inputs], sameName) {
				return fmt.Errorf(
					"column %q stands for both an input and an output; give each its own with --inputs and --outputs",
					c.Name,
				)
			}
		}
		_, notNumber := strconv.Atoi(own.Name)
		switch {
		case len(mapped) > 0:
		case c.Present && width > 0 && t.Unnamed > 0 && t.Unnamed != width && (t.Unnamed != inputs || j >= inputs):
			return fmt.Errorf(
				"it has %d columns without names, and the training file had %d; give the ones to use with %s",
				t.Unnamed, width, flag,
			)
		case notNumber == nil && c.Name != own.Name: // The table took the name for a place.
			return fmt.Errorf("no column is named %q, as the model's is; name the columns to use with %s",
				own.Name, flag)
		default:
			if err := own.CheckUnit(Signal{c.Name, c.Unit}); err != nil {
				return fmt.Errorf("%w or, if the two are the same, name it with %s", err, flag)
			}
		}
	}
	return nil
}

// checkStep refuses data at another rate than the model's, whose lags and periods count rows. Plain
// numbers under another name may be in another unit, and so are not compared.
func (m Info) checkStep(t *table.Table) error {
	if m.Clock == nil || t.Time == nil || t.Len() < 2 || m.Rows == Moments {
		return nil
	}
	own, given := *m.Clock, t.Time.Clock()
	sameKind := own.IsDate() == given.IsDate() && (own.IsDate() || strings.EqualFold(own.Name, given.Name))
	if !sameKind || own.SameStep(given) {
		return nil
	}
	return fmt.Errorf("the time step is %s, and the model was trained at %s; "+
		"give --resample STEP or, if only the unit differs, --time none", given.Every(), own.Every())
}

func columnsFor(flag string, columns []Column, mapped []string) ([]string, error) {
	switch names := Names(Signals(columns)); len(mapped) {
	case 0:
		return names, nil
	case len(names):
		return mapped, nil
	default:
		return nil, fmt.Errorf("--%s names %d columns, but the model has %d: %q", flag, len(mapped), len(names), names)
	}
}
