package wire

import "context"

// Progress says how far a stage of a long call has come.
type Progress struct {
	Stage       string
	Done, Total int64
}

type reporterKey struct{}

// WithReporter returns a context whose progress goes to report, which may be called concurrently.
func WithReporter(ctx context.Context, report func(Progress)) context.Context {
	return context.WithValue(ctx, reporterKey{}, report)
}

// Report passes progress to the context's reporter, if it has one.
func Report(ctx context.Context, p Progress) {
	if report, ok := ctx.Value(reporterKey{}).(func(Progress)); ok {
		report(p)
	}
}
