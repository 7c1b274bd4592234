package shape

// Run is Count pieces of Len bytes, the first at Offset and each Stride after the last.
type Run struct{ Offset, Len, Stride, Count int }

// Runs reports the pieces that hold packed bytes [at, at+n), for elements of
// elem bytes, until yield returns false. They come in order, and pieces that
// touch are merged. A run of one piece has its length as its stride.
func (s *Shape) Runs(elem, at, n int, yield func(Run) bool) {
	if n == 0 {
		return
	}
	emit := func(r Run) bool {
		if r.Count == 1 {
			r.Stride = r.Len
		}
		return r.Count == 0 || yield(r)
	}
	var held Run // kept back, as its last piece may touch the next run's first
	finished := s.root.eachRun(elem, s.first*elem, at, n, func(next Run) bool {
		if last := held.Offset + (held.Count-1)*held.Stride; held.Count > 0 && last+held.Len == next.Offset {
			held.Count--
			if !emit(held) {
				return false
			}
			held = Run{Offset: last, Len: held.Len + next.Len, Count: 1}
			next.Offset += next.Stride
			if next.Count--; next.Count == 0 {
				return true
			}
		}
		previous := held
		held = next
		return emit(previous)
	})
	if finished {
		emit(held)
	}
}
