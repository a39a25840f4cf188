package series

import (
	"cmp"
	"context"
	"hash/fnv"
	"slices"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk"
)

// mostTeachers is the size of the sample of a file's series from which all learn.
const mostTeachers = 24

// teacher is what one series can tell the others.
type teacher struct {
	id string
	// lessons[k] is from its rows without the last k horizons, which a backtest scores.
	lessons []sdk.State
}

type teachers []teacher

// teach returns the lessons of a sample of the series, which depends on the seed and the ids alone. A series that
// fails teaches nothing, and its own forecast will say why.
func (e Engine) teach(ctx context.Context, all []Series, s Spec, w Wanted) (teachers, error) {
	if !w.Pool || len(all) < 2 {
		return nil, nil
	}
	sample := e.sample(all)
	found := make(teachers, len(sample))
	_, err := e.each(model.Quietly(ctx), len(sample), func(ctx context.Context, e Engine, i int) error {
		t, err := e.prepare(ctx, sample[i].Past, s.forecasting(w))
		if err != nil {
			return err
		}
		found[i] = teacher{id: sample[i].ID}
		for k := 0; k <= w.Backtest && k*w.Horizon < len(t.Model.Series); k++ {
			earlier := t.before(len(t.Model.Series) - k*w.Horizon)
			earlier.teaches = true
			if err := earlier.train(ctx); err != nil {
				return err
			}
			found[i].lessons = append(found[i].lessons, earlier.Model.Fit.State)
		}
		return nil
	})
	return found, err
}

func (e Engine) sample(all []Series) (sample []*Series) {
	draws := make(map[*Series]sdk.Key, len(all))
	for i := range all {
		if one := &all[i]; one.Err == nil {
			hash := fnv.New32a()
			hash.Write([]byte(one.ID))
			sample, draws[one] = append(sample, one), sdk.Key(e.Seed).With(int(hash.Sum32()))
		}
	}
	slices.SortFunc(sample, func(a, b *Series) int {
		return cmp.Or(cmp.Compare(draws[a], draws[b]), cmp.Compare(a.ID, b.ID))
	})
	return sample[:min(len(sample), mostTeachers)]
}

// of returns the lessons for a series, without so many horizons at the end.
func (all teachers) of(id string, horizons int) (lessons []sdk.State) {
	for _, t := range all {
		if t.id != id && horizons < len(t.lessons) && len(t.lessons[horizons]) > 0 {
			lessons = append(lessons, t.lessons[horizons])
		}
	}
	return lessons
}
