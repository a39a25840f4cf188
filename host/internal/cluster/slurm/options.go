// Package slurm runs the divisible steps of a job on a Slurm cluster: the shards as one job array, and
// their merge as a job that depends on it. It speaks to the cluster through sbatch, squeue and scancel.
package slurm

import (
	"fmt"
	"regexp"
	"strconv"

	"github.com/gpx/gpx/host/internal/cluster/shard"
)

const (
	defaultShards = 8
	// headroom is what gpx and its plugins hold besides the memory that a job allows for its work.
	headroom = 256 << 20
)

// Options say what to ask of the cluster. What is left empty is the cluster's own default.
type Options struct {
	Shards    *int   `yaml:"shards" help:"on Slurm: tasks to divide each simulation or comparison into (default 8)"`
	Partition string `yaml:"partition" help:"on Slurm: the partition"`
	Time      string `yaml:"time" help:"on Slurm: each task's time limit, as minutes, H:MM:SS or D-H"`
	Mem       string `yaml:"mem" help:"on Slurm: each task's memory, such as 4G (default: 256 MiB more than --memory, if that is given)"`
}

var (
	timeForm = regexp.MustCompile(`(?i)^((\d+-)?\d+(:\d+){0,2}|infinite|unlimited)$`)
	memForm  = regexp.MustCompile(`(?i)^\d+([KMGT]B?)?$`)
)

// Validate finds a wrong setting before any step runs.
func (o Options) Validate() error {
	switch {
	case o.Shards != nil && (*o.Shards < 1 || *o.Shards > shard.MaxCount):
		return fmt.Errorf("shards must be between 1 and %d, not %d", shard.MaxCount, *o.Shards)
	case o.Time != "" && !timeForm.MatchString(o.Time):
		return fmt.Errorf("time %q: write minutes, H:MM:SS or D-H, such as 90, 1:30:00 or 2-0", o.Time)
	case o.Mem != "" && !memForm.MatchString(o.Mem):
		return fmt.Errorf("mem %q: write a whole number with K, M, G or T, such as 4G", o.Mem)
	}
	return nil
}

// resources returns sbatch's flags for a task with this many workers and bytes for its work, or 0.
func (o Options) resources(workers int, memory int64) []string {
	flags := []string{"--nodes=1", "--ntasks=1", "--cpus-per-task=" + strconv.Itoa(workers)}
	if o.Mem == "" && memory > 0 {
		o.Mem = fmt.Sprintf("%dM", (memory+headroom)>>20)
	}
	for _, flag := range [][2]string{{"--partition=", o.Partition}, {"--time=", o.Time}, {"--mem=", o.Mem}} {
		if flag[1] != "" {
			flags = append(flags, flag[0]+flag[1])
		}
	}
	return flags
}
