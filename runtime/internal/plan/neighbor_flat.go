package plan

// neighborAllgatherFlat and neighborAlltoallFlat start the receives from all
// sources and the sends to all destinations at once. Repeated edges pair up in
// the order of the lists.
//
// Source: the MPI standard's definition of the neighbourhood collectives.
// Restrictions: not in place.
// Cost: d(α + nβ) for d neighbours, with the latencies overlapping.
func neighborAllgatherFlat(b *builder) {
	b.recvFromNeighbors()
	for _, peer := range b.Neighbors.Destinations {
		if peer >= 0 {
			b.send(peer, b.src, b.Count)
		}
	}
}

func neighborAlltoallFlat(b *builder) {
	b.recvFromNeighbors()
	src := b.source()
	for i, peer := range b.Neighbors.Destinations {
		if peer >= 0 {
			b.sendBlock(peer, &src, i)
		}
	}
}

func (b *builder) recvFromNeighbors() {
	dst := b.dest()
	for i := range b.Neighbors.Sources {
		// In a periodic dimension of size 1 or 2 both neighbours are one rank.
		// What it sends first, downwards, arrives here from above.
		if b.Neighbors.Cartesian {
			i ^= 1
		}
		if peer := b.Neighbors.Sources[i]; peer >= 0 {
			b.recvBlock(peer, &dst, i)
		}
	}
}
