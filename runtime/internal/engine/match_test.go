package engine

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// Both queues must give the answer of a plain list that is searched from its oldest entry.
func TestQueuesAgreeWithALinearSearch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	some := func(wildcards bool) envelope {
		e := envelope{uint64(random.IntN(2)), random.Int32N(3), random.Int32N(12)}
		if wildcards && random.IntN(4) == 0 {
			return e.widen(random.IntN(patternCount))
		}
		return e
	}
	for _, isMessage := range []bool{true, false} {
		var q queue[int]
		var list []*entry[int]
		everIndexed := false
		for step := range 50_000 {
			if growing := step/500%2 == 0; random.IntN(3) == 0 || growing && random.IntN(2) == 0 {
				list = append(list, &entry[int]{envelope: some(!isMessage), item: &step})
				q.add(list[len(list)-1])
				continue
			}
			key := some(isMessage)
			find, matches := q.findReceive, func(e *entry[int]) bool { return e.accepts(key) }
			if isMessage {
				find, matches = q.findMessage, func(e *entry[int]) bool { return key.accepts(e.envelope) }
			}
			got, want := find(key), slices.IndexFunc(list, matches)
			if slices.Index(list, got) != want {
				t.Fatalf("step %d: %+v found entry %d, want %d", step, key, slices.Index(list, got), want)
			}
			everIndexed = everIndexed || len(q.index) > 0
			if got != nil {
				q.remove(got, isMessage)
				list = slices.Delete(list, want, want+1)
			}
		}
		if all := q.where(isMessage, func(*entry[int]) bool { return true }); len(all) != len(list) || q.count != len(list) || !everIndexed {
			t.Errorf("the queue lists %d and counts %d of %d entries; index used: %v", len(all), q.count, len(list), everIndexed)
		}
	}
}

func TestFifoAgreesWithASlice(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	var q fifo[int]
	var want []*int
	for step := range 5000 {
		switch choice := random.IntN(7); {
		case choice < 4 || len(want) == 0:
			want = append(want, &step)
			q.push(&step)
		case choice < 6:
			want = want[1:]
			q.pop()
		default:
			i := random.IntN(len(want))
			q.remove(want[i])
			want = slices.Delete(want, i, i+1)
		}
		if q.count != len(want) || len(want) > 0 && (q.first() != want[0] || *q.at(q.count - 1) != want[q.count-1]) {
			t.Fatalf("step %d: the queue differs", step)
		}
	}
}
