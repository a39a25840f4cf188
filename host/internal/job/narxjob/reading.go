package narxjob

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gpx/gpx/host/narx"
	"github.com/gpx/gpx/host/table"
)

// Reading names a model and the data to run it on.
type Reading struct {
	Model   string   `yaml:"model" flag:"arg,path,required" help:"model file; in a job, the last one fitted unless it is given"`
	Data    []string `yaml:"data" flag:"arg,path,repeat" help:"data files, one for each experiment; - is standard input"`
	Inputs  []string `yaml:"inputs" help:"columns that stand for the model's inputs, in order (default: those of the same name)"`
	Outputs []string `yaml:"outputs" help:"columns that stand for the model's outputs, in order (default: those of the same name)"`
	Init    *int     `yaml:"init" help:"leading rows that start a run and are not scored (default: the largest lag)"`
	table.Options
}

func (r Reading) validate() error {
	if r.Init != nil && *r.Init < 0 {
		return fmt.Errorf("init must be 0 or more, not %d", *r.Init)
	}
	return r.Validate()
}

func (r Reading) init(m *narx.Model) int {
	if r.Init != nil {
		return *r.Init
	}
	return m.Layout.MaxLag()
}

// read matches a file's columns to the model's by name, or as the user maps them, and never by place.
func (r Reading) read(ctx context.Context, m *narx.Model, needOutputs bool) (Data, error) {
	inputs, err := columnsFor("inputs", m.Columns[:m.Layout.Inputs], r.Inputs)
	if err != nil {
		return Data{}, err
	}
	outputs, err := columnsFor("outputs", m.Columns[m.Layout.Inputs:], r.Outputs)
	if err != nil {
		return Data{}, err
	}
	req := table.Request{Options: r.Options, Columns: inputs, Optional: outputs}
	if needOutputs {
		req.Columns, req.Optional = slices.Concat(inputs, outputs), nil
	}
	req.Missing = slices.Concat(m.Missing, req.Missing)
	tab, err := table.Read(ctx, r.Data, req)
	if unknown, ok := errors.AsType[*table.UnknownColumnError](err); ok {
		switch {
		case len(r.Inputs) == 0 && slices.Contains(inputs, unknown.Name):
			err = fmt.Errorf("%w (it is an input of the model; name the columns to use with --inputs)", err)
		case len(r.Outputs) == 0 && slices.Contains(outputs, unknown.Name):
			err = fmt.Errorf("%w (it is an output of the model; name the columns to use with --outputs, or simulate a plan with --start-from)", err)
		}
	}
	if err != nil {
		return Data{}, err
	}
	if err := cmp.Or(r.checkColumns(m, tab), checkStep(m, tab)); err != nil {
		return Data{}, fmt.Errorf("%s: %w", tab.Source, err)
	}
	return Data{narx.NewRecord(tab, len(inputs)), tab}, nil
}

// checkColumns refuses a column that cannot be the model's. One that the user maps is taken at their word.
func (r Reading) checkColumns(m *narx.Model, tab *table.Table) error {
	for j, c := range tab.Columns {
		own, flag, mapped := m.Columns[j], "--inputs", r.Inputs
		if j >= m.Layout.Inputs {
			flag, mapped = "--outputs", r.Outputs
			if c.Present && slices.ContainsFunc(tab.Columns[:m.Layout.Inputs], func(input table.Column) bool { return input.Name == c.Name }) {
				return fmt.Errorf("column %q stands for both an input and an output; give each its own with --inputs and --outputs", c.Name)
			}
		}
		_, notNumber := strconv.Atoi(own.Name)
		switch {
		case len(mapped) > 0:
		case c.Present && m.Unnamed > 0 && tab.Unnamed > 0 && tab.Unnamed != m.Unnamed && (tab.Unnamed != m.Layout.Inputs || j >= m.Layout.Inputs):
			return fmt.Errorf("it has %d columns without names, and the training file had %d; give the ones to use with %s", tab.Unnamed, m.Unnamed, flag)
		case notNumber == nil && c.Name != own.Name: // The table took the name for a place.
			return fmt.Errorf("no column is named %q, as the model's is; name the columns to use with %s", own.Name, flag)
		case c.Unit != "" && own.Unit != "" && c.Unit != own.Unit:
			return fmt.Errorf("column %q is in %q, and the model's in %q; convert it or, if the two are the same, name it with %s", c.Name, c.Unit, own.Unit, flag)
		}
	}
	return nil
}

// checkStep refuses data at another rate than the model's, whose lags count samples. Plain numbers
// under another name may be in another unit, and so are not compared.
func checkStep(m *narx.Model, tab *table.Table) error {
	if m.Next == nil || tab.Time == nil || tab.Len() < 2 {
		return nil
	}
	own, given := *m.Next, tab.Time.Clock()
	if own.IsDate() != given.IsDate() || !own.IsDate() && !strings.EqualFold(own.Name, given.Name) || own.SameStep(given) {
		return nil
	}
	return fmt.Errorf("the time step is %s, and the model was trained at %s; resample the data or, if only the unit differs, leave out --time and --every", given.Every(), own.Every())
}

func columnsFor(flag string, columns []narx.Column, mapped []string) ([]string, error) {
	names := make([]string, len(columns))
	for j, c := range columns {
		names[j] = c.Name
	}
	switch len(mapped) {
	case 0:
		return names, nil
	case len(names):
		return mapped, nil
	}
	return nil, fmt.Errorf("--%s names %d columns, but the model has %d: %q", flag, len(mapped), len(names), names)
}
