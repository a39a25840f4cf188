package comparejob

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/gpx/gpx/host/internal/cluster/shard"
	"github.com/gpx/gpx/host/internal/compare"
	"github.com/gpx/gpx/host/internal/config"
	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/job/narxjob"
	"github.com/gpx/gpx/host/narx"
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
		return shard.Job{}, 0, nil
	}
	if err := c.open(ctx, env); err != nil {
		return shard.Job{}, 0, err
	}
	engine, err := env.Engine(ctx)
	if err != nil {
		return shard.Job{}, 0, err
	}
	settings := *c // without the files, which count by their contents
	settings.Data, settings.Model, settings.Options, settings.Sharding = nil, "", table.Options{}, job.Sharding{}
	settings.Results = Results{}
	text := job.Common{Set: env.Set, Memory: env.Memory}.Section(Command.Name, &settings)
	defaults := config.Format(config.Fields(&engine.Defaults), "")

	var errModel error
	data, errData := c.data.Fact()
	id := shard.NewJob(Command.Name, data,
		shard.Fact{Name: "settings", Value: text},
		shard.Fact{Name: "defaults", Value: defaults},
		shard.Fact{Name: "seed", Value: strconv.FormatUint(env.Seed, 10)},
		shard.Fact{Name: "plugin versions", Value: versions(engine, text+defaults)},
	)
	if simulators, ok := c.study.(*compare.Simulators); ok {
		var model shard.Fact
		model, errModel = narxjob.ModelFact(simulators.Runner.Model)
		id.Facts = append(id.Facts, model)
	}
	return id, len(c.units()), errors.Join(errData, errModel)
}

// versions lists those of the components that a text mentions.
func versions(engine narx.Engine, text string) string {
	var found []string
	for _, kind := range job.Kinds {
		for _, info := range engine.Plugins.Components(kind) {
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
		return nil, job.Usagef("the comparison has %s, one for each candidate and trial, which cannot fill %d shards", job.Count(len(units), "unit"), share.Count)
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
	return result, shard.Write(c.Out, id, share, shard.JSON(unitsEntry, storedUnits{*c, env.Common, parts}))
}

// Merge presents the parts of a comparison as one run of it would. It needs neither data nor plugins.
func (r Results) Merge(env job.Env, set shard.Set) (job.Result, error) {
	var stored storedUnits
	var parts []compare.Part
	for _, file := range set {
		var err error
		if stored, err = shard.Decode[storedUnits](file, unitsEntry); err != nil {
			return nil, err
		}
		parts = append(parts, stored.Parts...)
	}
	c := stored.Compare
	c.Sharding, c.Results, env.Common = job.Sharding{}, r, stored.Common
	return c.present(env, parts)
}
