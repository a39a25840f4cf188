package shard

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpx/gpx/host/internal/store"
)

var study = NewJob("simulate", Fact{"seed", "1"})

func written(t *testing.T, job Job, s Shard) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "x.part")
	if err := Write(path, job, s, store.JSON("values", []int{1, 2, 3})); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestEveryCutAndEveryChangedByteIsRefusedOrHarmless(t *testing.T) {
	path := written(t, study, Shard{1, 1})
	whole, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	read := func(content []byte) (string, error) {
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		set, err := OpenSet(t.Context(), []string{path})
		if err != nil {
			return "", err
		}
		defer set.Close()
		entry, err := set[0].Section("values")
		if err != nil {
			return "", err
		}
		values, err := io.ReadAll(entry)
		return set[0].Job.Facts[0].Value + string(values), err
	}
	for i := range whole {
		_, err := read(whole[:i])
		want := path + " is not a gpx part file, or is damaged or cut short"
		if err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Fatalf("cut to %d bytes: %v", i, err)
		}
		changed := bytes.Clone(whole)
		changed[i] ^= 1
		got, err := read(changed)
		if err == nil && got != "1[1,2,3]\n" || err != nil && !strings.HasPrefix(err.Error(), path) {
			t.Fatalf("byte %d changed: got %q, %v", i, got, err)
		}
	}
}

func TestSetsAreRefusedByName(t *testing.T) {
	old := study
	old.Version = "0.0.1"
	first, fifth, aged := written(t, study, Shard{1, 7}), written(t, study, Shard{5, 7}), written(t, old, Shard{1, 1})
	recounted := written(t, study, Shard{1, 2})
	for want, paths := range map[string][]string{
		"shards 2-4,6-7 of 7 are missing":                {fifth, first},
		"shard 1/7 is repeated":                          {first, first},
		recounted + " belongs to another job":            {recounted, fifth, first},
		"it differs in version of gpx, number of shards": {first, fifth, aged},
		aged + " was written by gpx 0.0.1":               {aged},
	} {
		if _, err := OpenSet(t.Context(), paths); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestCheckWantsThisShardOfThisJob(t *testing.T) {
	path := written(t, study, Shard{2, 3})
	if err := Check(t.Context(), path, study, Shard{2, 3}); err != nil {
		t.Error(err)
	}
	other := NewJob("simulate", Fact{"seed", "2"})
	if Check(t.Context(), path, study, Shard{1, 3}) == nil || Check(t.Context(), path, other, Shard{2, 3}) == nil {
		t.Error("another shard or job passed")
	}
}
