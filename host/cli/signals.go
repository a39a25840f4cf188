package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/gpx/gpx/host/internal/job"
)

// untilSignal returns a context that Ctrl-C, SIGTERM or the loss of the terminal cancels. After stop, they
// end the process again.
func untilSignal() (ctx context.Context, stop func()) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // Listening would undo nohup.
		signal.Notify(signals, syscall.SIGHUP)
	}
	ctx, cancel := context.WithCancelCause(context.Background())
	go func() {
		select {
		case got := <-signals:
			if got == syscall.SIGHUP {
				cancel(job.ErrHangup)
			}
			cancel(nil)
		case <-ctx.Done():
		}
	}()
	return ctx, func() {
		signal.Stop(signals)
		cancel(nil)
	}
}
