package kernel_test

import (
	"context"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/internal/filltest"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
)

// recorder is a kernel that keeps what it is told, and answers with a given basis.
type recorder struct {
	sdk.Covariance
	bound sdk.BindRequest
	asked sdk.FeaturesRequest
	basis sdk.Basis
}

func (*recorder) Describe() sdk.Info {
	return sdk.Info{
		Name:       "recorder",
		Offers:     []sdk.Capability{sdk.Features},
		Parameters: []sdk.Parameter{{Name: "p", PerRegressor: true}},
	}
}

func (r *recorder) Bind(_ context.Context, req sdk.BindRequest) (sdk.Covariance, error) {
	r.bound = req
	return r, nil
}

func (r *recorder) Features(req sdk.FeaturesRequest) sdk.Basis {
	r.asked = req
	return r.basis
}

func TestEveryFieldCrossesASlot(t *testing.T) {
	for seed := range sdk.Key(5) {
		random := seed.Rand()
		k := &recorder{basis: filltest.Random[sdk.Basis](random)}
		k.basis.Degree, k.basis.Amplitudes, k.basis.Offsets = 2, []float64{3}, []float64{4, 5}
		k.basis.Slopes = linalg.FromRows([][]float64{{6, 7}, {8, 9}})
		expr := sdk.InProcess(2, k)
		expr.Terms[0].Options = filltest.Random[sdk.Options](random)
		e, err := kernel.OpenBound(t.Context(), expr, []float64{1, 2})
		if err != nil {
			t.Fatal(err)
		}
		asked := filltest.Random[sdk.FeaturesRequest](random)
		bases, err := e.Features(asked.Count, asked.Key)
		if e.Close(); err != nil {
			t.Fatal(err)
		}
		asked.Key = asked.Key.With(0) // Each term has its own.
		bound := sdk.BindRequest{
			Options: expr.Terms[0].Options,
			Params:  sdk.Params{Declared: k.Describe().Parameters, Dim: 2, Values: []float64{1, 2}},
		}
		if diff := cmp.Diff(bound, k.bound) + cmp.Diff(asked, k.asked) + cmp.Diff(k.basis, bases[0]); diff != "" {
			t.Errorf("-sent +received:\n%s", diff)
		}
	}
}
