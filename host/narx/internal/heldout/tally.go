// Package heldout runs models of a plant over rows that they were not trained on, and scores their errors.
package heldout

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/host/internal/folds"
	"github.com/gpx/gpx/host/internal/sampling"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// Outcome is how a model did on one fold. Its matrices are outputs × the rows that follow the lead of each
// run, and hold NaN where there is no forecast or no measurement.
type Outcome struct {
	model.Origin
	Errors         linalg.Matrix // measured − mean; +Inf throughout if the runs diverged
	Latent, Totals linalg.Matrix // variances, without and with the noise
	Steps          []int         // in each run
}

// Tally holds an outcome for each fold. Those of different models on the same folds match row for row.
type Tally []Outcome

// Blank returns the outcome of a fold that could not be run.
func Blank(f folds.Fold, lead int) Outcome {
	var o Outcome
	for _, e := range f.Held.Experiments {
		o.Steps = append(o.Steps, e.Len()-lead)
	}
	outputs, rows := f.Held.Outputs(), folds.Total(f.Held.Experiments)-lead*len(o.Steps)
	for _, m := range []*linalg.Matrix{&o.Errors, &o.Latent, &o.Totals} {
		*m = linalg.Wrap(outputs, rows, slices.Repeat([]float64{math.NaN()}, outputs*rows))
	}
	return o
}

// Run makes a fold's runs, each from its first lead rows: free ones or, if ahead is above 0, predictions so
// many steps ahead. Divergence is a finding, not an error.
func Run(ctx context.Context, r model.Runner, f folds.Fold, lead, ahead int, s model.Sampling) (Outcome, error) {
	out := Blank(f, lead)
	req := model.Request{Data: f.Held, Ahead: ahead, Start: model.Start{Init: &lead}, Sampling: s}
	forecast, err := bare(ctx, r, req)
	if _, diverged := errors.AsType[*model.DivergedError](err); diverged {
		out.Errors.Data = slices.Repeat([]float64{math.Inf(1)}, len(out.Errors.Data))
		return out, nil
	}
	if LacksRows(err) {
		return out, nil
	}
	if err != nil {
		return out, err
	}
	out.Origin = forecast.Origin
	column, position := 0, 0
	for _, e := range f.Held.Experiments {
		for row := e.From + lead; row < e.To; row, column = row+1, column+1 {
			if position == len(forecast.Rows) || forecast.Rows[position] != row {
				continue
			}
			for o, series := range forecast.Outputs {
				out.Errors.Set(o, column, f.Held.Values.At(row, f.Held.Inputs+o)-series.Mean[position])
				out.Latent.Set(o, column, series.LatentSD[position]*series.LatentSD[position])
				out.Totals.Set(o, column, series.SD[position]*series.SD[position])
			}
			position++
		}
	}
	return out, nil
}

// bare returns a forecast whose band is the posterior's alone, though its mean carries over any disturbance.
func bare(ctx context.Context, r model.Runner, req model.Request) (*model.Forecast, error) {
	drawer, draws := r.(sampling.Drawer)
	if !draws || req.Ahead > 0 {
		return r.Run(ctx, req)
	}
	d, err := drawer.Draw(ctx, req, sampling.Options{})
	if err != nil {
		return nil, err
	}
	defer d.Close()
	f, err := d.Forecast(ctx, model.Bands{Raw: true}, req.Sampling, 1)
	for o := 0; err == nil && o < d.Shift.Rows; o++ {
		floats.AddScaled(f.Outputs[o].Mean, d.Scalings[o].Scale, d.Shift.Row(o))
	}
	return f, err
}

func (o Outcome) diverged() bool { return math.IsInf(o.Errors.Data[0], 1) }

// mean returns the mean of the values that are not NaN, and their number.
func mean(count int, value func(i int) float64) (mean, rows float64) {
	for i := range count {
		if v := value(i); !math.IsNaN(v) {
			mean, rows = mean+v, rows+1
		}
	}
	return mean / max(rows, 1), rows
}

// average returns the mean over the folds, weighted by their rows, of a function of a figure's mean within each.
func (t Tally) average(figure func(o *Outcome, column int) float64, of func(float64) float64) (average, rows float64) {
	for _, o := range t {
		own, count := mean(o.Errors.Cols, func(i int) float64 { return figure(&o, i) })
		average, rows = average+count*of(own), rows+count
	}
	return average / rows, rows
}

// pooled returns a figure's mean over all rows.
func (t Tally) pooled(figure func(o *Outcome, column int) float64) float64 {
	average, _ := t.average(figure, func(v float64) float64 { return v })
	return average
}

func squaredError(output int) func(*Outcome, int) float64 {
	return func(o *Outcome, i int) float64 { return o.Errors.At(output, i) * o.Errors.At(output, i) }
}

// RMSE returns each output's error, or nil if a fold diverged or none was run. It averages the folds' roots,
// so that one fold that must extrapolate does not decide alone.
func (t Tally) RMSE() (all []float64) {
	if len(t) == 0 || slices.ContainsFunc(t, Outcome.diverged) {
		return nil
	}
	for output := range t[0].Errors.Rows {
		rmse, rows := t.average(squaredError(output), math.Sqrt)
		if rows == 0 {
			return nil
		}
		all = append(all, rmse)
	}
	return all
}

// runs views an output's errors in each run.
func (t Tally) runs(output int) (runs [][]float64) {
	for _, o := range t {
		errors := o.Errors.Row(output)
		for _, steps := range o.Steps {
			runs, errors = append(runs, errors[:steps]), errors[steps:]
		}
	}
	return runs
}

// Mix returns the tally of a model whose members have these tallies and weights.
func Mix(tallies []Tally, weights []float64) Tally {
	mixed := slices.Clone(tallies[0])
	for k := range mixed {
		o := &mixed[k]
		rows, cols := o.Errors.Rows, o.Errors.Cols
		o.Errors, o.Latent, o.Totals = linalg.New(rows, cols), linalg.New(rows, cols), linalg.New(rows, cols)
		for i, t := range tallies {
			vec.Axpy(weights[i], t[k].Errors.Data, o.Errors.Data)
		}
		for i, t := range tallies {
			for j, e := range t[k].Errors.Data {
				apart := (e - o.Errors.Data[j]) * (e - o.Errors.Data[j])
				o.Latent.Data[j] += weights[i] * (t[k].Latent.Data[j] + apart)
				o.Totals.Data[j] += weights[i] * (t[k].Totals.Data[j] + apart)
			}
		}
	}
	return mixed
}
