package cli

import (
	"context"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/gpx/gpx/sdk"
)

// envSupervisor holds the descriptor of a socket to the program that started gpx. See docs/embedding.md.
const envSupervisor = "GPX_SUPERVISOR_FD"

// supervisor is a program that shows progress and the summary in its own way.
type supervisor struct{ records io.Writer }

// event has one of its members.
type event struct {
	Progress *progress `json:"progress,omitempty"`
	Summary  string    `json:"summary,omitempty"`
}

type progress struct {
	Stage string `json:"stage"`
	Done  int64  `json:"done"`
	Total int64  `json:"total"`
}

// supervised returns the supervisor, if there is one, and a context that the end of its socket cancels.
func supervised(ctx context.Context) (context.Context, *supervisor) {
	fd, err := strconv.Atoi(os.Getenv(envSupervisor))
	if err != nil {
		return ctx, nil
	}
	_ = os.Unsetenv(envSupervisor) // It is not for plugins, nor for the jobs on a cluster.
	lifeline, records := inherit(fd)
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		_, _ = io.Copy(io.Discard, lifeline)
		cancel()
	}()
	return ctx, &supervisor{records}
}

func (s *supervisor) report(p sdk.Progress) {
	s.send(event{Progress: &progress{p.Stage, p.Done, p.Total}})
}

// send writes a record of RFC 7464, in one piece. Its first byte tells it from text in the same stream.
func (s *supervisor) send(e event) {
	var record strings.Builder
	record.WriteByte('\x1e')
	_ = printJSON(&record, e)
	_, _ = io.WriteString(s.records, record.String()) // If the supervisor is gone, the job is being cancelled.
}
