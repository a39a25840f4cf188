package cli

import (
	"context"
	"os"
	"sync"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"

	"github.com/gpx/gpx/host/internal/words"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/wire"
)

// showProgress tells the supervisor of the current stage or, if standard error is a terminal, draws a
// bar for it. finish removes that.
func (a *app) showProgress(ctx context.Context) (_ context.Context, finish func()) {
	if a.supervisor != nil {
		return wire.WithReporter(ctx, a.supervisor.report), func() {}
	}
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return ctx, func() {}
	}
	b := &bars{}
	return wire.WithReporter(ctx, b.report), b.finish
}

type bars struct {
	mu      sync.Mutex
	display *mpb.Progress // nil while no bar shows
	bar     *mpb.Bar
	last    sdk.Progress
}

func (b *bars) report(p sdk.Progress) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if p.Done >= p.Total { // Data that goes to the terminal next must not mix with a bar.
		b.clear()
		return
	}
	if b.display == nil {
		b.display = mpb.New(mpb.WithOutput(os.Stderr), mpb.WithWidth(40))
	}
	if b.bar == nil || p.Stage != b.last.Stage || p.Total != b.last.Total {
		if b.bar != nil {
			b.bar.Abort(true)
		}
		stage := decor.Name(words.Printable(p.Stage) + " ")
		share := decor.Percentage(decor.WCSyncSpace)
		elapsed := decor.Elapsed(decor.ET_STYLE_GO, decor.WCSyncSpace)
		b.bar = b.display.AddBar(p.Total, mpb.PrependDecorators(stage), mpb.AppendDecorators(share, elapsed))
	}
	b.bar.SetCurrent(p.Done)
	b.last = p
}

func (b *bars) finish() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.clear()
}

func (b *bars) clear() {
	if b.display != nil {
		b.bar.Abort(true)
		b.display.Wait()
		b.display, b.bar = nil, nil
	}
}
