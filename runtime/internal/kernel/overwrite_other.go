//go:build !amd64 || race

package kernel

// Overwrite is Copy into memory that another core's cache holds.
func Overwrite(dst, src []byte) { Copy(dst, src) }
