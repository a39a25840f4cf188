package sampling

import (
	"context"
	"errors"
	"reflect"
	"testing"

	"github.com/gpx/gpx/host/internal/spool"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/tally"
)

// replay is a simulator that counts samples which it already has, and may then spoil its tally.
type replay struct {
	*Draw
	spoil func(*sdk.Tally)
}

func (replay) Describe() sdk.Info { return sdk.Info{} }

func (r replay) Simulate(
	_ context.Context,
	req sdk.SimulateRequest,
	emit func(sdk.Block) error,
) (sdk.SimulateResponse, error) {
	return sdk.SimulateResponse{}, r.Samples.Each(req.First, req.Count, func(t int, values linalg.Matrix) error {
		return emit(sdk.Block{Trajectory: req.First, Position: t, Values: values.Transposed()})
	})
}

func (r replay) Tally(ctx context.Context, req sdk.TallyRequest) (sdk.Tally, error) {
	t, err := tally.Count(ctx, req, r.Samples.Each)
	r.spoil(&t)
	return t, err
}

// delegated returns a draw of three members, of which one has no trajectory, and the same draw without its samples.
func delegated(t *testing.T, spoil func(*sdk.Tally)) (whole, empty *Draw) {
	scaling := Scaling{Offset: 1, Scale: 2, Noise: 0.1, Factor: 1.5, Span: 1}
	whole = drawOf(t, scaling, []int{0, 2001, 2001, 2500}, 70, func(i, step int) float64 {
		if i == 2400 && step > 30 {
			return 1000
		}
		return float64(i/2001) + sdk.Key(i).With(step).Normal()
	})
	empty = new(*whole)
	empty.Samples = spool.Samples{{Shape: spool.Shape{Outputs: 1, Steps: 70}}}
	job := whole.simulation()
	empty.Delegate(replay{whole, spoil}, []sdk.SimulateRequest{job, job, job})
	return whole, empty
}

func TestASimulatorsTalliesGiveTheHostsForecast(t *testing.T) {
	whole, empty := delegated(t, func(*sdk.Tally) {})
	limit := model.Limit{Threshold: 9, Above: true}
	got, want := forecast(t, empty, 0.9, limit), forecast(t, whole, 0.9, limit)
	if !reflect.DeepEqual(got, want) || got.Diverged != 1 || got.Limits[0].AnyStep < 100 {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func TestBadTalliesAreRefused(t *testing.T) {
	for name, spoil := range map[string]func(*sdk.Tally){
		"a position short":       func(t *sdk.Tally) { t.Lost = t.Lost[1:] },
		"no histograms":          func(t *sdk.Tally) { t.Histograms = nil },
		"bins that do not exist": func(t *sdk.Tally) { t.Histograms[3].First = tally.Bins },
		"a trajectory too many":  func(t *sdk.Tally) { t.Histograms[3].Counts[0]++ },
		"lost, but at no step":   func(t *sdk.Tally) { t.EverLost++ },
		"more beyond than in all": func(t *sdk.Tally) {
			for l := range t.Crossings {
				t.Crossings[l].AnyStep = 9999
			}
		},
	} {
		_, d := delegated(t, spoil)
		_, err := d.Forecast(t.Context(), model.Bands{Raw: true, Limits: []model.Limit{{}}}, model.Sampling{}, 1)
		if !errors.Is(err, spool.ErrBadBlock) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
