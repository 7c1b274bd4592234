package mpi

import (
	"github.com/gobench/gobench/runtime/internal/comm"
	"github.com/gobench/gobench/runtime/internal/shape"
	"github.com/gobench/gobench/runtime/layout"
)

// Option is an optional argument of a call. A call refuses an option that it has no use for.
type Option comm.Option

// From selects the elements that a call reads from its source. A nil layout selects all.
func From(l *layout.Layout) Option {
	return Option(comm.ShapeOption(comm.FromOption, (*shape.Shape)(l)))
}

// Into selects the elements that a call writes in its destination. A nil layout selects all.
func Into(l *layout.Layout) Option {
	return Option(comm.ShapeOption(comm.IntoOption, (*shape.Shape)(l)))
}
