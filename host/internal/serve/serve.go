// Package serve keeps a model and its plugins loaded, and answers each line of JSON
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
	"slices"

	"github.com/gpx/gpx/host/internal/sampling"
	"github.com/gpx/gpx/host/internal/words"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/plugins"
)

// Limits on one request.
const (
	MaxLineBytes = 4 << 20
	MaxValues    = 1 << 20 // numbers in the reply
	MaxDraws     = 1 << 26 // samples × steps × outputs
	MaxSkipped   = 1 << 20 // values that skipped times add as gaps
	MaxPlans     = 1000
	MaxItems     = 64 // levels, or limits
	// MaxStreams may be open at once, if they fit in the engine's memory.
	MaxStreams = 10_000
)

// Settings is a pointer to a tagged struct (see package config), whose fields are keys of a request.
type Settings interface {
	// Resolve checks the settings, and says what they ask of a model.
	Resolve(m model.Info) (model.Sampling, model.Bands, error)
}

// Server answers requests about one model.
type Server struct {
	Engine model.Engine
	Model  model.Model
	// Defaults stand for the settings that a request leaves out, and Blank returns new ones with none set.
	Defaults Settings
	Blank    func() Settings
	Tally    Tally

	info   model.Info
	timing timing
	runner model.Runner // nil after a plugin has died
	draws  bool         // its forecasts are made of trajectories

	streams     map[string]stream
	streamBytes int64
}

// Tally counts the requests that have been answered.
type Tally struct {
	Requests int `json:"requests"`
	Errors   int `json:"errors"`
}

// Print words the tally.
func (t *Tally) Print(w io.Writer) {
	fmt.Fprintf(w, "Answered %s, %d with an error\n", words.Count(t.Requests, "request"), t.Errors)
}

// Connect starts the model's plugins, unless they are running.
func (s *Server) Connect(ctx context.Context) error {
	if s.runner != nil {
		return nil
	}
	runner, err := s.Model.Load(ctx, s.Engine)
	if err == nil {
		s.info, s.runner = s.Model.Info(), runner
		s.timing = timingOf(s.info)
		_, s.draws = runner.(sampling.Drawer)
	}
	return err
}

// Rehearse runs one step with the default settings. That finds those that the model cannot follow, and
// starts what the first request would otherwise wait for.
func (s *Server) Rehearse(ctx context.Context) error {
	signals := model.Signals(s.info.Inputs, s.info.Outputs)
	typical := model.Blank(signals, len(s.info.Inputs), s.info.Lag+1, 0, nil).Values
	for j, c := range slices.Concat(s.info.Inputs, s.info.Outputs) {
		for i := range typical.Rows {
			typical.Set(i, j, c.Mean)
		}
	}
	req, err := s.planned(typical.RowRange(0, s.info.Lag), typical.Slice(0, 1, 0, len(s.info.Inputs)), s.info.Lag > 0)
	if err == nil {
		req.Sampling, req.Bands, err = s.Defaults.Resolve(s.info)
	}
	if err == nil {
		_, err = s.runner.Run(ctx, req)
	}
	return err
}

// Serve answers each line of in with one on out, until in ends.
func (s *Server) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	ctx = model.Quietly(ctx)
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
			r.Error = fmt.Sprintf("the request is longer than %d MiB, the limit; send only the latest rows",
				MaxLineBytes>>20)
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
		if s.Tally.Requests++; r.Error != "" {
			s.Tally.Errors++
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

func (s *Server) answer(ctx context.Context, line []byte) reply {
	req, err := s.parse(line)
	r := reply{ID: req.id}
	if err == nil && req.Describe {
		r.Model = describe(s.info, s.timing)
	} else if err == nil {
		err = s.follow(ctx, req, &r)
	}
	if err != nil {
		r.Error, r.Plans = err.Error(), nil
	} else if len(r.Plans) > 0 && req.plans == nil {
		r.bands, r.Plans = r.Plans[0], nil
	}
	return r
}

// follow takes a request's rows, if it names a stream, and answers each of its plans.
// Rows are taken only from a request that is well formed, and stay taken if its forecast fails.
func (s *Server) follow(ctx context.Context, req request, r *reply) error {
	if err := req.checkStream(); err != nil {
		return err
	}
	if req.Stream != nil {
		r.progress = &progress{Stream: *req.Stream, Rows: s.streams[*req.Stream].given}
	}
	past, err := s.past(req)
	if err != nil {
		return err
	}
	var runs []run
	if req.Stream == nil || req.Horizon != nil || req.plan != nil || req.plans != nil {
		if runs, err = s.translate(req, past); err != nil {
			return err
		}
	}
	if req.Stream != nil {
		start, err := s.advance(ctx, req, past, r.progress)
		if err != nil {
			return err
		}
		for i := range runs {
			runs[i].Start = start
		}
	}
	r.Plans = make([]*bands, len(runs))
	return s.retry(ctx, func() error {
		return s.Engine.Each(ctx, len(runs), len(runs), func(ctx context.Context, e model.Engine, i int) (err error) {
			if r.Plans[i], err = s.forecast(ctx, e, runs[i], req.Jacobian); err != nil && req.plans != nil {
				return fmt.Errorf("plans[%d]: %w", i, err)
			}
			return err
		})
	})
}

// retry does some work with the runner. If a plugin has died, which may have been long before, it starts them again
// and repeats the work, once.
func (s *Server) retry(ctx context.Context, work func() error) error {
	return s.Engine.Plugins.Retry(ctx, func() error {
		if err := s.Connect(ctx); err != nil {
			return err
		}
		err := work()
		if plugins.Died(err) {
			s.runner = nil
		}
		return err
	})
}

func (s *Server) forecast(ctx context.Context, e model.Engine, r run, jacobian bool) (*bands, error) {
	f, err := s.runner.Run(ctx, r.Request)
	if err != nil {
		return nil, r.past.explain(err)
	}
	defer f.Close()
	if err := r.schedule.check(f); err != nil {
		return nil, err
	}
	if r.Keep && f.Trajectories == nil {
		return nil, errors.New("this forecast is not made of trajectories; choose a simulator that draws samples")
	}
	if jacobian {
		if err := e.Differentiate(ctx, s.runner, r.Request, f); err != nil {
			return nil, err
		}
	}
	info := s.info
	info.Findings = append(slices.Clip(info.Findings), r.past.findings(f)...)
	return bandsOf(ctx, info, f)
}
