//go:build !amd64

package micro

func transposeFour(dst []float64, dstStride int, src []float64, srcStride, cols int) {
	transposeGo(dst, dstStride, src, srcStride, 4, cols)
}
