package simulators_test

import (
	"fmt"
	"testing"

	"github.com/gpx/gpx/sdk"
)

// BenchmarkStep gives the time of a step on one worker, with 300 inducing inputs and 10 regressors.
// Runs have 20 steps, and tcmc and fcmc retain nearly all of them on this random model.
func BenchmarkStep(b *testing.B) {
	const steps, runs = 20, 25
	for _, s := range all {
		info, counts := s.Describe(), []int{100, 500}
		if info.Has(sdk.Moments) {
			counts = []int{1}
		}
		for _, count := range counts {
			b.Run(fmt.Sprintf("%s/%d", info.Name, count), func(b *testing.B) {
				req := newRequest(sdk.NewLayout(1, 1, 5, 5, 1), 300, steps*runs, count)
				if !info.Has(sdk.Moments) {
					req.Runs = nil
					for i := range runs {
						req.Runs = append(req.Runs, sdk.Run{Start: 5 + i*steps, Steps: steps})
					}
				}
				b.ReportAllocs()
				for b.Loop() {
					if _, err := s.Simulate(b.Context(), req, func(sdk.Block) error { return nil }); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*steps*runs), "µs/step")
			})
		}
	}
}
