// Package command holds the verbs of gpx, one to a file. A verb is a struct whose tagged fields are its
// flags, its job keys and its schema, and whose Run goes from files, through a model, to a summary.
//
// A verb that takes a model is written against package model, and so serves every family.
// To add one, write its file and list it in [All].
package command

import (
	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx"
	"github.com/gpx/gpx/host/series"
)

// families lists the kinds of model that a file may hold.
var families = []model.Family{narx.Family, series.Family}

// All lists every command, in the order of the help.
func All() []job.Command {
	return []job.Command{
		demoCommand,
		fitCommand,
		predictCommand,
		simulateCommand,
		responseCommand,
		tuneCommand,
		exportCommand,
		forecastCommand,
		periodCommand,
		smoothCommand,
		compareCommand,
		benchmarkCommand,
		fitSeriesCommand,
		predictSeriesCommand,
		forecastModelCommand,
		sampleCommand,
		inspectCommand,
		runCommand,
		mergeCommand,
		serveCommand,
		pluginListCommand,
		pluginDescribeCommand,
		pluginCheckCommand,
		pluginNewCommand,
		pluginInstallCommand,
		pluginRemoveCommand,
		schemaCommand,
		defaultsCommand,
		versionCommand,
	}
}

// Groups describes the first word of commands that have two.
var Groups = []job.Command{
	{
		Name:    "qpgp",
		Summary: "Model and forecast a quasi-periodic series",
		Example: "gpx qpgp fit sales.csv --column units -o sales.gpx",
	},
	{Name: "plugin", Summary: "List, check, write and install plugins", Example: "gpx plugin list"},
	{
		Name:    "config",
		Summary: "Print the job file's schema or the built-in defaults",
		Example: "gpx config schema > gpx.schema.json",
	},
}
