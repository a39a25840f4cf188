package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gpx/gpx/host/internal/config"
	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/table"
)

// The words that --start-from takes besides a file.
const (
	fromTraining = "training"
	fromSteady   = "steady"
)

// Applying names a model and the data to apply it to.
type Applying struct {
	Model    string   `yaml:"model" flag:"arg,path,required" help:"model file; in a job, the last one fitted unless it is given"`
	Data     []string `yaml:"data" flag:"arg,path,repeat" help:"data files, one for each experiment; - is standard input"`
	Inputs   []string `yaml:"inputs" help:"columns that stand for the model's inputs, in order (default: those of the same name)"`
	Outputs  []string `yaml:"outputs" help:"columns that stand for the model's outputs, in order (default: those of the same name)"`
	Column   string   `yaml:"column" help:"the same, for a model of one series"`
	FirstRow *int     `yaml:"first-row" help:"for a series model, the number that row 0 of DATA would have in the training file (default: from times or shared values)"`
	table.Options
}

// validate is told whether a file other than DATA is read.
func (a Applying) validate(readsOther bool) error {
	if a.Column != "" && len(a.Outputs) > 0 {
		return errors.New("give --column or --outputs, not both")
	}
	if len(a.Data) == 0 && !readsOther {
		a.Model = ""
		if err := job.Refuse(config.Fields(&a), "says how to read a data file, and none is named"); err != nil {
			return err
		}
	}
	return a.Validate()
}

// Initialising says how many of the data's own rows start a run.
type Initialising struct {
	Init *int `yaml:"init" help:"leading rows that start a run and are not scored (default: as many as the model needs)"`
}

func (i Initialising) validate() error {
	if given(i.Init) < 0 {
		return fmt.Errorf("init must be 0 or more, not %d", *i.Init)
	}
	return nil
}

// loaded is a model that is ready to run.
type loaded struct {
	model  model.Model
	info   model.Info
	runner model.Runner
	engine model.Engine
}

func load(ctx context.Context, env job.Env, m model.Model) (l loaded, err error) {
	l = loaded{model: m, info: m.Info()}
	if l.engine, err = env.Engine(ctx); err == nil {
		l.runner, err = m.Load(ctx, l.engine)
	}
	return l, err
}

func (a Applying) load(ctx context.Context, env job.Env) (loaded, error) {
	m, err := model.Open(a.Model, families...)
	if err != nil {
		return loaded{}, err
	}
	return load(ctx, env, m)
}

func (a Applying) source() model.Source {
	s := model.Source{Paths: a.Data, Options: a.Options, Inputs: a.Inputs, Outputs: a.Outputs}
	if a.Column != "" {
		s.Outputs = []string{a.Column}
	}
	return s
}

func read(ctx context.Context, env job.Env, m model.Info, s model.Source) (model.Record, error) {
	s.Memory = env.MemoryBytes()
	r, notes, err := m.Read(ctx, s)
	env.Tell(notes...)
	return r, err
}

// ownRows returns the request to run over DATA from its own first rows.
func (a Applying) ownRows(ctx context.Context, env job.Env, m model.Info, init *int) (req model.Request, err error) {
	s := a.source()
	s.Measured = m.FeedsBack || len(s.Outputs) > 0
	req.Start = model.Start{Init: init, FirstRow: a.FirstRow}
	req.Data, err = read(ctx, env, m, s)
	return req, err
}

// ahead returns the request for the rows after DATA or, if there is none, after from.
func (a Applying) ahead(
	ctx context.Context, env job.Env, m model.Info, horizon int, from string,
) (req model.Request, err error) {
	if len(m.Inputs) > 0 {
		return req, job.Usagef(
			"--horizon is for a model with no input; this one needs a plan for %q: give it as DATA, with --start-from",
			m.Inputs[0].Name,
		)
	}
	if len(a.Data) == 0 {
		from = cmp.Or(from, fromTraining)
	}
	req.Horizon = horizon
	req.Start, err = a.start(ctx, env, m, from, a.source())
	return req, err
}

// Planning names the file that a model with inputs needs, to go on past its data.
type Planning struct {
	Future string `yaml:"future" flag:"path" help:"file with the model's regressors in the rows to forecast"`
}

// after is [Applying.ahead] for a model that may have inputs.
func (p Planning) after(
	ctx context.Context, env job.Env, a Applying, m model.Info, horizon int,
) (req model.Request, err error) {
	switch {
	case p.Future == "" && len(m.Inputs) > 0:
		return req, job.Usagef("the model needs %q in the rows to forecast; name a file that has it with --future",
			m.Inputs[0].Name)
	case p.Future != "" && len(m.Inputs) == 0:
		return req, job.Usagef("the model has no regressors; leave out --future")
	}
	from := ""
	if len(a.Data) == 0 {
		from = fromTraining
	}
	req.Horizon = horizon
	if req.Start, err = a.start(ctx, env, m, from, a.source()); err == nil && p.Future != "" {
		req.Data, err = read(ctx, env, m, model.Source{Paths: []string{p.Future}, Inputs: a.Inputs})
	}
	return req, err
}

// planned returns the request to run over every row of DATA, after from.
func (a Applying) planned(ctx context.Context, env job.Env, m model.Info, from string) (req model.Request, err error) {
	s := a.source()
	// Outputs that the user maps must be in the data, unless they are for the file to start from.
	s.Measured = len(s.Outputs) > 0 && !isFile(from)
	if req.Data, err = read(ctx, env, m, s); err != nil {
		return req, err
	}
	// The rows and the start time are the plan's alone, and a column's number means the name that it has there.
	names := model.Names(req.Data.Signals)
	s.Rows, s.Start, s.Inputs, s.Outputs = "", "", names[:len(s.Inputs)], names[len(m.Inputs):][:len(s.Outputs)]
	for { // The file to start from may lack the plan's time and experiment columns.
		if len(s.Time) == 0 {
			s.Every = ""
		}
		req.Start, err = a.start(ctx, env, m, from, s)
		switch unknown, ok := errors.AsType[*table.UnknownColumnError](err); {
		case ok && slices.Contains(s.Time, unknown.Name):
			s.Options = s.Untimed()
		case ok && s.Experiment != "" && unknown.Name == s.Experiment:
			s.Experiment = ""
		default:
			return req, err
		}
	}
}

func isFile(from string) bool { return from != "" && from != fromTraining && from != fromSteady }

// start reads --start-from. Its file, or else the source's own, is read as the source says.
func (a Applying) start(
	ctx context.Context, env job.Env, m model.Info, from string, s model.Source,
) (start model.Start, err error) {
	switch start.FirstRow = a.FirstRow; from {
	case fromTraining:
		start.From = model.Training
	case fromSteady:
		start.From = model.Steady
	default:
		if s.Measured = true; from != "" {
			s.Paths = []string{from}
		}
		start.From = model.PastRows
		start.Past, err = read(ctx, env, m, s)
	}
	return start, err
}
