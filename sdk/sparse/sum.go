package sparse

import (
	"context"
	"fmt"
	"math"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/train"
)

// Pass says what to sum. The noise of the rows is Λ = At.Noise·W⁻¹, unless Corrected, where the diagonal
// W holds the weights of the data.
type Pass struct {
	At        sdk.Posterior
	Data      train.Data
	Want      train.Want // of the Pullback that may follow
	Corrected bool       // adds diag(K − AAᵀ) to Λ
}

// Sums are all that an objective needs to know of the rows.
type Sums struct {
	At          sdk.Posterior // that of the pass, with the jitter that was needed
	Rows        float64       // those with a weight above 0
	P           linalg.Matrix // AᵀΛ⁻¹A, lower triangle
	B           []float64     // AᵀΛ⁻¹y
	YY          float64       // yᵀΛ⁻¹y
	LogNoise    float64       // log det Λ
	Unexplained float64       // tr W(K − AAᵀ)
}

// LogMarginal returns log N(y; 0, AAᵀ + Λ), given the q that conditions on these sums.
func (s Sums) LogMarginal(q Q) float64 {
	logDet := s.LogNoise - q.LogDet()
	return -(s.Rows*math.Log(2*math.Pi) + logDet + s.YY - vec.Dot(s.B, q.Mean)) / 2
}

// Sum makes the first pass over the rows, at a cost of 2m² flops each for m inducing inputs.
func (s *Sweep) Sum(ctx context.Context, p Pass) (Sums, error) { return s.sum(ctx, p, false) }

// sum with mayBeRaw costs m² flops a row where that is accurate. Only PullbackExpected can follow it.
func (s *Sweep) sum(ctx context.Context, p Pass, mayBeRaw bool) (Sums, error) {
	if err := checkWeights(p.Data); err != nil {
		return Sums{}, err
	}
	if err := s.begin(p); err != nil {
		return Sums{}, err
	}
	// Whitening the sums costs as much as whitening 2m rows.
	s.raw = mayBeRaw && p.Data.X.Rows > 2*p.At.Inducing.Rows && s.rawSuffices()
	m := p.At.Inducing.Rows
	for i := range s.workers {
		s.workers[i].sums, s.workers[i].squared = Sums{B: make([]float64, m)}, false
	}
	total := Sums{At: s.pass.At, B: make([]float64, m)}
	var err error
	total.P, err = s.each(ctx, s.sumChunk, func(w *worker) {
		vec.Add(total.B, total.B, w.sums.B)
		total.Rows += w.sums.Rows
		total.YY += w.sums.YY
		total.LogNoise += w.sums.LogNoise
		total.Unexplained += w.sums.Unexplained
		clear(w.sums.B)
		w.sums = Sums{B: w.sums.B}
	})
	if err == nil && s.raw {
		s.whitenSums(&total)
	}
	return total, err
}

// whitenSums finishes the sums of a raw pass, in which nothing has been explained yet.
func (s *Sweep) whitenSums(sums *Sums) {
	linalg.Symmetrize(sums.P)
	s.On.Trmm(linalg.Right, linalg.Trans, s.prior.Inverse, sums.P)
	s.On.Trmm(linalg.Left, linalg.NoTrans, s.prior.Inverse, sums.P)
	b := linalg.Wrap(1, len(sums.B), sums.B)
	s.prior.Whiten(b, b.Clone())
	sums.Unexplained = max(sums.Unexplained-sums.At.Noise*sums.P.Trace(), 0)
}

func (s *Sweep) sumChunk(w *worker, from, to int) error {
	at, y := s.pass.At, s.pass.Data.Y[from:to]
	k, err := w.kernel.Evaluate(kernel.Query{X: s.pass.Data.X.RowRange(from, to), Z: at.Inducing, Diagonal: true})
	if err != nil {
		return err
	}
	a, unexplained := s.rowsOfA(w, from, k.Block), s.unexplained[from:to]
	uniform := !s.pass.Corrected && s.pass.Data.Weights == nil
	for i := range a.Rows {
		row := a.Row(i)
		if unexplained[i] = k.Diagonal[i]; !s.raw {
			// Rounding below zero would reward the parameters that cause it.
			unexplained[i] = max(k.Diagonal[i]-vec.Dot(row, row), 0)
		}
		noise := at.Noise / s.weight(from+i)
		if s.pass.Corrected {
			noise += unexplained[i]
		}
		if s.weight(from+i) > 0 {
			vec.Axpy(y[i]/noise, row, w.sums.B)
			w.sums.YY += y[i] * y[i] / noise
			w.sums.Rows++
			if !uniform {
				w.sums.LogNoise += math.Log(noise)
			}
		}
		if !uniform {
			vec.Scale(k.Block.Row(i), 1/math.Sqrt(noise), row)
		}
	}
	if weights := s.pass.Data.Weights; weights != nil {
		w.sums.Unexplained += vec.Dot(weights[from:to], unexplained)
	} else {
		w.sums.Unexplained += vec.Sum(unexplained)
	}
	if uniform {
		w.addSquare(1/at.Noise, a)
		w.sums.LogNoise += float64(len(y)) * math.Log(at.Noise)
	} else {
		w.addSquare(1, k.Block)
	}
	return nil
}

func (s *Sweep) weight(row int) float64 {
	if s.pass.Data.Weights == nil {
		return 1
	}
	return s.pass.Data.Weights[row]
}

func checkWeights(data train.Data) error {
	if data.Weights != nil && len(data.Weights) != len(data.Y) {
		return fmt.Errorf("%d weights were given for %d rows", len(data.Weights), len(data.Y))
	}
	for i, w := range data.Weights {
		if !(w >= 0) || math.IsInf(w, 1) {
			return fmt.Errorf("row %d has the weight %g; give a finite one, of 0 or more", i, w)
		}
	}
	return nil
}
