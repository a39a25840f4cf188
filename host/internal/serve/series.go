package serve

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/gpx/gpx/host/internal/config"
	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/job/seriesjob"
	"github.com/gpx/gpx/host/narx"
	"github.com/gpx/gpx/host/series"
	"github.com/gpx/gpx/host/table"
)

type seriesModel struct {
	engine narx.Engine
	model  *series.Model
	runner *series.Runner
}

func (s *seriesModel) connect(ctx context.Context) (err error) {
	s.runner, err = series.Load(ctx, s.engine, s.model)
	return err
}

func (s *seriesModel) describe() description {
	return description{Kind: series.Kind, Inputs: []string{}, Outputs: []string{s.model.Column}}
}

func (s *seriesModel) check(_ context.Context, settings Settings) error {
	for _, f := range config.Fields(&settings) {
		if f.IsSet() && f.Name != "level" {
			return fmt.Errorf("%s is for a GP-NARX model, and this is a series model; leave it out", f.Name)
		}
	}
	return job.CheckLevels(settings.Level)
}

func (s *seriesModel) forecast(ctx context.Context, r request) (*bands, error) {
	steps, err := r.steps()
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(s.check(ctx, r.Settings), r.checkSize(steps, 1)); err != nil {
		return nil, err
	}
	data, start, err := s.history(r)
	if err != nil {
		return nil, err
	}
	p, err := s.runner.Forecast(ctx, data, start, steps)
	if err != nil {
		return nil, err
	}
	out := output{Mean: p.Mean, SD: p.SD, LatentSD: p.SD}
	out.Lower, out.Upper = seriesjob.Band(p.Prediction, 95)
	for _, percent := range r.Level {
		lower, upper := seriesjob.Band(p.Prediction, percent)
		out.Bands = append(out.Bands, band{percent, lower, upper})
	}
	return &bands{Outputs: job.Named[output]{{Name: s.model.Column, Value: out}}}, nil
}

// history returns the request's past, placed as a file would be, or else the training series.
func (s *seriesModel) history(r request) (data *series.Data, start int, err error) {
	switch {
	case r.past == nil && r.FirstRow != nil:
		return nil, 0, errors.New("first-row places the past, and there is none")
	case r.past == nil:
		return s.model.Training(), 0, nil
	case r.FirstRow != nil && (*r.FirstRow > 1<<40 || *r.FirstRow < -1<<40):
		return nil, 0, fmt.Errorf("first-row %d is out of range", *r.FirstRow)
	}
	past, err := rowsOf("past", r.past, []string{s.model.Column})
	if err != nil {
		return nil, 0, err
	}
	if past.Rows == 0 {
		return nil, 0, errors.New("the past is empty; leave it out to go on from the training series")
	}
	data = &series.Data{Source: "past", Column: table.Column{Name: s.model.Column, Values: past.Data}}
	for row := range past.Rows {
		data.Rows = append(data.Rows, row)
	}
	start, err = s.model.Locate(data, r.FirstRow)
	return data, start, err
}
