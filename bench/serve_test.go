package bench

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/gpx/gpx/internal/testbin"
)

// columns are the values of a request, by name.
type columns map[string][]float64

type request struct {
	Describe bool    `json:"describe,omitempty"`
	Stream   string  `json:"stream,omitempty"`
	Past     columns `json:"past,omitempty"`
	Plan     columns `json:"plan,omitempty"`
	Append   columns `json:"append,omitempty"`
}

func wave(from, n int) (values []float64) {
	for t := range n {
		values = append(values, math.Sin(float64(from+t)/7))
	}
	return values
}

// server is a running gpx serve.
type server struct {
	b   *testing.B
	in  io.Writer
	out *bufio.Reader
}

func serve(b *testing.B, model string) server {
	cmd := current(b).command(b, "serve", model)
	cmd.Stderr = os.Stderr
	in, out := must(cmd.StdinPipe()), must(cmd.StdoutPipe())
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = cmd.Wait() }) // The benchmark's context has ended it.
	return server{b, in, bufio.NewReader(out)}
}

// latency returns the median seconds from a request to its reply.
func (s server) latency(nth func(i int) request) float64 {
	times := make([]float64, scaled(1000)+2)
	for i := range times {
		text, start := append(must(json.Marshal(nth(i))), '\n'), time.Now()
		_, errWrite := s.in.Write(text)
		reply, errRead := s.out.ReadBytes('\n')
		times[i] = time.Since(start).Seconds()
		if err := errors.Join(errWrite, errRead); err != nil || bytes.Contains(reply, []byte(`"error":`)) {
			s.b.Fatalf("%v: %s", err, reply)
		}
	}
	slices.Sort(times)
	return times[len(times)/2]
}

// serve times warm requests to default models. No two have the same past or plan.
func (s *study) serve(b *testing.B) {
	model := filepath.Join(b.TempDir(), "plant.gpx")
	s.gpx.run(b, process(b, 2000, 1, model)...)
	plant := serve(b, model)
	forecast := func(steps int) float64 {
		return plant.latency(func(i int) request {
			return request{Past: columns{"u0": wave(i, 50), "y": wave(i-8, 50)}, Plan: columns{"u0": wave(i+50, steps)}}
		})
	}
	short, long := forecast(30), forecast(330)
	s.ratio("A `serve` request of 30 steps: time against its steps", short, (long-short)/10)

	describe := func(int) request { return request{Describe: true} }
	appended := func(streams int) float64 {
		return plant.latency(func(i int) request {
			name := fmt.Sprint(streams, "/", i%streams)
			return request{Stream: name, Append: columns{"u0": wave(i, 1), "y": wave(i-8, 1)}}
		})
	}
	few := appended(10)
	s.ratio("A row appended to a plant's stream: time against an empty request", few, plant.latency(describe))
	s.ratio("The same with 10× the streams: time of a row", appended(100), few)

	model = filepath.Join(b.TempDir(), "series.gpx")
	s.gpx.run(b, line("qpgp fit --column pulse -o", model, testbin.Data(b, "periodic/pulse.csv"))...)
	series := serve(b, model)
	row := series.latency(func(i int) request { return request{Stream: "s", Append: columns{"pulse": wave(i, 1)}} })
	s.ratio("A row appended to a signal's stream: time against an empty request", row, series.latency(describe))
}
