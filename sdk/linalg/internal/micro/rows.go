package micro

// Transpose sets dst[j·dstStride + i] = src[i·srcStride + j] for i < rows and j < cols.
func Transpose(dst []float64, dstStride int, src []float64, srcStride, rows, cols int) {
	i := 0
	if whole := cols &^ 3; whole > 0 {
		for ; i+4 <= rows; i += 4 {
			transposeFour(dst[i:], dstStride, src[i*srcStride:], srcStride, whole)
			if whole < cols {
				transposeGo(dst[whole*dstStride+i:], dstStride, src[i*srcStride+whole:], srcStride, 4, cols-whole)
			}
		}
	}
	if i < rows && cols > 0 {
		transposeGo(dst[i:], dstStride, src[i*srcStride:], srcStride, rows-i, cols)
	}
}

func transposeGo(dst []float64, dstStride int, src []float64, srcStride, rows, cols int) {
	for i := range rows {
		for j, v := range src[i*srcStride:][:cols] {
			dst[j*dstStride+i] = v
		}
	}
}
