package bench

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"testing"

	"github.com/gpx/gpx/internal/testbin"
	"github.com/gpx/gpx/plugins/qpgp/signal"
	"github.com/gpx/gpx/sdk"
)

const signalPeers = "astropy, celerite2 and scipy"

func (t *table) signals(b *testing.B) {
	b.Run("likelihood", t.likelihood)
	b.Run("periods", t.periods)
	b.Run("heartbeats", t.heartbeats)
}

func (t *table) likelihood(b *testing.B) {
	for _, harmonics := range []int{8, 24} {
		for _, rows := range []int{scaled(10_000), scaled(1_000_000)} {
			random, time := sdk.Key(0).Rand(), 0.0
			r := signal.Record{Noise: make([]float64, rows)}
			for range rows {
				time += random.ExpFloat64()
				r.Times, r.Values = append(r.Times, time), append(r.Values, random.NormFloat64())
			}
			m := signal.Model{Form: signal.Drifting, Frequency: 0.016, Harmonics: harmonics, Shape: []float64{0, 0}}
			own := best(max(2, 200_000/rows), func() { must(m.LogLikelihood(signal.Matern{}, r)) })
			other := script(b, signalPeers, "signals.py", "likelihood", fmt.Sprint(rows), fmt.Sprint(harmonics))["seconds"]
			work := fmt.Sprintf("Likelihood of %d rows, %d harmonics: speed against celerite2", rows, harmonics)
			t.ratio(work, other, own)
		}
	}
}

func (t *table) periods(b *testing.B) {
	path := testbin.Data(b, "signals/rrlyrae.csv")
	other := script(b, signalPeers, "signals.py", "periods", path, "0.2", "1.2")["seconds"]
	own := current(b).run(b, line("period --column value --error error --id id --between 0.2:1.2", path)...)
	t.ratio("Periods of 60 stars, CPU time: speed against NumPy", other, own.cpu)
}

// heartbeats smooths an hour of sharp waves at 360 Hz, whose rate wanders.
func (t *table) heartbeats(b *testing.B) {
	const rate = 360
	text, random := bytes.NewBufferString("time,mv\n"), sdk.Key(0).Rand()
	phase, length := 0.0, 0.8
	bump := func(at, width float64) float64 {
		z := (phase - at) / width
		return math.Exp(-z * z / 2)
	}
	for i := range scaled(3600 * rate) {
		if phase += 1 / (rate * length); phase >= 1 {
			phase, length = phase-1, 0.8+0.7*(length-0.8)+0.03*random.NormFloat64()
		}
		time := float64(i) / rate
		beat := 0.1*bump(0.15, 0.03) + bump(0.35, 0.012) - 0.2*bump(0.39, 0.012) + 0.25*bump(0.68, 0.06)
		fmt.Fprintf(text, "%.5f,%.4f\n", time, beat+0.1*math.Sin(time)+0.02*random.NormFloat64())
	}
	args := line("smooth --column mv -o", os.DevNull, writeFile(b, "ecg.csv", text.Bytes()))
	var megabytes float64
	took := best(1, func() { megabytes = peakMB(b, args...) })
	t.add("`gpx smooth` of an hour of heartbeats at 360 Hz", took, " s", "%.0f MB", megabytes)
}
