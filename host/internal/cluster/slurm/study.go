package slurm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gpx/gpx/host/internal/cluster/shard"
	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/store/atomicfile"
	"github.com/gpx/gpx/host/internal/words"
)

// Files in a study's folder.
const (
	partPrefix, partSuffix = "shard-", ".part"
	mergeLog               = "merge.log"
	summaryName            = "summary"
	clusterName            = "cluster"
)

// study is one step on the cluster. Its state is its folder and its jobs in the queue, and so
// outlives this process.
type study struct {
	id        shard.Job
	count     int
	folder    string
	queue     queue
	resources []string
	log       io.Writer
	shown     string // the latest line of progress

	shardScript, mergeScript string
}

func (s *study) path(name string) string { return filepath.Join(s.folder, name) }

func (s *study) part(index int) string { return s.path(partPrefix + strconv.Itoa(index) + partSuffix) }

func (s *study) say(format string, args ...any) {
	fmt.Fprintln(s.log, words.Printable(s.id.Command+": "+fmt.Sprintf(format, args...)))
}

// show prints a line of progress, unless it is the last one over again.
func (s *study) show(line string) {
	if line != s.shown {
		s.shown = line
		s.say("%s", line)
	}
}

func (s *study) run(ctx context.Context) (job.Result, error) {
	if err := s.awaitEarlier(ctx); err != nil {
		return nil, err
	}
	var missing []int
	for i := 1; i <= s.count; i++ {
		if s.check(ctx, i) != nil {
			missing = append(missing, i)
		}
	}
	array, merge, err := s.submit(ctx, missing)
	if err != nil {
		if array != "" {
			err = errors.Join(err, s.queue.cancel(ctx))
		}
		return nil, err
	}
	if len(missing) > 0 {
		if err := s.awaitShards(ctx, array, missing); err != nil {
			return nil, err
		}
	}
	return s.awaitMerge(ctx, merge)
}

func (s *study) check(ctx context.Context, index int) error {
	return shard.Check(ctx, s.part(index), s.id, shard.Shard{Index: index, Count: s.count})
}

// awaitEarlier lets the jobs of a run that lost its terminal finish, rather than doing them twice.
func (s *study) awaitEarlier(ctx context.Context) error {
	cluster, _ := os.ReadFile(s.path(clusterName)) // It is absent unless sbatch named one.
	s.queue.cluster = string(cluster)
	tasks, err := s.queue.list(ctx)
	if err == nil && len(tasks) > 0 {
		s.say("waiting for Slurm job %s, which an earlier run submitted", tasks[0].job)
		err = s.awaitAll(ctx, "the earlier job")
	}
	if err == nil {
		s.queue.cluster = "" // sbatch may choose afresh.
	}
	return err
}

// awaitAll returns once the queue is empty, and says why its jobs wait, if they do.
func (s *study) awaitAll(ctx context.Context, what string) error {
	return s.queue.wait(ctx, func(tasks []task) bool {
		if why := reasons(tasks); why != "" {
			s.show(what + " is waiting" + why)
		}
		return len(tasks) == 0
	})
}

// submit queues the missing shards, if any, and the merge.
func (s *study) submit(ctx context.Context, missing []int) (array, merge string, err error) {
	if err := ctx.Err(); err != nil { // An interrupted check finds every part missing.
		return "", "", err
	}
	stale := []string{s.path(summaryName), s.path(mergeLog), s.path(clusterName)}
	for _, i := range missing {
		stale = append(stale, s.part(i), s.logOf(i))
	}
	for _, path := range stale {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", "", err
		}
	}
	var after []string
	if len(missing) > 0 {
		indices := "--array=" + shard.Ranges(missing)
		array, err = s.submitScript(ctx, "shard.sh", s.shardScript, indices, s.logFlag(s.shardLog("%a")))
		if err != nil {
			return array, "", err
		}
		s.say("submitted %s of %d as Slurm job %s, with parts and logs in %s",
			shards(missing), s.count, s.named(array), s.folder)
		// After a hangup the array goes on, and so needs its merge.
		if cause := context.Cause(ctx); cause != nil && !errors.Is(cause, job.ErrHangup) {
			return "", "", ctx.Err()
		}
		after = []string{"--dependency=afterok:" + array, "--kill-on-invalid-dep=yes"}
	} else {
		s.say("every shard is already in %s", s.folder)
	}
	if merge, err = s.submitScript(ctx, "merge.sh", s.mergeScript, append(after, s.logFlag(mergeLog))...); err == nil {
		s.say("submitted the merge as Slurm job %s", s.named(merge))
	}
	return array, merge, err
}

func (s *study) submitScript(ctx context.Context, name, text string, flags ...string) (string, error) {
	if err := s.write(name, text); err != nil {
		return "", err
	}
	id, err := s.queue.submit(ctx, s.path(name), slices.Concat(s.resources, flags, []string{"--open-mode=append"})...)
	if err == nil && s.queue.cluster != "" {
		err = s.write(clusterName, s.queue.cluster)
	}
	return id, err
}

func (s *study) write(name, text string) error {
	return atomicfile.Write(s.path(name), func(w io.Writer) error { _, err := io.WriteString(w, text); return err })
}

// named returns a job's id with its cluster, if sbatch named one.
func (s *study) named(id string) string {
	if s.queue.cluster == "" {
		return id
	}
	return id + " on " + s.queue.cluster
}

// logFlag sends a job's output to a file in the folder, whose own name stays text. Slurm expands % in
// a path unless the path has a backslash, and then it drops each single backslash instead.
func (s *study) logFlag(name string) string {
	special := "%"
	if strings.Contains(s.folder, `\`) {
		special = `\`
	}
	return "--output=" + filepath.Join(strings.ReplaceAll(s.folder, special, special+special), name)
}

// shardLog names a task's log. Where Slurm would not put the index in, the tasks share one.
func (s *study) shardLog(index string) string {
	if strings.Contains(s.folder, `\`) {
		return "shards.log"
	}
	return partPrefix + index + ".log"
}

func (s *study) logOf(index int) string { return s.path(s.shardLog(strconv.Itoa(index))) }

// awaitShards shows the array's progress, and names the tasks that left no good part.
func (s *study) awaitShards(ctx context.Context, array string, submitted []int) error {
	err := s.queue.wait(ctx, func(tasks []task) bool {
		tasks = slices.DeleteFunc(tasks, func(t task) bool { return t.job != array })
		waiting := 0
		for _, t := range tasks {
			if t.state == "PENDING" {
				waiting++
			}
		}
		running, ended := len(tasks)-waiting, s.count-len(tasks)
		s.show(fmt.Sprintf("%d waiting%s, %d running, %d of %d ended",
			waiting, reasons(tasks), running, ended, s.count))
		return len(tasks) == 0
	})
	if err != nil {
		return err
	}
	deadline := time.Now().Add(cacheDelay)
	var failed []int
	var first error
	for _, i := range submitted {
		var cause error
		if end := (ending{s.queue.endings[taskID{array, i}], s.logOf(i)}); !end.left(ctx, s.part(i), deadline) {
			cause = fmt.Errorf("shard %d/%d (Slurm task %s) %s", i, s.count, s.named(fmt.Sprint(array, "_", i)), end)
		} else if err := s.check(ctx, i); err != nil {
			cause = fmt.Errorf("%w; did a file change while the task waited?", err)
		}
		if cause != nil {
			failed, first = append(failed, i), cmp.Or(first, cause)
		}
	}
	if len(failed) == 0 || ctx.Err() != nil { // An interrupted check finds fault with every part.
		return ctx.Err()
	}
	return errors.Join(fmt.Errorf("%w; run this again to do only %s", first, shards(failed)), s.queue.cancel(ctx))
}

func (s *study) awaitMerge(ctx context.Context, merge string) (job.Result, error) {
	if err := s.awaitAll(ctx, "the merge"); err != nil {
		return nil, err
	}
	end := ending{s.queue.endings[taskID{job: merge}], s.path(mergeLog)}
	if !end.left(ctx, s.path(summaryName), time.Now().Add(cacheDelay)) {
		return nil, fmt.Errorf("the merge (Slurm job %s) %s; the shards are kept, so running this again only merges",
			s.named(merge), end)
	}
	text, err := os.ReadFile(s.path(summaryName))
	return summary(text), err
}

func shards(indices []int) string {
	if len(indices) == 1 {
		return "shard " + shard.Ranges(indices)
	}
	return "shards " + shard.Ranges(indices)
}

// summary is what the merge printed, which was asked for in the form that this run prints: words or JSON.
type summary []byte

func (s summary) Print(w io.Writer) { _, _ = w.Write(s) }

func (s summary) MarshalJSON() ([]byte, error) { return s, nil }
