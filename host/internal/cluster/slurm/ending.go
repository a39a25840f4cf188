package slurm

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"
)

// cacheDelay is how long a network file system may hide a file that another machine wrote.
const cacheDelay = time.Minute

// ending is what is known of a task that has left the queue.
type ending struct {
	state string // "" if Slurm had forgotten the task by the next poll
	log   string // the path
}

// left reports whether the task left a file. It waits for that of one that succeeded, or that ran and
// may have.
func (e ending) left(ctx context.Context, path string, deadline time.Time) bool {
	_, noLog := os.Stat(e.log)
	expected := e.state == "COMPLETED" || e.state == "" && noLog == nil
	for {
		if _, err := os.Stat(path); err == nil {
			return true
		}
		if !expected || time.Now().After(deadline) || sleep(ctx, time.Second) != nil {
			return false
		}
	}
}

// String words how a task without a result ended.
func (e ending) String() string {
	how := "ended as " + e.state
	switch e.state {
	case "CANCELLED":
		how = "was cancelled"
	case "TIMEOUT":
		how = "reached its time limit (raise --time or --shards)"
	case "OUT_OF_MEMORY":
		how = "ran out of memory (raise --mem)"
	case "FAILED":
		how = "failed"
	case "NODE_FAIL":
		how = "was lost with its node"
	case "COMPLETED":
		how = "completed, but its result is not here (does its node share this folder?)"
	case "":
		how = "left no result, and Slurm no longer lists it " +
			"(it forgets a job after MinJobAge; sacct may know how it ended)"
	}
	text, err := os.ReadFile(e.log)
	if err != nil {
		return how + ", and has no log at " + e.log + ": it never started, or its node cannot write there"
	}
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	return fmt.Sprintf("%s; its log %s ends with %.300q", how, e.log, lines[len(lines)-1])
}
