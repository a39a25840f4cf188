package command

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpx/gpx/host/internal/control/response"
	"github.com/gpx/gpx/host/internal/present"
	"github.com/gpx/gpx/host/internal/present/chart"
	"github.com/gpx/gpx/host/internal/present/report"
	"github.com/gpx/gpx/host/model"
)

// Pictures names the page and the plot to draw.
type Pictures struct {
	Report string `yaml:"report" flag:"path,out" help:"HTML file for a page that sets out the result, and says how far to trust it"`
	Plot   string `yaml:"plot" flag:"path,out" help:"PNG, SVG or PDF file for a plot of the result"`
}

var notPages = strings.Fields(".pdf .png .svg .jpg .docx .pptx .xlsx .csv .parquet .md .json .gz .zip")

func (p Pictures) wanted() bool { return p != Pictures{} }

func (p Pictures) validate() error {
	if p.Report == "-" {
		return errors.New("a report cannot go to standard output; name a file")
	}
	if ending := filepath.Ext(p.Report); slices.Contains(notPages, strings.ToLower(ending)) {
		return fmt.Errorf("%s: a report is a web page, and is not written as %s; end the name in .html",
			p.Report, ending)
	}
	if p.Plot == "" {
		return nil
	}
	return chart.CheckPath(p.Plot)
}

// draw saves those that were asked for. The page goes first: it may need plugins, and its failure must
// not leave a new plot.
func (p Pictures) draw(page func() (report.Page, error), figure func() (chart.Figure, error)) error {
	if p.Report != "" {
		built, err := page()
		if err == nil {
			err = report.Save(p.Report, built)
		}
		if err != nil {
			return err
		}
	}
	if p.Plot == "" {
		return nil
	}
	built, err := figure()
	if err != nil {
		return err
	}
	return chart.Save(p.Plot, built)
}

// drawRun pictures a run against the measurements.
func (p Pictures) drawRun(ctx context.Context, r result) error {
	if !p.wanted() {
		return nil
	}
	return p.draw(func() (report.Page, error) {
		l, err := r.load()
		if err != nil {
			return report.Page{}, err
		}
		e := present.Evidence{
			Model:    l.model,
			Forecast: r.forecast,
			Verdict:  r.verdict,
			Config:   withoutFolders(r.jobText),
		}
		if err := l.addEvidence(ctx, &e, r.request); err != nil {
			return report.Page{}, err
		}
		return e.Page(ctx)
	}, func() (chart.Figure, error) { return present.Figure(r.forecast) })
}

// addEvidence adds whatever the model can say besides the run itself.
func (l loaded) addEvidence(ctx context.Context, e *present.Evidence, req model.Request) (err error) {
	if e.Analysis, err = l.analyse(ctx, response.Request{}); e.Analysis != nil {
		defer e.Analysis.Close()
		if e.Steps, err = e.Analysis.Responses(ctx, response.Step); err == nil {
			e.Bode, err = e.Analysis.Responses(ctx, response.Frequency)
		}
	} else if errors.Is(err, response.ErrTooLarge) { // The page has all else.
		err = nil
	}
	if err != nil || req.Ahead > 0 {
		return err
	}
	if e.Shares, err = response.Shares(ctx, l.runner, req); err != nil {
		return err
	}
	if baseliner, ok := l.runner.(model.Baseliner); ok {
		if e.LinearFreeRun, e.LinearOneStep, err = baseliner.Baseline(ctx, req); err != nil {
			return err
		}
	}
	if !req.HasData() {
		return nil
	}
	oneStep := model.Request{Data: req.Data, Ahead: 1, Start: model.Start{FirstRow: req.Start.FirstRow}}
	e.OneStep, err = l.runner.Run(ctx, oneStep)
	if _, unmeasured := errors.AsType[model.DataError](err); unmeasured {
		return nil
	}
	return err
}
