package command

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/gpx/gpx/host/internal/cluster/shard"
	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/present"
	"github.com/gpx/gpx/host/internal/store"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/host/series"
	"github.com/gpx/gpx/sdk/linalg"
)

// outlooksEntry holds a forecast's part but for the values of its records, whose gaps JSON cannot spell.
// Those are in pastEntry, end to end.
const outlooksEntry = "outlooks.jsonl"

type forecastPart struct {
	IDColumn, Config string
	Outlooks         []model.Outlook `json:"-"`
	Provenance       []plugins.Use
}

// write gives each outlook a line of its own, so that the text of all is never held at once.
func (p forecastPart) write(w io.Writer) error {
	encoder := json.NewEncoder(w)
	err := encoder.Encode(p)
	for i := 0; err == nil && i < len(p.Outlooks); i++ {
		err = encoder.Encode(&p.Outlooks[i])
	}
	return err
}

func readForecastPart(part *shard.Part) (p forecastPart, err error) {
	text, err := part.Section(outlooksEntry)
	if err != nil {
		return p, err
	}
	decoder := json.NewDecoder(text)
	for err = decoder.Decode(&p); err == nil && decoder.More(); {
		p.Outlooks = append(p.Outlooks, model.Outlook{})
		err = decoder.Decode(&p.Outlooks[len(p.Outlooks)-1])
	}
	if err != nil {
		return p, part.Damaged(fmt.Errorf("%s: %w", outlooksEntry, err))
	}
	return p, nil
}

func recordsOf(all []model.Outlook) (records []*model.Record) {
	for i := range all {
		if one := &all[i]; one.Ahead != nil {
			records = append(records, &one.Past, &one.Ahead.Record)
		}
	}
	return records
}

// valuesEntry holds the values of some records, end to end.
func valuesEntry(records []*model.Record) store.Entry {
	var values []float64
	for _, r := range records {
		values = append(values, r.Values.Data...)
	}
	return store.Vector(pastEntry, values)
}

// restoreValues undoes valuesEntry.
func restoreValues(part *shard.Part, records []*model.Record) error {
	values, err := part.Vector(pastEntry)
	for i := 0; err == nil && i < len(records); i++ {
		rows, cols := records[i].Used().Len(), len(records[i].Signals)
		if len(values) < rows*cols {
			return part.Damaged(errors.New("it lacks the rows of some series"))
		}
		records[i].Values, values = linalg.Wrap(rows, cols, values), values[rows*cols:]
	}
	return err
}

// Divide implements job.Divisible.
func (f *Forecast) Divide(ctx context.Context, env job.Env) (shard.Job, int, error) {
	if f.ID == "" {
		return shard.NewJob(forecastCommand.Name), 0, nil
	}
	work, err := f.prepare(ctx, env)
	if err != nil {
		return shard.Job{}, 0, err
	}
	id, err := f.identify(env, work)
	return id, len(work.Series), err
}

// seriesFact stands for the ids and the rows of some series.
func seriesFact(all []series.Series) (shard.Fact, error) {
	var entries []store.Entry
	for _, one := range all {
		past, errPast := dataFact("", one.Past, store.JSON("id", []string{one.ID, one.Parent}))
		future, errFuture := dataFact("", one.Future)
		if err := errors.Join(errPast, errFuture); err != nil {
			return shard.Fact{}, err
		}
		entries = append(entries, store.JSON("", []shard.Fact{past, future}))
	}
	return shard.Digest("data", entries...)
}

// identify returns all that the forecasts depend on.
func (f *Forecast) identify(env job.Env, work forecasting) (shard.Job, error) {
	data, errData := seriesFact(work.Series)
	settings, errSettings := shard.Digest("settings",
		store.JSON("", work.spec),
		store.JSON("", work.engine.Defaults.Series),
		store.JSON("", env.Set),
		store.JSON("", f.Summing),
		store.JSON("", []string{f.Total, fmt.Sprint(*f.Horizon, f.Level, given(f.Backtest), env.Seed, f.Pool)}),
	)
	return shard.NewJob(forecastCommand.Name, data, settings), errors.Join(errData, errSettings)
}

// writePart forecasts the shard's series.
func (f *Forecast) writePart(ctx context.Context, env job.Env, work forecasting) (job.Result, error) {
	share, err := shard.Parse(f.Shard)
	if err != nil {
		return nil, err
	}
	id, err := f.identify(env, work)
	if err != nil {
		return nil, err
	}
	from, to := share.Range(len(work.Series))
	all, err := work.engine.ForecastSome(ctx, work.Series, from, to, work.spec, work.wanted)
	if err != nil {
		return nil, err
	}
	part := forecastPart{IDColumn: work.IDColumn, Config: f.config(env), Outlooks: all}
	if part.Provenance, err = work.provenance(ctx); err != nil {
		return nil, err
	}
	outlooks := store.Entry{Name: outlooksEntry, Write: part.write}
	err = env.WritePart(f.Out, id, share, outlooks, valuesEntry(recordsOf(all)))
	return job.PartResult{Shard: share, Units: "series", From: from + 1, To: to, Part: f.Out}, err
}

// mergeForecast presents the parts of a forecast as one run of it would.
func mergeForecast(ctx context.Context, env job.Env, p Publishing, parts shard.Set) (job.Result, error) {
	var all present.Outlooks
	for _, part := range parts {
		own, err := readForecastPart(part)
		if err != nil {
			return nil, err
		}
		if err := restoreValues(part, recordsOf(own.Outlooks)); err != nil {
			return nil, err
		}
		for _, one := range own.Outlooks {
			if all.All = append(all.All, one); one.Ahead != nil {
				one.Ahead.History = one.Past.Values
			}
		}
		all.IDColumn, all.Config, all.Provenance = own.IDColumn, own.Config, own.Provenance
	}
	return p.publish(ctx, env, all)
}
