//go:build !amd64 && !arm64

package mem

var byWidth = map[int]kernels{64: portable}
