package command

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/gpx/gpx/host/internal/cluster/shard"
	"github.com/gpx/gpx/host/internal/compare"
	"github.com/gpx/gpx/host/internal/config"
	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/store"
	"github.com/gpx/gpx/host/internal/words"
	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/host/table"
)

const unitsEntry = "units.json"

// storedUnits is what a shard measured, and how it was asked for.
type storedUnits struct {
	Compare Compare
	Common  job.Common
	Parts   []compare.Part
}

// Divide implements job.Divisible.
func (c *Compare) Divide(ctx context.Context, env job.Env) (shard.Job, int, error) {
	if c.comparesSeries() {
		return shard.NewJob("compare"), 0, nil
	}
	if err := c.open(ctx, env); err != nil {
		return shard.Job{}, 0, err
	}
	engine, err := env.Engine(ctx)
	if err != nil {
		return shard.Job{}, 0, err
	}
	settings := *c // without the files, which count by their contents
	settings.Data, settings.Model, settings.Options = nil, "", table.Options{}
	settings.Sharding, settings.Tabling = job.Sharding{}, Tabling{}
	text := job.Common{Set: env.Set, Memory: env.Memory}.Section("compare", &settings)
	defaults := config.Format(config.Fields(&engine.Defaults), "")

	data, err := dataFact("data", c.data)
	id := shard.NewJob("compare", data,
		shard.Fact{Name: "settings", Value: text},
		shard.Fact{Name: "defaults", Value: defaults},
		shard.Fact{Name: "seed", Value: strconv.FormatUint(env.Seed, 10)},
		shard.Fact{Name: "plugin versions", Value: versionsIn(engine.Plugins, text+defaults)},
	)
	if c.model != nil && err == nil {
		var m shard.Fact
		m, err = modelFact(c.model)
		id.Facts = append(id.Facts, m)
	}
	return id, len(c.units()), err
}

// versionsIn lists those of the components that a text mentions.
func versionsIn(session *plugins.Session, text string) string {
	var found []string
	for _, kind := range job.Kinds {
		for _, info := range session.Components(kind) {
			if strings.Contains(strings.ToLower(text), strings.ToLower(info.Name)) {
				found = append(found, info.Name+" "+info.Version)
			}
		}
	}
	slices.Sort(found)
	return strings.Join(found, ", ")
}

// writePart does the shard's units, and stores what they measured.
func (c *Compare) writePart(ctx context.Context, env job.Env) (job.Result, error) {
	share, err := shard.Parse(c.Shard)
	if err != nil {
		return nil, err
	}
	units := c.units()
	if share.Count > len(units) {
		return nil, job.Usagef("the comparison has %s, one for each candidate and trial, which cannot fill %d shards",
			words.Count(len(units), "unit"), share.Count)
	}
	id, _, err := c.Divide(ctx, env)
	if err != nil {
		return nil, err
	}
	from, to := share.Range(len(units))
	parts, err := c.runUnits(ctx, units[from:to])
	if err != nil {
		return nil, err
	}
	result := job.PartResult{Shard: share, Units: "units", From: from + 1, To: to, Part: c.Out}
	return result, env.WritePart(c.Out, id, share, store.JSON(unitsEntry, storedUnits{*c, env.Common, parts}))
}

// mergeComparison presents the parts of a comparison as one run of it would. It needs neither data nor plugins.
func mergeComparison(env job.Env, files Tabling, set shard.Set) (job.Result, error) {
	var stored storedUnits
	var parts []compare.Part
	for _, file := range set {
		var err error
		if stored, err = store.ReadJSON[storedUnits](file.Reader, unitsEntry); err != nil {
			return nil, err
		}
		parts = append(parts, stored.Parts...)
	}
	c := stored.Compare
	c.Sharding, c.Tabling, env.Common = job.Sharding{}, files, stored.Common
	return c.merged(env, parts)
}
