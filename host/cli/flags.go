package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gpx/gpx/host/internal/command"
	"github.com/gpx/gpx/host/internal/config"
	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/sdk/suggest"
)

// app builds the command line from the commands' structs.
type app struct {
	env     job.Env
	started bool // the call was understood, and a task has begun
	tasks   map[*cobra.Command]job.Task

	supervisor *supervisor // may be nil
}

func (a *app) root() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := group(job.Command{
		Name:    "gpx",
		Summary: "Learn Gaussian-process models of dynamical systems and quasi-periodic signals, and simulate them",
		Example: "gpx demo\n" +
			"gpx fit log.csv --inputs valve --outputs level -o tank.gpx\n" +
			"gpx simulate tank.gpx test.csv --report result.html",
	})
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(flagError)
	addFlags(root.PersistentFlags(), slices.Concat(config.Fields(&a.env.Common), config.Fields(&a.env.Global)))
	for _, c := range command.All() {
		parent := root
		if first, rest, ok := strings.Cut(c.Name, " "); ok {
			parent, c.Name = child(root, first), rest
		}
		parent.AddCommand(a.command(c))
	}
	root.InitDefaultCompletionCmd()
	child(root, "completion").Example = indent("source <(gpx completion bash)")
	return root
}

// child returns the parent's command of that name, which is a group unless it exists already.
func child(parent *cobra.Command, name string) *cobra.Command {
	if i := slices.IndexFunc(parent.Commands(), func(c *cobra.Command) bool { return c.Name() == name }); i >= 0 {
		return parent.Commands()[i]
	}
	cmd := group(command.Groups[slices.IndexFunc(command.Groups, func(g job.Command) bool { return g.Name == name })])
	parent.AddCommand(cmd)
	return cmd
}

func group(g job.Command) *cobra.Command {
	return &cobra.Command{
		Use: g.Name, Short: g.Summary, Example: indent(g.Example), Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return cmd.Help()
			}
			return unknownCommand(cmd, args[0])
		},
	}
}

func unknownCommand(parent *cobra.Command, name string) error {
	var names []string
	for _, c := range parent.Commands() {
		names = append(names, c.Name())
	}
	return suggest.Unknown("command", name, names)
}

func (a *app) command(c job.Command) *cobra.Command {
	task := c.New()
	cmd := &cobra.Command{Use: c.Name, Short: c.Summary, Long: c.Summary + ".\n", Example: indent(c.Example)}
	var positional, flags []config.Field
	for _, f := range config.Fields(task) {
		if !f.Is("arg") {
			flags = append(flags, f)
			continue
		}
		positional = append(positional, f)
		cmd.Use += " " + usage(f)
		cmd.Long += fmt.Sprintf("\n  %-6s %s", job.Spelling(f), f.Help)
	}
	addFlags(cmd.Flags(), flags)
	a.tasks[cmd] = task
	a.complete(cmd, flags)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := setArguments(positional, args); err != nil {
			return err
		}
		if err := a.env.Validate(); err != nil {
			return err
		}
		a.started, a.env.Given = true, cmd.Flags().Changed
		ctx, finish := a.showProgress(cmd.Context())
		do := job.Do
		if c.Step {
			do = job.DoAlone
		}
		result, err := do(ctx, a.env, task)
		if finish(); err != nil {
			return err
		}
		return a.print(result)
	}
	return cmd
}

func usage(f config.Field) string {
	text := job.Spelling(f)
	if f.IsList() {
		text += "..."
	}
	if !f.Is("required") {
		text = "[" + text + "]"
	}
	return text
}

func addFlags(set *pflag.FlagSet, fields []config.Field) {
	set.SortFlags = false
	for _, f := range fields {
		help := f.Help
		if f.Is("repeat") {
			help += "; may be given again"
		}
		if flag := set.VarPF(f, f.Name, f.Short(), help); f.Type() == "bool" {
			flag.NoOptDefVal = "true"
		}
	}
}

// setArguments fills the fields in order. A list takes all that is left.
func setArguments(fields []config.Field, args []string) error {
	for _, arg := range args {
		if len(fields) == 0 {
			return fmt.Errorf("unexpected argument %q; quote a value that has spaces, and separate columns with commas",
				arg)
		}
		if err := fields[0].Add(arg); err != nil {
			return fmt.Errorf("%s: %w", job.Spelling(fields[0]), err)
		}
		if !fields[0].IsList() {
			fields = fields[1:]
		}
	}
	return nil
}

func flagError(cmd *cobra.Command, err error) error {
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		return fmt.Errorf("--%s: %w", invalid.GetFlag().Name, invalid.Unwrap())
	}
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if ok && cmd.HasSubCommands() && cmd.Flags().NArg() > 0 {
		return unknownCommand(cmd, cmd.Flags().Arg(0))
	}
	if !ok || unknown.GetSpecifiedShortnames() != "" {
		return err
	}
	var names []string
	cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
	if near, ok := suggest.Nearest(unknown.GetSpecifiedName(), names); ok {
		return fmt.Errorf("%w; did you mean --%s?", err, near)
	}
	return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
}

func indent(lines string) string { return "  " + strings.ReplaceAll(lines, "\n", "\n  ") }
