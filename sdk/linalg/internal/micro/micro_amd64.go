package micro

import "github.com/gpx/gpx/sdk/linalg/internal/isa"

func (t *Tile) run() {
	switch isa.Active {
	case isa.AVX512:
		tileAVX512(t)
	case isa.AVX2:
		tileAVX2(t)
	default:
		for more := true; more; more = t.next() {
			tileGo(t)
		}
	}
}

// transposeFour transposes four rows, whose length is a positive multiple of four.
func transposeFour(dst []float64, dstStride int, src []float64, srcStride, cols int) {
	if isa.Active == isa.Generic {
		transposeGo(dst, dstStride, src, srcStride, 4, cols)
		return
	}
	transposeFourAVX2(dst, dstStride, src, srcStride, cols)
}

//go:noescape
func tileAVX512(t *Tile)

//go:noescape
func tileAVX2(t *Tile)

//go:noescape
func transposeFourAVX2(dst []float64, dstStride int, src []float64, srcStride, cols int)
