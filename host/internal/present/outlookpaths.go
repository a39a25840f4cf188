package present

import (
	"context"
	"fmt"
	"io"

	"github.com/gpx/gpx/host/internal/resultfile"
	"github.com/gpx/gpx/host/internal/store/npy"
	"github.com/gpx/gpx/host/model"
)

// WritePaths writes the sample paths as [WriteTrajectories] does, with the series in place of the outputs.
func (o Outlooks) WritePaths(ctx context.Context, w io.Writer, name string) error {
	if resultfile.Format(name) != ".npy" {
		return resultfile.Write(w, name, func(c resultfile.Cells) error { return o.writeEach(ctx, c, pathLines) })
	}
	good := o.Good()
	steps, paths, values := good[0].Paths.Cols, good[0].Paths.Rows, make([]float64, len(good))
	err := npy.WriteHeader(w, steps, paths, len(good))
	for k := 0; err == nil && k < steps*paths; k++ {
		for i := range good {
			values[i] = good[i].Paths.At(k%paths, k/paths)
		}
		err = npy.WriteValues(w, values)
	}
	return err
}

func pathLines(one model.Outlook) lines {
	l := lines{scope: one.Ahead.Scope}
	for i := range one.Paths.Rows {
		l.columns.Add(fmt.Sprintf("%s_%d", nameOf(one), i+1), one.Paths.Row(i))
	}
	return l
}
