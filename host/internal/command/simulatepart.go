package command

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/gpx/gpx/host/internal/cluster/shard"
	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/sampling"
	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/host/internal/store"
	"github.com/gpx/gpx/host/internal/verdict"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk"
)

// The entries of a simulation's part, besides those of its draw.
const (
	modelEntry = "model.gpx"
	callEntry  = "call.json"
	pastEntry  = "past"
)

// simulateCall is how a shard was asked for, from which a merge builds the report.
type simulateCall struct {
	Simulate Simulate
	Common   job.Common
	Request  model.Request
	Linear   []score.Value // as [verdict.Judge] takes them
}

// call returns the shard's, without the user's folders.
func (s *Simulate) call(common job.Common, req model.Request, linear []score.Value) simulateCall {
	own := *s
	own.Model, own.Presenting = "", Presenting{}
	own.Data, own.StartFrom, common.Defaults = fileNames(s.Data), fileName(s.StartFrom), fileName(common.Defaults)
	return simulateCall{own, common, req, linear}
}

// Divide implements job.Divisible.
func (s *Simulate) Divide(ctx context.Context, env job.Env) (shard.Job, int, error) {
	l, req, err := s.prepare(ctx, env)
	if err != nil {
		return shard.Job{}, 0, err
	}
	drawer, ok := l.runner.(sampling.Drawer)
	if !ok {
		return shard.NewJob("simulate"), 0, nil
	}
	return identify(ctx, l, drawer, req)
}

// identify returns all that a simulation's samples depend on, and their number.
func identify(
	ctx context.Context, l loaded, drawer sampling.Drawer, req model.Request,
) (id shard.Job, samples int, err error) {
	settled, err := drawer.Settle(ctx, req)
	if err != nil {
		return id, 0, err
	}
	byName := func(a, b sdk.Setting) int { return cmp.Compare(a.Name, b.Name) }
	options := slices.SortedStableFunc(slices.Values(settled.Simulator.Options), byName)
	m, errModel := modelFact(l.model)
	data, errData := dataFact("data", req.Data)
	from, runs := store.JSON("from", req.Start.From), store.JSON("runs", settled.Runs)
	past, errPast := dataFact("start", req.Start.Past, from, runs)
	option, errOption := shard.Digest("simulator options", store.JSON("options", options))
	return shard.NewJob("simulate", m, data, past, option,
		shard.Fact{Name: "simulator", Value: settled.Simulator.Name + " " + settled.Simulator.Version},
		shard.Fact{Name: "seed", Value: strconv.FormatUint(l.engine.Seed, 10)},
		shard.Fact{Name: "samples", Value: strconv.Itoa(settled.Samples)},
		shard.Fact{Name: "propagate", Value: string(settled.Feedback)},
	), settled.Samples, errors.Join(errModel, errData, errPast, errOption)
}

// modelFact identifies a model by its contents.
func modelFact(m model.Model) (shard.Fact, error) {
	return shard.Digest("model", store.Entry{Write: m.Encode})
}

// dataFact identifies rows and their labels, wherever their files lie.
func dataFact(name string, r model.Record, more ...store.Entry) (shard.Fact, error) {
	r.Source, r.Named = "", nil
	return shard.Digest(name, append(more, store.Matrix("values", r.Values), store.JSON("labels", r))...)
}

// writePart draws the shard's trajectories, and stores them with all that a merge needs.
func (s *Simulate) writePart(ctx context.Context, env job.Env, l loaded, req model.Request) (job.Result, error) {
	drawer, ok := l.runner.(sampling.Drawer)
	if !ok {
		return nil, errors.New("the model's forecast is not made of trajectories, so there is nothing to shard")
	}
	share, err := shard.Parse(s.Shard)
	if err != nil {
		return nil, err
	}
	id, samples, err := identify(ctx, l, drawer, req)
	if err != nil {
		return nil, err
	}
	d, err := drawer.Draw(ctx, req, sampling.Options{Shard: share})
	if err != nil {
		return nil, err
	}
	defer d.Close()
	linear, err := l.linearErrors(ctx, req, d.Scope)
	if err != nil {
		return nil, err
	}
	from, to := share.Range(samples)
	entries := append(d.Entries(), store.Entry{Name: modelEntry, Write: l.model.Encode},
		store.JSON(callEntry, s.call(env.Common, req, linear)), store.Matrix(pastEntry, req.Start.Past.Values))
	return job.PartResult{Shard: share, Units: "trajectories", From: from + 1, To: to, Part: s.Out},
		env.WritePart(s.Out, id, share, entries...)
}

// mergeSimulation presents the parts of a simulation as one run of it would. Only a report needs plugins.
func mergeSimulation(ctx context.Context, env job.Env, p Presenting, parts shard.Set) (job.Result, error) {
	m, call, err := readSimulation(parts[0])
	if err != nil {
		return nil, err
	}
	d, err := sampling.Join(parts)
	if err != nil {
		return nil, err
	}
	bands, err := p.bands(m.Info().Outputs)
	if err != nil {
		return nil, err
	}
	f, err := d.Forecast(ctx, bands, p.keeping(model.Sampling{}), env.Parallel())
	if err != nil {
		return nil, err
	}
	call.Simulate.Sharding, call.Simulate.Presenting, call.Request.Data.Values = job.Sharding{}, p, f.Record.Values
	env.Seed = call.Common.Seed // The report makes draws of its own.
	return p.present(ctx, env, result{
		info:     m.Info(),
		request:  call.Request,
		forecast: f,
		verdict:  verdict.Judge(f, m.Info().Findings, call.Linear),
		jobText:  call.Simulate.config(call.Common, m.Info(), f),
		load:     func() (loaded, error) { return load(ctx, env, m) },
	})
}

// readSimulation returns what all the parts of a simulation share.
func readSimulation(part *shard.Part) (m model.Model, call simulateCall, err error) {
	if call, err = store.ReadJSON[simulateCall](part.Reader, callEntry); err != nil {
		return nil, call, err
	}
	if call.Request.Start.Past.Values, err = part.Matrix(pastEntry); err != nil {
		return nil, call, err
	}
	entry, err := part.Section(modelEntry)
	if err != nil {
		return nil, call, err
	}
	file, err := store.Read("the model in "+part.Path, "model", entry, entry.Size())
	if err == nil {
		m, err = model.Decode(file, families...)
	}
	return m, call, err
}
