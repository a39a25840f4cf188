package seriesjob

import (
	"fmt"
	"io"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/present/report"
	"github.com/gpx/gpx/host/internal/validate/score"
	"github.com/gpx/gpx/host/series"
	"github.com/gpx/gpx/host/table"
)

// Band returns the central Gaussian band of a level in percent.
func Band(p score.Prediction, level float64) (lower, upper []float64) {
	z := distuv.UnitNormal.Quantile(0.5 + level/200)
	return floats.AddScaledTo(make([]float64, len(p.Mean)), p.Mean, -z, p.SD), floats.AddScaledTo(make([]float64, len(p.Mean)), p.Mean, z, p.SD)
}

type column struct {
	name   string
	values []float64
}

// resultColumns has a latent sd like every result CSV. A series model predicts the observations
// themselves, so it equals the sd.
func resultColumns(p *series.Prediction, levels []float64) []column {
	lower, upper := Band(p.Prediction, 95)
	columns := []column{{"mean", p.Mean}, {"sd", p.SD}, {"lower", lower}, {"upper", upper}, {"latent_sd", p.SD}}
	for _, level := range levels {
		lower, upper := Band(p.Prediction, level)
		columns = append(columns, column{fmt.Sprintf("lower_%.6g", level), lower}, column{fmt.Sprintf("upper_%.6g", level), upper})
	}
	for i := range columns {
		columns[i].name = p.Name + "_" + columns[i].name
	}
	return columns
}

// labels returns the cells that start a row of a result, or for −1 their header.
func labels(d *series.Data, i int) []string {
	cells := []string{"row", ""}
	if i >= 0 {
		if cells[0] = ""; d.Rows[i] >= 0 {
			cells[0] = strconv.Itoa(d.Rows[i])
		}
	}
	switch {
	case d.Time == nil:
		return cells[:1]
	case i < 0:
		cells[1] = d.Time.Name
	default:
		cells[1] = d.Time.Label(i)
	}
	return cells
}

func writeColumns(env job.Env, path string, rows *series.Data, columns []column) error {
	return env.Write(path, func(w io.Writer) error {
		out := table.NewWriter(w)
		for _, name := range labels(rows, -1) {
			out.Text(name)
		}
		for _, c := range columns {
			out.Text(c.name)
		}
		out.EndRow()
		for i := range rows.Rows {
			for _, cell := range labels(rows, i) {
				out.Text(cell)
			}
			for _, c := range columns {
				out.Float(c.values[i])
			}
			out.EndRow()
		}
		return out.Flush()
	})
}

type predictResult struct {
	Steps       int                     `json:"steps"`
	TrainedRows int                     `json:"trained_rows"`
	Outputs     job.Named[score.Scores] `json:"outputs"`
	output      Output
}

func newPredictResult(p *series.Prediction, o Output) predictResult {
	return predictResult{len(p.Mean), p.TrainedRows, job.Named[score.Scores]{{Name: p.Name, Value: p.Scores}}, o}
}

func (r predictResult) Print(w io.Writer) {
	fmt.Fprintf(w, "Predicted %s, 1 step ahead\n", job.Count(r.Steps, "row"))
	s := r.Outputs[0].Value
	job.PrintTable(w, []string{"series", "RMSE", "SMSE", "MSLL", "in 95% band", "scored rows"},
		[]string{r.Outputs[0].Name, s.RMSE.String(), s.SMSE.String(), s.MSLL.String(), report.Percent(float64(s.Coverage95)), strconv.Itoa(s.ScoredRows)})
	if r.TrainedRows > 0 {
		fmt.Fprintf(w, "The model was trained on %d of these rows, so the scores flatter it.\n", r.TrainedRows)
	}
	job.PrintWritten(w, r.output.Out, r.output.Plot)
}

type forecastResult struct {
	forecast *series.Prediction
	output   Output
}

// MarshalJSON holds the forecast itself, unless that has gone to a file.
func (r forecastResult) MarshalJSON() ([]byte, error) {
	p := r.forecast
	summary := object{member("horizon", len(p.Mean)), member("first_row", p.Rows[0])}
	if p.Time != nil {
		summary = append(summary, member("first_time", p.Time.Label(0)))
	}
	if r.output.Out == "" {
		var values object
		for _, c := range resultColumns(p, r.output.Level) {
			values = append(values, member(c.name[len(p.Name)+1:], c.values))
		}
		summary = append(summary, member("outputs", object{member(p.Name, values)}))
	}
	return summary.MarshalJSON()
}

func (r forecastResult) Print(w io.Writer) {
	const mostRows = 48
	p := r.forecast
	fmt.Fprintf(w, "Forecast %s of %q\n", job.Count(len(p.Mean), "row"), p.Name)
	if r.output.Out == "" {
		job.PrintTable(w, forecastTable(p, r.output.Level, mostRows)...)
		if len(p.Mean) > mostRows {
			fmt.Fprintf(w, "These are the first %d; -o FILE writes them all.\n", mostRows)
		}
	}
	job.PrintWritten(w, r.output.Out, r.output.Plot)
}

// forecastTable returns the first rows of a forecast under a header.
func forecastTable(p *series.Prediction, levels []float64, most int) [][]string {
	n := min(len(p.Mean), most)
	head := score.Prediction{Mean: p.Mean[:n], SD: p.SD[:n]}
	rows := [][]string{append(labels(p.Data, -1), "mean")}
	for i, mean := range head.Mean {
		rows = append(rows, append(labels(p.Data, i), fmt.Sprintf("%.6g", mean)))
	}
	for _, level := range orDefault(levels) {
		rows[0] = append(rows[0], fmt.Sprintf("%g%% band", level))
		lower, upper := Band(head, level)
		for i := range lower {
			rows[i+1] = append(rows[i+1], fmt.Sprintf("%.6g to %.6g", lower[i], upper[i]))
		}
	}
	return rows
}

func orDefault(levels []float64) []float64 {
	if len(levels) == 0 {
		return []float64{95}
	}
	return levels
}

type sampleResult struct {
	Samples int `json:"samples"`
	Steps   int `json:"steps"`
	out     string
}

func (r sampleResult) Print(w io.Writer) {
	fmt.Fprintf(w, "Drew %s of %s\n", job.Count(r.Samples, "path"), job.Count(r.Steps, "row"))
	job.PrintWritten(w, r.out)
}
