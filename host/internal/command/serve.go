package command

import (
	"cmp"
	"context"
	"os"

	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/serve"
	"github.com/gpx/gpx/host/model"
)

var serveCommand = job.Command{
	Name:    "serve",
	Summary: "Answer forecast requests, one line of JSON each, on standard input and output",
	Example: `echo '{"past": {"valve": [0.2, 0.2], "level": [4.1, 4.2]}, "plan": {"valve": [0.5, 0.5, 0.5]}}'` +
		" | gpx serve tank.gpx\n" +
		`echo '{"describe": true}' | gpx serve tank.gpx`,
	New: func() job.Task { return &Serve{} },
}

// Serve answers requests until its input ends. Its settings are the defaults of each request.
type Serve struct {
	Model string `yaml:"model" flag:"arg,path,required" help:"model file"`
	Asking
}

// Asking holds the settings that are both flags of the server and keys of a request, with their meaning
// in gpx simulate.
type Asking struct {
	Simulator string `yaml:"simulator" help:"simulator, with options or without (default: the first that suits the kernel)"`
	Drawing
	Limiting
}

// Resolve implements [serve.Settings].
func (a *Asking) Resolve(m model.Info) (model.Sampling, model.Bands, error) {
	bands, err := a.bands(m.Outputs)
	return a.sampling(a.Simulator), bands, cmp.Or(a.Drawing.validate(), a.Banding.validate(), err)
}

// Run implements job.Task.
func (s *Serve) Run(ctx context.Context, env job.Env) (job.Result, error) {
	m, err := model.Open(s.Model, families...)
	if err != nil {
		return nil, err
	}
	engine, err := env.Engine(ctx)
	if err != nil {
		return nil, err
	}
	server := &serve.Server{
		Engine:   engine,
		Model:    m,
		Defaults: &s.Asking,
		Blank:    func() serve.Settings { return &Asking{} },
	}
	if err := server.Connect(ctx); err != nil {
		return nil, err
	}
	if err := server.Rehearse(ctx); err != nil {
		return nil, job.UsageError{Err: err}
	}
	if err := env.Readers().Check(env.Set); err != nil {
		return nil, err
	}
	env.StdoutTaken = true
	return &server.Tally, server.Serve(ctx, os.Stdin, env.Stdout)
}
