package comparejob_test

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gpx/gpx/host/compare"
	"github.com/gpx/gpx/host/job"
	"github.com/gpx/gpx/host/job/comparejob"
	"github.com/gpx/gpx/host/job/narxjob"
	"github.com/gpx/gpx/host/score"
	"github.com/gpx/gpx/host/table"
	"github.com/gpx/gpx/internal/testbin"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestUnitsRunApartMergeToTheWhole(t *testing.T) {
	host := &job.Host{Global: job.Global{PluginDir: []string{testbin.Dir(t)}}, Stderr: t.Output()}
	t.Cleanup(host.Close)
	whole, apart := job.Env{Host: host, Common: job.Common{Workers: 1}}, job.Env{Host: host, Common: job.Common{Workers: 3}}
	data := narxjob.Training{
		Data:   []string{filepath.Join(testbin.Root(t), "examples", "predator-prey", "train.csv")},
		Inputs: []string{"x1"}, Outputs: []string{"y1", "y2"}, Options: table.Options{Rows: ":60"},
	}
	structure := narxjob.Structure{NA: new(1), NB: new(1), NK: new(1), Inducing: new(8)}
	model := filepath.Join(t.TempDir(), "m.gpx")
	must(job.Do(t.Context(), whole, &narxjob.Fit{Training: data, Structure: structure, Kernel: "matern52", Out: model}))

	for _, task := range []comparejob.Compare{
		{Model: model, Simulator: []string{"tcmc(threshold=1e-2)", "fcn"}, Sampled: comparejob.Sampled{Repeats: new(2)}},
		{Kernel: []string{"linear", "rbf"}, Folded: comparejob.Folded{Folds: new(2), Structure: structure}},
	} {
		task.Data, task.Inputs, task.Outputs, task.Options, task.Samples = data.Data, data.Inputs, data.Outputs, data.Options, new(10)
		parts := make([]compare.Part, len(task.Units()))
		for i := range parts {
			part := must(new(task).RunUnit(t.Context(), apart, i))
			if err := json.Unmarshal(must(json.Marshal(part)), &parts[i]); err != nil {
				t.Fatal(err)
			}
		}
		slices.Reverse(parts)
		got, want := must(new(task).Merge(apart, parts)), must(job.Do(t.Context(), whole, new(task)))
		sameValue := cmp.Comparer(func(a, b score.Value) bool { return a == b || !a.Defined() && !b.Defined() })
		if diff := cmp.Diff(want.(*comparejob.Result).Table, got.(*comparejob.Result).Table, sameValue, cmpopts.IgnoreFields(compare.Row{}, "Seconds")); diff != "" {
			t.Error(diff)
		}
	}
}
