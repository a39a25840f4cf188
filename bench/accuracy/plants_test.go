package accuracy

import (
	"math"
	"math/rand/v2"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// plant is a generated system with one input. step moves its state x, given the inputs so far with the
// latest last and a standard normal draw w, and returns its outputs.
type plant struct {
	name  string
	noise []float64 // standard deviation of each output's measurement
	step  func(x *[4]float64, u []float64, w float64) []float64
}

func back(u []float64, lag int) float64 { return u[max(len(u)-1-lag, 0)] }

// resonate is a second-order filter with unit gain and poles at 0.75 ± 0.37i.
func resonate(x *[4]float64, drive float64) float64 {
	x[0], x[1] = 1.5*x[0]-0.7*x[1]+0.2*drive, x[0]
	return x[0]
}

var plants = []plant{
	{"linear", []float64{0.1}, func(x *[4]float64, u []float64, _ float64) []float64 {
		return []float64{resonate(x, back(u, 1))}
	}},
	{"process noise", []float64{0.01}, func(x *[4]float64, u []float64, w float64) []float64 {
		return []float64{resonate(x, back(u, 1)+0.4*w)}
	}},
	{"Hammerstein", []float64{0.05}, func(x *[4]float64, u []float64, _ float64) []float64 {
		return []float64{resonate(x, math.Tanh(2*back(u, 1))+0.3*back(u, 1)*back(u, 1))}
	}},
	{"Wiener", []float64{0.03}, func(x *[4]float64, u []float64, _ float64) []float64 {
		v := resonate(x, back(u, 1))
		return []float64{math.Tanh(v) + 0.1*v*v}
	}},
	{"saturating", []float64{0.03}, func(x *[4]float64, u []float64, w float64) []float64 {
		x[0] = min(max(0.9*x[0]+0.25*back(u, 1)+0.02*w, -1), 1)
		return []float64{x[0]}
	}},
	{"integrating", []float64{0.05}, func(x *[4]float64, u []float64, _ float64) []float64 {
		x[0], x[1] = x[0]+0.1*x[1], 0.6*x[1]+0.4*back(u, 1)
		return []float64{x[0]}
	}},
	{"long delay", []float64{0.05}, func(x *[4]float64, u []float64, w float64) []float64 {
		x[0] = 0.8*x[0] + 0.2*back(u, 37) + 0.02*w
		return []float64{x[0]}
	}},
	{"two outputs", []float64{50, 2e-5}, func(x *[4]float64, u []float64, w float64) []float64 {
		x[2] = 0.8*x[2] + 0.2*math.Tanh(x[0]) + 0.005*w
		return []float64{1e5 + 1000*resonate(x, back(u, 1)), 1e-3 * x[2]}
	}},
}

// record logs the plant under steps of random height and length.
func (p plant) record(rows int, key sdk.Key) narx.Record {
	r := narx.Record{
		Signals: []model.Signal{{Name: "u"}, {Name: "y"}, {Name: "z"}}[:1+len(p.noise)], Inputs: 1,
		Values: linalg.New(rows, 1+len(p.noise)), Experiments: []model.Span{{To: rows}},
	}
	random := key.Rand()
	var x [4]float64
	u := steps(rows, random)
	for t := range rows {
		r.Values.Set(t, 0, u[t])
		for o, y := range p.step(&x, u[:t+1], random.NormFloat64()) {
			r.Values.Set(t, 1+o, y+p.noise[o]*random.NormFloat64())
		}
	}
	return r
}

func steps(rows int, random *rand.Rand) []float64 {
	u, level := make([]float64, rows), 0.0
	for t := range u {
		if random.IntN(5) == 0 {
			level = 4*random.Float64() - 2
		}
		u[t] = level
	}
	return u
}
