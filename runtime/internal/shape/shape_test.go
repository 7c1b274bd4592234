package shape

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

func TestMeasuresAgreeWithOffsets(t *testing.T) {
	forModels(t, 20000, func(_ *rand.Rand, m model) error {
		s, size := m.shape, len(m.offsets)
		ascending := slices.IsSorted(m.offsets) && !m.overlaps()
		dense, start := ascending, 0
		if size > 0 && ascending {
			if dense = m.span()-m.offsets[0] == size; dense {
				start = m.offsets[0]
			}
		}
		gotStart, gotDense := s.Dense()
		got := []any{s.Err(), s.Size(), s.Extent(), s.Span(), s.Ascending(), s.Overlaps(), gotDense, gotStart}
		want := []any{nil, size, m.extent, m.span(), ascending, m.overlaps(), dense, start}
		if !slices.Equal(got, want) {
			return fmt.Errorf("error, size, extent, span, ascending, overlaps, dense, start = %v, want %v", got, want)
		}
		return nil
	})
}

func TestRunsAreOrderedAndMerged(t *testing.T) {
	forModels(t, 4000, func(r *rand.Rand, m model) error {
		elem := pick(r, 1, 3, 8)
		want := m.byteOffsets(elem)
		at, n := randomRange(r, len(want))
		var got []int
		runs, touching := 0, false
		m.shape.Runs(elem, at, n, func(run Run) bool {
			for i := range run.Count {
				offset := run.Offset + i*run.Stride
				touching = touching || len(got) > 0 && got[len(got)-1]+1 == offset
				got = appendRange(got, offset, run.Len)
			}
			runs++
			return true
		})
		if touching || !slices.Equal(got, want[at:at+n]) {
			return fmt.Errorf("Runs(%d, %d, %d) = %v, unmerged: %t", elem, at, n, got, touching)
		}
		calls, limit := 0, 1+r.IntN(runs+1)
		m.shape.Runs(elem, at, n, func(Run) bool { calls++; return calls < limit })
		if calls != min(limit, runs) {
			return fmt.Errorf("%d calls after stopping at %d of %d", calls, limit, runs)
		}
		return nil
	})
}

func TestBeforeCountsLowerBytes(t *testing.T) {
	forModels(t, 4000, func(r *rand.Rand, m model) error {
		if !m.shape.Ascending() {
			return nil
		}
		elem := pick(r, 1, 3, 8)
		offsets := m.byteOffsets(elem)
		for range 30 {
			offset := r.IntN(m.span()*elem+10) - 2
			if want, _ := slices.BinarySearch(offsets, offset); m.shape.Before(elem, offset) != want {
				return fmt.Errorf("Before(%d, %d) = %d, want %d", elem, offset, m.shape.Before(elem, offset), want)
			}
		}
		return nil
	})
}

func collectRuns(s *Shape, elem, at, n int) (runs []Run) {
	s.Runs(elem, at, n, func(r Run) bool { runs = append(runs, r); return true })
	return runs
}

func ones(n int) []int { return slices.Repeat([]int{1}, n) }

func TestRegularShapesBecomeOneRun(t *testing.T) {
	for name, c := range map[string]struct {
		shape *Shape
		want  Run
	}{
		"touching blocks":  {Strided(5, 3, 3, nil), Run{0, 15, 15, 1}},
		"nested strides":   {Contiguous(4, Resized(6, Strided(3, 1, 2, nil))), Run{0, 1, 2, 12}},
		"even indices":     {Indexed(ones(6), []int{4, 5, 8, 9, 12, 13}, nil), Run{4, 2, 4, 3}},
		"whole planes":     {Subarray([]int{9, 4, 5}, []int{2, 4, 5}, []int{1, 0, 0}, nil), Run{20, 40, 40, 1}},
		"face of a cube":   {Subarray([]int{9, 4, 5}, []int{9, 4, 1}, []int{0, 0, 4}, nil), Run{4, 1, 5, 36}},
		"equal neighbours": {Concat(Resized(40, Strided(20, 1, 2, nil)), Strided(20, 1, 2, nil)), Run{0, 1, 2, 40}},
	} {
		if got := collectRuns(c.shape, 1, 0, c.shape.Size()); !reflect.DeepEqual(got, []Run{c.want}) {
			t.Errorf("%s: runs %v, want %v", name, got, c.want)
		}
	}
}

func TestSeekInHugeTiling(t *testing.T) {
	const elem, tiles, tile = 8, math.MaxInt / 80, 1_000_000_000_000
	view := Contiguous(tiles, Resized(10, Indexed([]int{2, 1}, []int{1, 7}, nil)))
	if got, want := view.Before(elem, (tile*10+7)*elem+3), (tile*3+2)*elem+3; got != want {
		t.Errorf("Before = %d, want %d", got, want)
	}
	want := []Run{{(tile*10 + 7) * elem, 8, 8, 1}, {(tile*10 + 11) * elem, 9, 9, 1}}
	if got := collectRuns(view, elem, (tile*3+2)*elem, 17); !reflect.DeepEqual(got, want) {
		t.Errorf("Runs = %v, want %v", got, want)
	}
}

// Each case has far more pieces than the search has steps, or more pairs of them.
func TestOverlapsOfLargeShapes(t *testing.T) {
	const n, few = 1_000_000_000, 50_000
	column := func(rows, columns int) *Shape { return Resized(1, Strided(rows, 1, columns, nil)) }
	order := rand.New(rand.NewPCG(1, 0)).Perm(few)
	twice := append(slices.Clone(order), order[few/2])
	var columns []*Shape
	var rows []int
	for _, i := range order {
		columns, rows = append(columns, column(n, few)), append(rows, i*n)
	}
	evens := Resized(1, Strided(n, 1, 2, nil))
	for name, c := range map[string]struct {
		shape *Shape
		want  bool
	}{
		"transpose":            {Contiguous(n, column(n, n)), false},
		"one column too many":  {Contiguous(n+1, column(n, n)), true},
		"axes reversed":        {Contiguous(1e6, Resized(1, Contiguous(1e6, Resized(1e6, column(1e6, 1e12))))), false},
		"shuffled indices":     {Indexed(ones(few), order, nil), false},
		"an index twice":       {Indexed(ones(few+1), twice, nil), true},
		"shuffled columns":     {Indexed(ones(few), order, column(n, few)), false},
		"a column twice":       {Indexed(ones(few+1), twice, column(n, few)), true},
		"separate columns":     {Concat(append(columns[:few-2:few-2], Resized(1, new(Shape)), columns[0])...), false},
		"shuffled rows turned": {Contiguous(n, Resized(1, Indexed(ones(few), rows, nil))), false},
		"evens, then odds":     {Concat(evens, Strided(n-1, 1, 2, nil)), false},
		"evens twice":          {Concat(Resized(2*n-2, evens), Strided(n-1, 1, 2, nil)), true},
	} {
		if c.shape.Err() != nil || c.shape.Overlaps() != c.want {
			t.Errorf("%s: overlaps %t, want %t (error: %v)", name, c.shape.Overlaps(), c.want, c.shape.Err())
		}
	}
}

func TestUndecidedSearchCountsAsOverlap(t *testing.T) {
	disjoint := Concat(Resized(1, Strided(100, 1, 4, nil)), Strided(100, 1, 6, nil))
	if disjoint.Overlaps() {
		t.Error("even and odd offsets overlap")
	}
	s := overlapSearch{regions: map[*node]region{}, steps: searchSteps - 10}
	if !s.overlaps(s.regionOf(partOf(0, disjoint.root))) {
		t.Error("a search that ran out of steps cleared the shape")
	}
}
