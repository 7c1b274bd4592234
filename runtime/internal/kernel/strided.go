package kernel

// CopyStrided copies count blocks of blockLen bytes. Block i starts at
// i*srcStride in src and at i*dstStride in dst.
func CopyStrided(dst []byte, dstStride int, src []byte, srcStride, blockLen, count int) {
	for i := range count {
		Copy(dst[i*dstStride:][:blockLen], src[i*srcStride:][:blockLen])
	}
}
