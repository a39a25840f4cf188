package command

import (
	"context"
	"errors"

	"github.com/gpx/gpx/host/internal/cluster/shard"
	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/present"
	"github.com/gpx/gpx/host/internal/store"
	"github.com/gpx/gpx/host/model"
)

// rhythmsEntry holds a part but for its smoothed rows, which are in pastEntry, end to end.
const rhythmsEntry = "rhythms.json"

// Divide implements job.Divisible.
func (r *Rhythms) Divide(ctx context.Context, env job.Env) (shard.Job, int, error) {
	if r.ID == "" {
		return shard.NewJob(r.name()), 0, nil
	}
	work, err := r.prepare(ctx, env)
	if err != nil {
		return shard.Job{}, 0, err
	}
	id, err := r.identify(env, work)
	return id, len(work.Series), err
}

// identify returns all that the rhythms depend on.
func (r *Rhythms) identify(env job.Env, work listening) (shard.Job, error) {
	data, errData := seriesFact(work.Series)
	settings, errSettings := shard.Digest("settings",
		store.JSON("", work.seeking),
		store.JSON("", work.engine.Defaults.Signal),
		store.JSON("", env.Set),
		store.JSON("", env.Seed),
	)
	return shard.NewJob(r.name(), data, settings), errors.Join(errData, errSettings)
}

func (r *Rhythms) writePart(ctx context.Context, env job.Env, work listening) (job.Result, error) {
	share, err := shard.Parse(r.Shard)
	if err != nil {
		return nil, err
	}
	id, err := r.identify(env, work)
	if err != nil {
		return nil, err
	}
	from, to := share.Range(len(work.Series))
	all, err := work.rhythms(ctx, from, to, true) // A shard cannot know what its merge will be asked for.
	if err != nil {
		return nil, err
	}
	rhythms := store.JSON(rhythmsEntry, storedRhythms(r.result(env, work, all)))
	return job.PartResult{Shard: share, Units: "signals", From: from + 1, To: to, Part: r.Out},
		env.WritePart(r.Out, id, share, rhythms, valuesEntry(smoothedOf(all)))
}

func smoothedOf(all []model.Rhythm) (records []*model.Record) {
	for i := range all {
		if len(all[i].Smoothed.Experiments) > 0 {
			records = append(records, &all[i].Smoothed)
		}
	}
	return records
}

// storedRhythms has the fields, without the summary's own JSON.
type storedRhythms present.Rhythms

// mergeRhythms presents the parts as one run would.
func mergeRhythms(ctx context.Context, env job.Env, t Tabling, parts shard.Set) (job.Result, error) {
	var all present.Rhythms
	for _, part := range parts {
		own, err := store.ReadJSON[storedRhythms](part.Reader, rhythmsEntry)
		if err != nil {
			return nil, err
		}
		if err := restoreValues(part, smoothedOf(own.All)); err != nil {
			return nil, err
		}
		own.All = append(all.All, own.All...)
		all = present.Rhythms(own)
	}
	return publishRhythms(ctx, env, t, all)
}
