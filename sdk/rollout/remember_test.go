package rollout_test

import (
	"testing"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/rollout"
)

func TestRememberBuildsOnlyWhatHasChanged(t *testing.T) {
	req := request(sdk.NewLayout(1, 1, 1, 1, 1), sdk.Run{Start: 1, Steps: 3})
	req.Workers = 1
	var factors, draws int
	count := func(builds *int) func() (int, int64, error) {
		return func() (int, int64, error) { *builds++; return 0, 8, nil }
	}
	method := func(m *rollout.Model) rollout.NewSampler {
		_, _ = rollout.Remember(m, "factor", count(&factors))
		return func(g rollout.Group) (rollout.Sampler, error) {
			_, _ = rollout.RememberDraw(m, g, "draw", count(&draws))
			return known(wave)(m)(g)
		}
	}
	for i, c := range []struct {
		change         func()
		factors, draws int
	}{
		{func() {}, 1, 1},
		{func() { req.Runs[0].Start++ }, 1, 1},
		{func() { req.Seed++ }, 1, 2},
		{func() { req.First++ }, 1, 3},
		{func() { req.Posteriors[0].Mean[0]++ }, 2, 4},
		{func() { req.Kernel = request(req.Layout).Kernel }, 3, 5}, // as when its process is started anew
	} {
		c.change()
		if sample(t, req, method); factors != c.factors || draws != c.draws {
			t.Errorf("after call %d: %d factors and %d draws, want %d and %d", i, factors, draws, c.factors, c.draws)
		}
	}
}
