package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/gpx/gpx/host/internal/config"
	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/sdk"
)

// complete lets a shell complete the flags that are named after a kind of component.
func (a *app) complete(cmd *cobra.Command, flags []config.Field) {
	for _, f := range flags {
		kind := sdk.Kind(f.Name)
		if !slices.Contains(job.Kinds, kind) {
			continue
		}
		installed := func(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
			session, err := a.env.Plugins(cmd.Context())
			if err != nil {
				return nil, cobra.ShellCompDirectiveError
			}
			var names []string
			for _, info := range session.Components(kind) {
				names = append(names, cobra.CompletionWithDesc(info.Name, info.Help))
			}
			return names, cobra.ShellCompDirectiveNoFileComp
		}
		cobra.CheckErr(cmd.RegisterFlagCompletionFunc(f.Name, installed))
	}
}
