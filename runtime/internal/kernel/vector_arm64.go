package kernel

var neon instructionSet

// supportedSets returns NEON, without which Go does not run on arm64.
func supportedSets() []*instructionSet { return []*instructionSet{&neon} }

// enter jumps to l with its arguments in registers.
//
//go:noescape
func enter(l loop, dst, a, b *byte, n int)
