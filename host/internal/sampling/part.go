package sampling

import (
	"cmp"
	"errors"
	"io"
	"slices"

	"github.com/gpx/gpx/host/internal/cluster/shard"
	"github.com/gpx/gpx/host/internal/spool"
	"github.com/gpx/gpx/host/internal/store"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk"
)

// The entries of a part that hold a draw.
const (
	drawEntry    = "draw.json"
	shapeEntry   = "shape.json"
	recordEntry  = "record"
	shiftEntry   = "shift"
	samplesEntry = "samples.f64"
)

// Entries returns what a part stores of a shard's draw.
func (d *Draw) Entries() []store.Entry {
	samples := d.Samples[0]
	return []store.Entry{
		store.JSON(drawEntry, d),
		store.JSON(shapeEntry, samples.Shape),
		store.Matrix(recordEntry, d.Scope.Record.Values),
		store.Matrix(shiftEntry, d.Shift),
		{Name: samplesEntry, Write: func(w io.Writer) error {
			_, err := io.Copy(w, io.NewSectionReader(samples.Data, 0, samples.Bytes()))
			return err
		}},
	}
}

// Join puts the trajectories of a job's parts end to end. The samples stay in their files.
func Join(parts shard.Set) (*Draw, error) {
	whole, err := store.ReadJSON[Draw](parts[0].Reader, drawEntry)
	if err != nil {
		return nil, err
	}
	if whole.Scope.Record.Values, err = parts[0].Matrix(recordEntry); err != nil {
		return nil, err
	}
	if whole.Shift, err = parts[0].Matrix(shiftEntry); err != nil {
		return nil, err
	}
	whole.Origin.Counters, whole.Close = nil, func() {}
	next := 0
	var counters [][]sdk.Counter
	for _, part := range parts {
		own, errDraw := store.ReadJSON[struct{ Origin model.Origin }](part.Reader, drawEntry)
		shape, errShape := store.ReadJSON[spool.Shape](part.Reader, shapeEntry)
		samples, errSamples := part.Section(samplesEntry)
		if err := cmp.Or(errDraw, errShape, errSamples); err != nil {
			return nil, err
		}
		want := spool.Shape{Outputs: len(whole.Scalings), First: next, Count: shape.Count, Steps: len(whole.Scope.Rows)}
		if shape != want || samples.Size() != want.Bytes() {
			return nil, part.Damaged(errors.New("its samples do not follow on from those of the shard before it"))
		}
		whole.Samples, next = append(whole.Samples, spool.Part{Shape: shape, Data: samples}), next+shape.Count
		counters = append(counters, own.Origin.Counters)
	}
	if len(whole.Shares) < 2 || !slices.IsSorted(whole.Shares) || whole.Shares[0] != 0 || whole.trajectories() != next {
		return nil, parts[0].Damaged(errors.New("it does not say which member drew each trajectory"))
	}
	for i, own := range counters {
		whole.Origin.Counters = withCounters(whole.Origin.Counters, own, whole.Samples[i].First, next)
	}
	return &whole, nil
}
