//go:build amd64 || arm64

package mem

func read64(o *operands)
func write64(o *operands)
func writeNT64(o *operands)
func copy64(o *operands)
func triad64(o *operands)

func read128(o *operands)
func write128(o *operands)
func writeNT128(o *operands)
func copy128(o *operands)
func triad128(o *operands)
