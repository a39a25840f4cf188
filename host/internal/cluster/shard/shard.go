// Package shard stores the partial results of a job that is divided among machines, and checks that
// a set of them is whole.
//
// A part has the container of a model file (see package store). Its manifest says which shard of which
// job it holds; the command that wrote the part knows the other entries.
package shard

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gpx/gpx/host/internal/store"
	"github.com/gpx/gpx/sdk"
)

// MaxCount is the most shards in a job. It is the largest array that Slurm takes by default.
const MaxCount = 1000

// Shard is one of Count shares of a job. Index counts from 1.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

// Parse reads I/N.
func Parse(text string) (Shard, error) {
	first, second, _ := strings.Cut(text, "/")
	index, errIndex := strconv.Atoi(strings.TrimSpace(first))
	count, errCount := strconv.Atoi(strings.TrimSpace(second))
	if s := (Shard{index, count}); errIndex == nil && errCount == nil && s.valid() {
		return s, nil
	}
	return Shard{}, fmt.Errorf("shard %q: write I/N, such as 2/4, with I from 1 to N and N at most %d", text, MaxCount)
}

func (s Shard) valid() bool { return 1 <= s.Index && s.Index <= s.Count && s.Count <= MaxCount }

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

// Range returns the shard's share of n units of work, end excluded.
func (s Shard) Range(n int) (from, to int) { return n * (s.Index - 1) / s.Count, n * s.Index / s.Count }

// Ranges words rising numbers as both people and Slurm read them: 1-3,7.
func Ranges(indices []int) string {
	var ranges []string
	for i := 0; i < len(indices); i++ {
		text := strconv.Itoa(indices[i])
		first := i
		for i+1 < len(indices) && indices[i+1] == indices[i]+1 {
			i++
		}
		if i > first {
			text += "-" + strconv.Itoa(indices[i])
		}
		ranges = append(ranges, text)
	}
	return strings.Join(ranges, ",")
}

// Job identifies the work that a part belongs to, by all that its result depends on.
type Job struct {
	Command string `json:"command"`
	Version string `json:"gpx"`
	Facts   []Fact `json:"facts"`
}

// Fact is one thing that a result depends on.
type Fact struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// NewJob returns the identity of a command's work under this release.
func NewJob(command string, facts ...Fact) Job { return Job{command, sdk.Version, facts} }

// Digest returns a fact that stands for what the entries hold.
func Digest(name string, entries ...store.Entry) (Fact, error) {
	sum := sha256.New()
	for _, e := range entries {
		if err := e.Write(sum); err != nil {
			return Fact{}, err
		}
	}
	return Fact{name, fmt.Sprintf("%x", sum.Sum(nil))}, nil
}

// Identity says which shard of which job a part holds.
type Identity struct {
	Job   Job   `json:"job"`
	Shard Shard `json:"shard"`
}

// differences names what sets two parts' jobs apart. It is empty if they are the same.
func (h Identity) differences(other Identity) []string {
	if h.Job.Command != other.Job.Command {
		return []string{"command"}
	}
	var names []string
	if h.Job.Version != other.Job.Version {
		names = append(names, "version of gpx")
	}
	for _, f := range slices.Concat(h.Job.Facts, other.Job.Facts) {
		shared := slices.Contains(h.Job.Facts, f) && slices.Contains(other.Job.Facts, f)
		if !shared && !slices.Contains(names, f.Name) {
			names = append(names, f.Name)
		}
	}
	if h.Shard.Count != other.Shard.Count {
		names = append(names, "number of shards")
	}
	return names
}
