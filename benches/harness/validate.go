package harness

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/gobench/gobench/runtime/mpi"
)

// ErrWrongData reports that a benchmark's steps did not leave what they should have.
var ErrWrongData = errors.New("validation failed")

// Number is an element of a benchmark's buffers.
type Number interface {
	byte | int64 | float32 | float64
}

const (
	// period is prime, so that data displaced by a block or a page does not match.
	period = 4093
	// Data values lie from 1 to maxValue, and their sums are exact even in a float32.
	maxValue = 100
)

// poison is what a destination holds until data arrives: -1, or 255 in a byte.
func poison[T Number]() T {
	var zero T
	return zero - 1
}

// Buffer returns n elements of the point's kind of memory, all of them written.
func Buffer[T Number](b *B, n int) []T {
	var buf []T
	if b.Buffers == sharedBuffers && n > 0 {
		buf = Must(mpi.Alloc[T](b.World, n))
		b.Cleanup(func() error { return mpi.Free(b.World, buf) })
	} else {
		buf = make([]T, n)
	}
	Poison(buf)
	return buf
}

// Poison fills buf with a value that no data has.
func Poison[T Number](buf []T) {
	slices.Repeat(Pattern[T]{poison[T]()}, min(len(buf), period)+1).Fill(buf)
}

// Pattern is a run of values that repeats along a buffer.
type Pattern[T Number] []T

// Data returns the pattern that a seed, such as the sending rank, stands for.
// With several seeds it returns the sum of their patterns.
func Data[T Number](seeds ...int) Pattern[T] {
	p := make(Pattern[T], period)
	for _, seed := range seeds {
		random := rand.NewPCG(uint64(seed), period)
		for i := range p {
			p[i] += T(1 + random.Uint64()%maxValue)
		}
	}
	return p
}

// Alternate returns the pattern with every second element left as poison.
func (p Pattern[T]) Alternate() Pattern[T] {
	gapped := slices.Repeat(p, 2)
	for i := 1; i < len(gapped); i += 2 {
		gapped[i] = poison[T]()
	}
	return gapped
}

func (p Pattern[T]) times(factor int) Pattern[T] {
	scaled := make(Pattern[T], len(p))
	for i, value := range p {
		scaled[i] = value * T(factor)
	}
	return scaled
}

// Fill writes the pattern over buf.
func (p Pattern[T]) Fill(buf []T) {
	for piece := range slices.Chunk(buf, len(p)) {
		copy(piece, p)
	}
}

// Buffer returns a [Buffer] that holds the pattern.
func (p Pattern[T]) Buffer(b *B, n int) []T {
	buf := Buffer[T](b, n)
	p.Fill(buf)
	return buf
}

// Compare describes the first element of buf that departs from the pattern.
func (p Pattern[T]) Compare(buf []T) error {
	for at := 0; at < len(buf); at += len(p) {
		piece := buf[at:min(len(buf), at+len(p))]
		if equal(piece, p[:len(piece)]) {
			continue
		}
		for i, got := range piece {
			if got != p[i] {
				return fmt.Errorf("element %d of %d is %v, not %v", at+i, len(buf), got, p[i])
			}
		}
	}
	return nil
}

// equal compares bytes many at a time: they make up the largest buffers.
func equal[T Number](a, b []T) bool {
	if raw, ok := any(a).([]byte); ok {
		return bytes.Equal(raw, any(b).([]byte))
	}
	return slices.Equal(a, b)
}

// Expect says that the steps write the pattern over dst.
func (p Pattern[T]) Expect(b *B, dst []T) {
	Verify(b, dst, Poison, func(int) error { return p.Compare(dst) })
}

// ExpectTotal says that each step adds the pattern to dst.
func (p Pattern[T]) ExpectTotal(b *B, dst []T) {
	Verify(b, dst, Zero, func(steps int) error { return p.times(steps).Compare(dst) })
}

// ExpectFetched says that dst gets such a total as it was before the last step.
func (p Pattern[T]) ExpectFetched(b *B, dst []T) {
	Verify(b, dst, Poison, func(steps int) error { return p.times(steps - 1).Compare(dst) })
}

// Zero is where a total starts.
func Zero[T Number](buf []T) { clear(buf) }

// check is one destination and what it must hold after a pass.
type check struct {
	dst    any // a slice, which tests corrupt
	reset  func()
	verify func(steps int) error
}

// Verify is the general form of [Pattern.Expect]. Before each of Measure's passes
// it calls reset, and once all ranks have finished the pass it calls verify with
// the number of steps that they ran.
func Verify[T Number](b *B, dst []T, reset func(dst []T), verify func(steps int) error) {
	b.checks = append(b.checks, check{dst, func() { reset(dst) }, verify})
}

func (b *B) checkedPass(s schedule, loop func()) {
	for _, c := range b.checks {
		c.reset()
	}
	b.pass(s, loop)
	for _, c := range b.checks {
		if err := c.verify(b.stepsDone); err != nil {
			Check(fmt.Errorf("%w after %d steps: %w", ErrWrongData, b.stepsDone, err))
		}
	}
}
