package cli

import (
	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/job/comparejob"
	"github.com/gpx/gpx/host/internal/job/demo"
	"github.com/gpx/gpx/host/internal/job/inspect"
	"github.com/gpx/gpx/host/internal/job/mergejob"
	"github.com/gpx/gpx/host/internal/job/narxjob"
	"github.com/gpx/gpx/host/internal/job/pluginjob"
	"github.com/gpx/gpx/host/internal/job/seriesjob"
	"github.com/gpx/gpx/host/internal/serve"
)

// commands lists every command, in the order of the help.
func commands() []job.Command {
	return []job.Command{
		demo.Command,
		narxjob.FitCommand,
		narxjob.PredictCommand,
		narxjob.SimulateCommand,
		comparejob.Command,
		seriesjob.FitCommand,
		seriesjob.PredictCommand,
		seriesjob.ForecastCommand,
		seriesjob.SampleCommand,
		inspect.Command,
		runCommand(),
		mergejob.Command,
		serve.Command,
		pluginjob.ListCommand,
		pluginjob.DescribeCommand,
		pluginjob.CheckCommand,
		pluginjob.NewCommand,
		schemaCommand(),
		defaultsCommand,
		versionCommand,
	}
}

// groups describes the first word of commands that have two.
var groups = []job.Command{
	{Name: "qpgp", Summary: "Model and forecast a quasi-periodic series", Example: "gpx qpgp fit sales.csv --column units -o sales.gpx"},
	{Name: "plugin", Summary: "List, describe, check and write plugins", Example: "gpx plugin list"},
	{Name: "config", Summary: "Print the job file's schema or the built-in defaults", Example: "gpx config schema > gpx.schema.json"},
}
