package job

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/gpx/gpx/host/internal/cluster/shard"
	"github.com/gpx/gpx/host/internal/config"
	"github.com/gpx/gpx/host/internal/present"
	"github.com/gpx/gpx/host/internal/resultfile"
	"github.com/gpx/gpx/host/internal/store"
)

// Divisible is a task whose work can be shared among machines. It embeds [Sharding].
type Divisible interface {
	Task
	// Divide checks the work without doing it, and returns the identity that its parts will have and
	// the most shards that it can fill. That is 0 for work that cannot be shared after all.
	Divide(ctx context.Context, env Env) (id shard.Job, units int, err error)
}

// Merging is a divisible task whose shards need some of the settings that gpx merge takes.
type Merging interface {
	// Merged lists the settings that are for the merge alone.
	Merged() []config.Field
}

// Sharding is the setting with which a task does one share of its work.
type Sharding struct {
	Shard string `yaml:"shard" help:"do only share I of N, such as 2/4, and write it to --out as a part for gpx merge"`
}

// CheckShard finds a wrong call of a shard. merged are the settings that gpx merge takes, --out among them.
func (s Sharding) CheckShard(out string, merged []config.Field) error {
	if s.Shard == "" {
		return nil
	}
	if _, err := shard.Parse(s.Shard); err != nil {
		return err
	}
	if out == "" || out == "-" {
		return errors.New("a shard needs a file for its part; name one with -o")
	}
	if resultfile.NamesTable(out) {
		return fmt.Errorf("%s would be a shard's part under the name of a table; end the name in .part", out)
	}
	if i := slices.IndexFunc(merged, func(f config.Field) bool { return f.IsSet() && f.Name != "out" }); i >= 0 {
		return fmt.Errorf("%s needs all the shards; give it to gpx merge instead", Spelling(merged[i]))
	}
	return nil
}

const settingsEntry = "settings.json"

// partSettings is what a shard was given with --set, and which components read theirs.
type partSettings struct {
	Set     []string
	Readers Readers
}

// WritePart stores the result of a shard that has done its work.
func (e Env) WritePart(path string, id shard.Job, share shard.Shard, entries ...store.Entry) error {
	settings := store.JSON(settingsEntry, partSettings{e.Set, e.Readers()})
	return shard.Write(path, id, share, append(entries, settings)...)
}

// NotePart counts the readers of a part's shard as this run's own, and returns what that was given with --set.
func (h *Host) NotePart(part *store.Reader) ([]string, error) {
	settings, err := store.ReadJSON[partSettings](part, settingsEntry)
	h.NoteReaders(settings.Readers)
	return settings.Set, err
}

// PartResult is the summary of a shard.
type PartResult struct {
	Shard shard.Shard `json:"shard"`
	Units string      `json:"units"` // what From and To count
	From  int         `json:"from"`  // from 1
	To    int         `json:"to"`    // included
	Part  string      `json:"part"`
}

// Print implements [Result].
func (r PartResult) Print(w io.Writer) {
	fmt.Fprintf(w, "Shard %s: %s %d to %d\n", r.Shard, r.Units, r.From, r.To)
	present.Written{r.Part}.Print(w)
}
