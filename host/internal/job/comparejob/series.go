package comparejob

import (
	"cmp"
	"errors"
	"slices"

	"github.com/gpx/gpx/host/internal/config"
	"github.com/gpx/gpx/host/internal/job/seriesjob"
)

func (c *Compare) comparesSeries() bool { return c.Column != "" }

func (c *Compare) series() *seriesjob.Compare {
	return &seriesjob.Compare{
		Training: seriesjob.Training{Data: c.Data[0], Column: c.Column, Options: c.Options, Modelling: c.Modelling},
		Kernel:   c.Kernel, Out: c.Out, Plot: c.Plot, Report: c.Report,
	}
}

func (c *Compare) validateSeries() error {
	if len(c.Data) > 1 {
		return errors.New("--column compares periodic kernels on one series; name one data file")
	}
	task := c.series()
	taken := config.Fields(task)
	others := slices.DeleteFunc(config.Fields(c), func(f config.Field) bool {
		// A job fills the model in unasked.
		return f.Name == "model" || slices.ContainsFunc(taken, func(t config.Field) bool { return t.Name == f.Name })
	})
	return cmp.Or(refuse(others, "is for GP-NARX models, and does not go with --column"), task.Validate())
}
