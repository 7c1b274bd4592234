package shm

import "slices"

// Beside its rings, a pair of ranks has batons: buffers that pass to whoever has just read them.
// That rank has the lines in its own cache, so its answer is written without taking any from the
// other's, which saves up to half of the time. Each rank starts with one long baton and several
// short ones, and uses the bulk area while it has none that fits.
type batons struct {
	buffers [][]byte    // the lower rank's first, each rank's long one before its short ones
	held    [2][]uint32 // short and long ones that this rank has, the one read last on top
}

const shortBaton = 4 << 10

// placeBatons lays out the batons with which the writer of a ring starts.
func placeBatons(p *Plan, bulk int) [][]byte {
	buffers := [][]byte{Place[byte](p, bulk/8)}
	if bulk/8 > shortBaton {
		for range bulk / 4 / shortBaton {
			buffers = append(buffers, Place[byte](p, shortBaton))
		}
	}
	return buffers
}

func newBatons(own, other [][]byte, lower bool) batons {
	b, first := batons{buffers: slices.Concat(own, other)}, 0
	if !lower {
		b.buffers, first = slices.Concat(other, own), len(other)
	}
	b.held = [2][]uint32{make([]uint32, 0, len(b.buffers)), make([]uint32, 0, 2)}
	for i := range own {
		b.receive(uint32(first + i))
	}
	return b
}

// fitting returns the stack from which a message takes its baton, or nil.
func (b *batons) fitting(length int) *[]uint32 {
	const fewLines = 1 << 10 // these come faster from the bulk area, where the processor reads ahead
	switch longest := len(b.buffers[0]); {
	case length <= min(fewLines, longest/2) || length > longest:
	case length <= shortBaton && len(b.held[0]) > 0:
		return &b.held[0]
	case len(b.held[1]) > 0:
		return &b.held[1]
	}
	return nil
}

func (b *batons) take(length int) uint32 {
	stack := b.fitting(length)
	last := len(*stack) - 1
	id := (*stack)[last]
	*stack = (*stack)[:last]
	return id
}

func (b *batons) receive(id uint32) {
	stack := &b.held[0]
	if len(b.buffers[id]) == len(b.buffers[0]) {
		stack = &b.held[1]
	}
	*stack = append(*stack, id)
}
