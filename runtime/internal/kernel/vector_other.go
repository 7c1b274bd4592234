//go:build !amd64 && !arm64

package kernel

func supportedSets() []*instructionSet { return nil }

func enter(loop, *byte, *byte, *byte, int) { panic("kernel: no assembly on this architecture") }
