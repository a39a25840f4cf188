// Package cli is the command line of gpx: flags, progress bars, printing and exit codes.
package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/present"
	"github.com/gpx/gpx/host/internal/words"
	"github.com/gpx/gpx/sdk"
)

// Exit codes.
const (
	exitFailed      = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// grace is how long an interrupted job may take to wind down. Plugins exit with the host either way.
const grace = 2 * time.Second

// Run does what the arguments say, on this process's standard streams, and returns the exit code.
func Run(args []string) int {
	sdk.OwnProcess()
	suspendWithPlugins()
	ctx, stop := untilSignal()
	defer stop()
	a := &app{env: job.Env{Host: &job.Host{Stdout: os.Stdout, Stderr: os.Stderr}}, tasks: map[*cobra.Command]job.Task{}}
	ctx, a.supervisor = supervised(ctx)
	root, cleanups := a.root(), &a.env.Cleanups
	root.SetArgs(args)

	done := make(chan error, 1)
	go func() {
		err := a.extend(ctx, root, args)
		if a.started = err != nil; err == nil {
			err = root.ExecuteContext(ctx)
		}
		a.env.Close()
		done <- err
	}()
	var err error
	select {
	case err = <-done:
	case <-ctx.Done():
		select {
		case err = <-done:
		case <-time.After(grace):
			stop() // A second Ctrl-C ends the wait.
			cleanups.Wait()
			err = ctx.Err()
		}
	}
	if err == nil {
		return 0
	}
	code := exitFailed
	if _, wrong := errors.AsType[job.UsageError](err); wrong || !a.started {
		code = exitUsage
	}
	if ctx.Err() != nil {
		err, code = errors.New("interrupted"), exitInterrupted
	}
	if partial, ok := errors.AsType[job.PartialError](err); ok {
		_ = a.print(present.Joined{partial.Result, failure{err.Error()}})
	} else if a.env.JSON || slices.Contains(args, "--json") { // A wrong flag stops the parsing short of it.
		_ = printJSON(os.Stdout, failure{err.Error()})
	}
	fmt.Fprintln(os.Stderr, "gpx:", words.Printable(err.Error()))
	return code
}

type failure struct {
	Error string `json:"error"`
}

// Print implements [present.Summary]. The words of a failure go to standard error.
func (failure) Print(io.Writer) {}

// print writes a summary to standard output, unless data has gone there.
func (a *app) print(result job.Result) error {
	w := a.env.Stdout
	if a.env.StdoutTaken {
		w = a.env.Stderr
	}
	if a.supervisor != nil {
		a.supervisor.send(event{Summary: inWords(result)})
	}
	if a.env.JSON {
		return printJSON(w, result)
	}
	_, err := io.WriteString(w, inWords(result))
	return err
}

func inWords(result job.Result) string {
	var text strings.Builder
	result.Print(&text)
	return words.Printable(text.String())
}

func printJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
