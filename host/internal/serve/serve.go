// Package serve is gpx serve: it keeps a model and its plugins loaded, and answers each line of JSON
// with one line of JSON.
package serve

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/store/modelfile"
	"github.com/gpx/gpx/host/narx"
	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/host/series"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/wire"
)

// Limits on one request.
const (
	MaxLineBytes = 4 << 20
	MaxValues    = 1 << 20 // numbers in the reply
	MaxDraws     = 1 << 26 // samples × steps × outputs
	MaxItems     = 64      // levels, or limits
)

// Command is gpx serve.
var Command = job.Command{
	Name: "serve", Summary: "Answer forecast requests, one line of JSON each, on standard input and output",
	Example: `echo '{"past": {"valve": [0.2, 0.2], "level": [4.1, 4.2]}, "plan": {"valve": [0.5, 0.5, 0.5]}}' | gpx serve tank.gpx
echo '{"describe": true}' | gpx serve tank.gpx`,
	New: func() job.Task { return &Serve{} },
}

// Serve answers requests until its input ends. Its settings are the defaults of each request.
type Serve struct {
	Model string `yaml:"model" flag:"arg,path,required" help:"model file"`
	Settings
}

// forecaster is a model of either kind.
type forecaster interface {
	// connect starts the model's plugins, unless they are running.
	connect(ctx context.Context) error
	describe() description
	// check finds settings that the model cannot follow.
	check(ctx context.Context, s Settings) error
	forecast(ctx context.Context, r request) (*bands, error)
}

// Run implements job.Task.
func (s *Serve) Run(ctx context.Context, env job.Env) (job.Result, error) {
	model, err := s.open(ctx, env)
	if err != nil {
		return nil, err
	}
	if err := model.connect(ctx); err != nil {
		return nil, err
	}
	if err := model.check(ctx, s.Settings); err != nil {
		return nil, job.UsageError{Err: err}
	}
	env.StdoutTaken = true
	server := &server{model: model, defaults: options{Settings: s.Settings, Seed: env.Seed}}
	return &server.tally, server.serve(wire.WithReporter(ctx, func(sdk.Progress) {}), os.Stdin, env.Stdout)
}

func (s *Serve) open(ctx context.Context, env job.Env) (forecaster, error) {
	file, err := modelfile.Open(s.Model)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	engine, err := env.Engine(ctx)
	if err != nil {
		return nil, err
	}
	if file.Kind == series.Kind {
		m, err := series.Decode(file)
		return &seriesModel{engine: engine, model: m}, err
	}
	m, err := narx.Decode(file)
	return &narxModel{engine: engine, model: m}, err
}

type server struct {
	model    forecaster
	defaults options
	tally    tally
	broken   bool // a plugin has failed, so the model's connections may be dead
}

type tally struct {
	Requests int `json:"requests"`
	Errors   int `json:"errors"`
}

func (t *tally) Print(w io.Writer) {
	fmt.Fprintf(w, "Answered %s, %d with an error\n", job.Count(t.Requests, "request"), t.Errors)
}

func (s *server) serve(ctx context.Context, in io.Reader, out io.Writer) error {
	// A read of standard input cannot be interrupted, and one of a pipe that is fed from it can.
	piped, feed := io.Pipe()
	go func() {
		_, err := io.Copy(feed, in)
		feed.CloseWithError(err)
	}()
	defer context.AfterFunc(ctx, func() { piped.CloseWithError(ctx.Err()) })()

	lines, encoder := bufio.NewReaderSize(piped, MaxLineBytes), json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	for {
		line, err := readLine(lines)
		var r reply
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, bufio.ErrTooLong):
			r.Error = fmt.Sprintf("the request is longer than %d MiB, the limit; send only the latest rows", MaxLineBytes>>20)
		case err != nil:
			return err
		case len(line) == 0:
			continue
		default:
			r = s.answer(ctx, line)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if s.tally.Requests++; r.Error != "" {
			s.tally.Errors++
		}
		if err := encoder.Encode(r); err != nil {
			return err
		}
	}
}

// readLine returns the next line, trimmed. It skips one that is longer than the buffer, and says so.
func readLine(r *bufio.Reader) ([]byte, error) {
	line, more, err := r.ReadLine()
	if !more {
		return bytes.Trim(line, " \t\r\ufeff"), err
	}
	for more {
		_, more, _ = r.ReadLine() // An error comes again with the next line.
	}
	return nil, bufio.ErrTooLong
}

func (s *server) answer(ctx context.Context, line []byte) reply {
	req, err := parse(line, s.defaults)
	r := reply{ID: req.id}
	if err == nil && req.Describe {
		r.Model = new(s.model.describe())
	} else if err == nil {
		if r.bands, err = s.forecast(ctx, req); s.broken { // The plugin may have died long before this request.
			r.bands, err = s.forecast(ctx, req)
		}
	}
	if err != nil {
		r.Error = err.Error()
	}
	return r
}

func (s *server) forecast(ctx context.Context, req request) (*bands, error) {
	if s.broken {
		if err := s.model.connect(ctx); err != nil {
			return nil, err
		}
	}
	b, err := s.model.forecast(ctx, req)
	_, s.broken = errors.AsType[*plugins.Fault](err)
	return b, err
}
