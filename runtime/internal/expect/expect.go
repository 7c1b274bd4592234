// Package expect holds the assertions of tests that run on ranks. A failed one panics, which ends
// the job and reports the line.
package expect

import (
	"errors"
	"fmt"
	"slices"
)

// OK expects no error.
func OK(err error) {
	if err != nil {
		panic(err)
	}
}

// Value expects no error, and returns the value beside it.
func Value[T any](value T, err error) T {
	OK(err)
	return value
}

// Err returns the error of a call that has a value too.
func Err[T any](_ T, err error) error { return err }

// Is expects an error that wraps want.
func Is(err, want error) {
	if !errors.Is(err, want) {
		panic(fmt.Sprintf("got the error %v, want %v", err, want))
	}
}

// Equal expects two equal values.
func Equal[T comparable](got, want T) {
	if got != want {
		panic(fmt.Sprintf("got %+v, want %+v", got, want))
	}
}

// Same expects two equal slices.
func Same[T comparable](got, want []T) {
	if slices.Equal(got, want) {
		return
	}
	const shown = 8
	i := 0
	for i < min(len(got), len(want)) && got[i] == want[i] {
		i++
	}
	panic(fmt.Sprintf("from element %d on, got %v, want %v", i, got[i:min(len(got), i+shown)], want[i:min(len(want), i+shown)]))
}
