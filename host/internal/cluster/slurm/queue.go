package slurm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	// Polls start quick, for short jobs, and slow down, for the sake of a shared controller.
	firstPoll, slowestPoll = 200 * time.Millisecond, 30 * time.Second
	// patience is how long a controller that has answered before may fail to.
	patience = 10 * time.Minute
)

// queue is this user's jobs of one name.
type queue struct{ name string }

// task is a line of squeue.
type task struct {
	job   string // the array's or the job's id
	index int    // in the array, or 0
	state string
}

// call runs one of Slurm's programs, and returns its standard output.
func call(ctx context.Context, program string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, program, args...)
	// The user's own filters would hide jobs, or make scancel ask questions.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "SQUEUE_") || strings.HasPrefix(v, "SCANCEL_") })
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // out of the reach of Ctrl-C
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", fmt.Errorf("%s failed (%w): %s", program, err, strings.ReplaceAll(strings.TrimSpace(string(exit.Stderr)), "\n", "; "))
	}
	return string(out), err
}

func (q queue) selectors() []string {
	return []string{"--name=" + q.name, "--user=" + strconv.Itoa(os.Getuid())}
}

// submit queues a script and returns its job's id. It is not interrupted, so that cancel finds the job.
func (q queue) submit(ctx context.Context, script string, flags ...string) (string, error) {
	if err := ctx.Err(); err != nil {
		return "", err
	}
	out, err := call(context.WithoutCancel(ctx), "sbatch",
		slices.Concat([]string{"--parsable", "--job-name=" + q.name, "--export=ALL", "--ignore-pbs"}, flags, []string{script})...)
	id, _, _ := strings.Cut(strings.TrimSpace(out), ";") // A cluster's name may follow.
	return id, err
}

func (q queue) cancel(ctx context.Context) error {
	_, err := call(context.WithoutCancel(ctx), "scancel", q.selectors()...)
	return err
}

// list returns the tasks that have not ended, unless flags select others.
func (q queue) list(ctx context.Context, flags ...string) ([]task, error) {
	out, err := call(ctx, "squeue", slices.Concat([]string{"--all", "--array", "--noheader", "--format=%F %K %T"}, q.selectors(), flags)...)
	var tasks []task
	for line := range strings.Lines(out) {
		if words := strings.Fields(line); len(words) == 3 {
			index, _ := strconv.Atoi(words[1]) // It is N/A outside an array.
			tasks = append(tasks, task{words[0], index, words[2]})
		}
	}
	return tasks, err
}

// wait polls until done is content with the tasks that have not ended.
func (q queue) wait(ctx context.Context, done func([]task) bool) error {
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

// endings returns the last state of a job's tasks by index, for the few minutes that Slurm remembers them.
func (q queue) endings(ctx context.Context, job string) map[int]string {
	tasks, _ := q.list(ctx, "--states=all") // The files say what is done; a state only explains.
	states := map[int]string{}
	for _, t := range tasks {
		if t.job == job {
			states[t.index] = t.state
		}
	}
	return states
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
