package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gpx/gpx/host/internal/config"
	"github.com/gpx/gpx/host/internal/job"
)

// extend gives the command that args call, or ask about, the flags that plugins describe. That must come
// before the arguments are parsed, so the flags that say where plugins are get read once beforehand.
func (a *app) extend(ctx context.Context, root *cobra.Command, args []string) error {
	prefixes := []string{"help", cobra.ShellCompRequestCmd, cobra.ShellCompNoDescRequestCmd}
	if len(args) > 0 && slices.Contains(prefixes, args[0]) {
		args = args[1:]
	}
	cmd, _, _ := root.Find(args)
	task, ok := a.tasks[cmd].(job.Extensible)
	if !ok {
		return nil
	}
	early := pflag.NewFlagSet("", pflag.ContinueOnError)
	early.ParseErrorsAllowlist.UnknownFlags = true
	early.BoolP("help", "h", false, "")
	addFlags(early, config.Fields(&a.env.Global))
	_ = early.Parse(args) // The real parse reports what is wrong.
	err := job.Extend(ctx, a.env.Host, task)
	a.env.Global = job.Global{}
	_, extras := task.Extras()
	addFlags(cmd.Flags(), config.Fields(&struct{ Described config.Extras }{*extras}))
	return err
}
