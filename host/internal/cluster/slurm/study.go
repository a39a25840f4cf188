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
)

// Files in a study's folder.
const (
	partPrefix, partSuffix = "shard-", ".part"
	mergeLog               = "merge.log"
	summaryName            = "summary"
)

// cacheDelay is how long a network file system may hide a file that another machine wrote.
const cacheDelay = time.Minute

// study is one step on the cluster. Its state is its folder and its jobs in the queue, and so
// outlives this process.
type study struct {
	id        shard.Job
	count     int
	folder    string
	queue     queue
	resources []string
	log       io.Writer

	shardScript, mergeScript string
}

func (s *study) path(name string) string { return filepath.Join(s.folder, name) }

func (s *study) part(index int) string { return s.path(partPrefix + strconv.Itoa(index) + partSuffix) }

func (s *study) say(format string, args ...any) {
	fmt.Fprintln(s.log, job.Printable(s.id.Command+": "+fmt.Sprintf(format, args...)))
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
	tasks, err := s.queue.list(ctx)
	if err != nil || len(tasks) == 0 {
		return err
	}
	s.say("waiting for Slurm job %s, which an earlier run submitted", tasks[0].job)
	return s.queue.wait(ctx, func(tasks []task) bool { return len(tasks) == 0 })
}

// submit queues the missing shards, if any, and the merge.
func (s *study) submit(ctx context.Context, missing []int) (array, merge string, err error) {
	if err := ctx.Err(); err != nil { // An interrupted check finds every part missing.
		return "", "", err
	}
	stale := []string{s.path(summaryName), s.path(mergeLog)}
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
		if array, err = s.submitScript(ctx, "shard.sh", s.shardScript, "--array="+shard.Ranges(missing), s.logFlag(s.shardLog("%a"))); err != nil {
			return "", "", err
		}
		s.say("submitted %s of %d as Slurm job %s, with parts and logs in %s", shards(missing), s.count, array, s.folder)
		after = []string{"--dependency=afterok:" + array, "--kill-on-invalid-dep=yes"}
	} else {
		s.say("every shard is already in %s", s.folder)
	}
	if merge, err = s.submitScript(ctx, "merge.sh", s.mergeScript, append(after, s.logFlag(mergeLog))...); err == nil {
		s.say("submitted the merge as Slurm job %s", merge)
	}
	return array, merge, err
}

func (s *study) submitScript(ctx context.Context, name, text string, flags ...string) (string, error) {
	if err := atomicfile.Write(s.path(name), func(w io.Writer) error { _, err := io.WriteString(w, text); return err }); err != nil {
		return "", err
	}
	return s.queue.submit(ctx, s.path(name), slices.Concat(s.resources, flags, []string{"--open-mode=append"})...)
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
	shown := ""
	err := s.queue.wait(ctx, func(tasks []task) bool {
		waiting, running := 0, 0
		for _, t := range tasks {
			if t.job == array && t.state == "PENDING" {
				waiting++
			} else if t.job == array {
				running++
			}
		}
		if line := fmt.Sprintf("%d waiting, %d running, %d of %d ended", waiting, running, s.count-waiting-running, s.count); line != shown {
			shown = line
			s.say("%s", line)
		}
		return waiting+running == 0
	})
	if err != nil {
		return err
	}
	states, deadline := s.queue.endings(ctx, array), time.Now().Add(cacheDelay)
	var failed []int
	var first error
	for _, i := range submitted {
		var cause error
		if !appears(ctx, s.part(i), states[i], deadline) {
			cause = fmt.Errorf("shard %d/%d (Slurm task %s_%[1]d) %[4]s", i, s.count, array, ending(states[i], s.logOf(i)))
		} else if err := s.check(ctx, i); err != nil {
			cause = fmt.Errorf("%w; did a file change while the task waited?", err)
		}
		if cause != nil {
			failed, first = append(failed, i), cmp.Or(first, cause)
		}
	}
	if len(failed) == 0 {
		return nil
	}
	return errors.Join(fmt.Errorf("%w; run this again to do only %s", first, shards(failed)), s.queue.cancel(ctx))
}

func (s *study) awaitMerge(ctx context.Context, merge string) (job.Result, error) {
	if err := s.queue.wait(ctx, func(tasks []task) bool { return len(tasks) == 0 }); err != nil {
		return nil, err
	}
	state := s.queue.endings(ctx, merge)[0]
	if !appears(ctx, s.path(summaryName), state, time.Now().Add(cacheDelay)) {
		return nil, fmt.Errorf("the merge (Slurm job %s) %s; the shards are kept, so running this again only merges", merge, ending(state, s.path(mergeLog)))
	}
	text, err := os.ReadFile(s.path(summaryName))
	return summary(text), err
}

// appears reports whether a task that has ended left a file. It waits for that of one that succeeded.
func appears(ctx context.Context, path, state string, deadline time.Time) bool {
	for {
		if _, err := os.Stat(path); err == nil {
			return true
		}
		if state != "COMPLETED" || time.Now().After(deadline) || sleep(ctx, time.Second) != nil {
			return false
		}
	}
}

// ending words how a task without a result ended.
func ending(state, log string) string {
	how := "ended as " + state
	switch state {
	case "CANCELLED":
		how = "was cancelled"
	case "TIMEOUT":
		how = "reached its time limit (raise --time or --shards)"
	case "OUT_OF_MEMORY":
		how = "ran out of memory (raise --mem)"
	case "FAILED":
		how = "failed"
	case "", "COMPLETED":
		how = "left no result"
	}
	text, err := os.ReadFile(log)
	if err != nil {
		return how + ", and has no log at " + log + ": it never started, or its node cannot write there"
	}
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	return fmt.Sprintf("%s; its log %s ends with %.300q", how, log, lines[len(lines)-1])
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
