package slurm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// Polls start quick, for short jobs, and slow down, for the sake of a shared controller.
	firstPoll, slowestPoll = 200 * time.Millisecond, 30 * time.Second
	// patience is how long a controller that has answered before may fail to.
	patience = 10 * time.Minute
)

// queue is this user's jobs of one name.
type queue struct {
	name    string
	cluster string // where sbatch sent them, if it named one

	// endings holds how each task ended. Slurm forgets that after MinJobAge, five minutes by default, when
	// other tasks may have hours to go.
	endings map[taskID]string
}

type taskID struct {
	job   string // the array's or the job's id
	index int    // in the array, or 0
}

// task is a line of squeue.
type task struct {
	taskID
	state, reason string
}

// finalStates are those of squeue(1) in which a job has ended.
var finalStates = []string{
	"BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED",
	"NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "REVOKED", "TIMEOUT",
}

// call runs one of Slurm's programs, and returns its standard output.
func call(ctx context.Context, program string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, program, args...)
	// The user's own filters would hide jobs, or make scancel ask questions.
	isFilter := func(v string) bool { return strings.HasPrefix(v, "SQUEUE_") || strings.HasPrefix(v, "SCANCEL_") }
	cmd.Env = slices.DeleteFunc(os.Environ(), isFilter)
	cmd.SysProcAttr = ownGroup() // out of the reach of Ctrl-C
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		complaint := strings.ReplaceAll(strings.TrimSpace(string(exit.Stderr)), "\n", "; ")
		return "", fmt.Errorf("%s failed (%w): %s", program, err, complaint)
	}
	return string(out), err
}

// where returns the flag that addresses the jobs' cluster, if one is needed.
func (q *queue) where() []string {
	if q.cluster == "" {
		return nil
	}
	return []string{"--clusters=" + q.cluster}
}

func (q *queue) selectors() []string {
	return append(q.where(), "--name="+q.name, "--user="+strconv.Itoa(os.Getuid()))
}

// submit queues a script and returns its job's id. It is not interrupted, so that cancel finds the job.
// Given several clusters, sbatch chooses one, and later jobs follow the first, on which they depend.
func (q *queue) submit(ctx context.Context, script string, flags ...string) (string, error) {
	always := []string{"--parsable", "--job-name=" + q.name, "--export=ALL", "--ignore-pbs"}
	args := slices.Concat(always, q.where(), flags, []string{script})
	out, err := call(context.WithoutCancel(ctx), "sbatch", args...)
	if err != nil {
		return "", err
	}
	id, cluster, ok := submitted(out)
	if !ok {
		return "", fmt.Errorf("sbatch printed no job id, but %.200q; if it queued a job named %s, cancel that, "+
			"and put an sbatch that keeps to --parsable on the PATH", out, q.name)
	}
	q.cluster = cmp.Or(cluster, q.cluster)
	return id, nil
}

// answers are the lines in which sbatch gives a job's id and perhaps its cluster: the one that comes if a site's
// wrapper drops --parsable, and the one that comes with it.
var answers = []*regexp.Regexp{
	regexp.MustCompile(`(?m)^Submitted batch job (\d+)(?: on cluster (\S+))?[ \r]*$`),
	regexp.MustCompile(`(?m)^ *(\d+)(?:;(\S+))?[ \r]*$`),
}

// submitted finds sbatch's answer among the banners and warnings that a site may add. Of several, it takes the last,
// since sbatch prints it after its plugins have run.
func submitted(out string) (id, cluster string, ok bool) {
	for _, answer := range answers {
		if lines := answer.FindAllStringSubmatch(out, -1); lines != nil {
			last := lines[len(lines)-1]
			return last[1], last[2], true
		}
	}
	return "", "", false
}

func (q *queue) cancel(ctx context.Context) error {
	_, err := call(context.WithoutCancel(ctx), "scancel", q.selectors()...)
	return err
}

// list returns the tasks that have not ended, and notes the endings of the others.
func (q *queue) list(ctx context.Context) ([]task, error) {
	flags := []string{"--all", "--array", "--noheader", "--states=all", "--format=%F|%K|%T|%r"}
	out, err := call(ctx, "squeue", append(flags, q.selectors()...)...)
	var tasks []task
	for line := range strings.Lines(out) {
		fields := strings.SplitN(strings.TrimSpace(line), "|", 4)
		if len(fields) < 4 { // the heading of a cluster
			continue
		}
		index, _ := strconv.Atoi(fields[1]) // It is N/A outside an array.
		if t := (task{taskID{fields[0], index}, fields[2], fields[3]}); slices.Contains(finalStates, t.state) {
			q.endings[t.taskID] = t.state
		} else {
			tasks = append(tasks, t)
		}
	}
	return tasks, err
}

// wait polls until done is content with the tasks that have not ended.
func (q *queue) wait(ctx context.Context, done func([]task) bool) error {
	answered := time.Now()
	for pause := firstPoll; ; pause = min(pause+pause/8, slowestPoll) {
		tasks, err := q.list(ctx)
		switch {
		case err == nil && done(tasks):
			return nil
		case err == nil:
			answered = time.Now()
		case time.Since(answered) > patience:
			return fmt.Errorf("%w; the jobs go on, and running this again takes them up", err)
		}
		if err := sleep(ctx, pause); err != nil {
			return err
		}
	}
}

// reasons returns Slurm's reasons why tasks wait, in brackets, or "" if it gives none.
func reasons(tasks []task) string {
	var all []string
	for _, t := range tasks {
		// A merge is meant to wait for its shards.
		if t.state == "PENDING" && !slices.Contains(all, t.reason) && t.reason != "None" && t.reason != "Dependency" {
			all = append(all, t.reason)
		}
	}
	if len(all) == 0 {
		return ""
	}
	slices.Sort(all)
	return " (" + strings.Join(all, "; ") + ")"
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
