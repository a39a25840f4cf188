//go:build !amd64

package micro

func transposeFour(dst []float64, dstStride int, src []float64, srcStride, cols int) {
	transposeGo(dst, dstStride, src, srcStride, 4, cols)
}

// DotFour multiplies x, whose length n is a multiple of four, with the first n elements of rows n to n+3
// of a packed lower triangle. l starts at row n.
func DotFour(sums *[4]float64, l, x []float64) { dotFourGo(sums, l, x) }
