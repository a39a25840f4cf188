package shard

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gpx/gpx/sdk"
)

// Set is all the parts of one job, in order. It must be closed.
type Set []*Part

// OpenSet opens one or more parts, in any order. It refuses, by name, one that is truncated, damaged,
// repeated, missing, or of another job.
func OpenSet(ctx context.Context, paths []string) (Set, error) {
	var set Set
	for _, path := range paths {
		p, err := open(ctx, path)
		if err != nil {
			set.Close()
			return nil, err
		}
		set = append(set, p)
	}
	slices.SortStableFunc(set, func(a, b *Part) int { return a.Shard.Index - b.Shard.Index })
	for _, check := range []func() error{set.checkJob, set.checkShards} {
		if err := check(); err != nil {
			set.Close()
			return nil, err
		}
	}
	return set, nil
}

// Close closes the files.
func (s Set) Close() {
	for _, p := range s {
		p.Close()
	}
}

// checkJob takes the job that most parts belong to as the one meant.
func (s Set) checkJob() error {
	votes := map[string]int{}
	key := func(p *Part) string { return fmt.Sprintf("%q %d", p.Job, p.Shard.Count) }
	for _, p := range s {
		votes[key(p)]++
	}
	meant := slices.MaxFunc(s, func(a, b *Part) int { return votes[key(a)] - votes[key(b)] })
	for _, p := range s {
		if names := p.differences(meant.Identity); len(names) > 0 {
			return fmt.Errorf(
				"%s belongs to another job than %s: it differs in %s; leave it out, or run its shard again",
				p.Path, meant.Path, strings.Join(names, ", "),
			)
		}
	}
	if meant.Job.Version != sdk.Version {
		return fmt.Errorf("%s was written by gpx %s; merge it with that release, not with %s",
			meant.Path, meant.Job.Version, sdk.Version)
	}
	return nil
}

func (s Set) checkShards() error {
	count := s[0].Shard.Count
	holders := make([]*Part, count+1)
	for _, p := range s {
		if earlier := holders[p.Shard.Index]; earlier != nil {
			return fmt.Errorf("shard %s is repeated: %s and %s both hold it; give it once",
				p.Shard, earlier.Path, p.Path)
		}
		holders[p.Shard.Index] = p
	}
	var missing []int
	for i := 1; i <= count; i++ {
		if holders[i] == nil {
			missing = append(missing, i)
		}
	}
	switch len(missing) {
	case 0:
		return nil
	case 1:
		return fmt.Errorf("shard %[1]s is missing; name its part too, or make it with --shard %[1]s",
			Shard{missing[0], count})
	}
	return fmt.Errorf("shards %s of %d are missing; name their parts too, or make them with --shard I/%[2]d",
		Ranges(missing), count)
}
