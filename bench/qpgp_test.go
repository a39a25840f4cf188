package bench

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/gpx/gpx/internal/testbin"
	"github.com/gpx/gpx/sdk"
)

// timeSeriesFit times gpx qpgp fit as a whole command, then runs it once more for its peak memory.
func timeSeriesFit(b *testing.B, args ...string) {
	testbin.Dir(b)
	args = append([]string{"qpgp", "fit", "-o", filepath.Join(b.TempDir(), "model.gpx")}, args...)
	for b.Loop() {
		current(b).run(b, args...)
	}
	b.ReportMetric(peakMB(b, args...), "peak-MB")
}

// BenchmarkQPGPTide searches 25 periods of the tide, fits, and draws 1,000 bootstrap replicates.
func BenchmarkQPGPTide(b *testing.B) {
	const words = "--column value --period 132:156 --origin 0 --bootstrap 1000"
	timeSeriesFit(b, line(words, testbin.Data(b, "periodic/tide.csv"))...)
}

// BenchmarkQPGPLength reads and fits, with the paper's model and its searches, series of growing length and period 24.
func BenchmarkQPGPLength(b *testing.B) {
	for _, gaps := range []float64{0, 0.05} {
		for _, n := range []int{1e5, 1e6, 1e7} {
			b.Run(fmt.Sprintf("gaps=%g/n=%d", gaps, n), func(b *testing.B) {
				path := filepath.Join(b.TempDir(), "series.csv")
				file := must(os.Create(path))
				w := bufio.NewWriter(file)
				if err := errors.Join(writeCycles(w, n, gaps), w.Flush(), file.Close()); err != nil {
					b.Fatal(err)
				}
				timeSeriesFit(b, path, "--column", "y", "--estimator", "mle")
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/point")
			})
		}
	}
}

// writeCycles writes a process with ω = 0.7, whose innovations are a sinusoid of random phase plus noise.
func writeCycles(w io.Writer, n int, gaps float64) error {
	const period = 24
	out, rng := bufio.NewWriter(w), sdk.Key(0).Rand()
	var block [period]float64
	var a, c float64
	fmt.Fprintln(out, "y")
	for t := range n {
		j := t % period
		if j == 0 {
			a, c = rng.NormFloat64(), rng.NormFloat64()
		}
		sin, cos := math.Sincos(2 * math.Pi * float64(j) / period)
		if block[j] = 0.7*block[j] + a*sin + c*cos + 0.3*rng.NormFloat64(); rng.Float64() < gaps {
			fmt.Fprintln(out, "NaN")
		} else {
			fmt.Fprintf(out, "%.4f\n", block[j])
		}
	}
	return out.Flush()
}
