package engine

import (
	"cmp"
	"sync"
	"time"

	"github.com/gobench/gobench/runtime/internal/shape"
	"github.com/gobench/gobench/runtime/internal/sys"
	"github.com/gobench/gobench/runtime/machine"
)

// Within a host a message takes two copies through the ring, which overlap, or a single one. From
// a private buffer that needs a system call, of some microseconds. Where it starts to pay depends
// on the ring: its lines must change cores, which takes several times longer if those share no
// cache. So receivers time their copies out of the ring, and tell the sender when it is slow.
const (
	// slowRingFactor lowers Limits.SingleCopy for a slow ring, and exchangeFactor for a sender that is
	// receiving too, and so has no core to spare for the second copy.
	slowRingFactor, exchangeFactor = 8, 3
	// slowRing is in bytes a nanosecond, after the first line has come. It takes slowSamples in a
	// row, since a page fault is slow too.
	slowRing, firstLine, slowSamples = 16, 100 * time.Nanosecond, 3
	// One in samplePeriod frames is timed, and one in retryPeriod messages tries a slow ring again.
	samplePeriod, retryPeriod = 16, 128
)

// singleCopyPlace returns where the receiver should copy a message from, or the zero place if it
// should go through the link.
func (e *Engine) singleCopyPlace(p *peer, src *shape.Buffer) place {
	n := len(src.Data)
	if src.Shape != nil || p.neighbour == nil || n <= e.limits.SharedEager {
		return place{}
	}
	if shared := e.host.Heap.Locate(src.Data); shared != 0 {
		return place{sys.Address(src.Data), shared}
	}
	if n <= e.limits.SingleCopy/slowRingFactor || !p.neighbour.Reachable() {
		return place{}
	}
	huge := e.huge.carry(src.Data)
	switch {
	case n >= e.limits.SingleCopy:
	case p.ring.HasBaton(n) && p.backlog.count == 0 && e.mayGoEagerly(p, n):
		return place{}
	case huge && e.posted.count > 0 && n >= e.limits.SingleCopy/exchangeFactor:
	case !p.ring.Slow():
		return place{}
	default:
		if p.retries++; p.retries%retryPeriod == 0 {
			return place{}
		}
	}
	return place{address: sys.Address(src.Data)}
}

// fillFromRing is fill for a frame that continues a message, which it times now and then.
func (e *Engine) fillFromRing(p *peer, r *request, data []byte) {
	p.frames++
	due := p.frames%samplePeriod == 0 || p.slowFrames > 0
	if !due || len(data) < leastPiece || r.buffer.Shape != nil || r.wanted < r.length || p.ring.FromBaton() {
		e.fill(p, r, data)
		return
	}
	before := time.Since(started)
	r.store(data, r.moved)
	if took := time.Since(started) - before - firstLine; int(took)*slowRing < len(data) {
		p.slowFrames = 0
	} else {
		p.slowFrames = min(p.slowFrames+1, slowSamples)
	}
	p.ring.SetSlow(p.slowFrames == slowSamples)
	e.filled(p, r, len(data))
}

// outlastsCache reports whether a matched receive, with those that follow it, is more than the
// caches will hold until it is read. It is then written around them, which spares reading it first.
func (e *Engine) outlastsCache(r *request) bool {
	const leastLength, leastCache = 256 << 10, 4 << 20
	volume := r.length * (1 + min(e.posted.count+e.copying.count, 1024))
	return r.plain() && r.length >= leastLength && volume >= leastCache && volume >= lastCache()/2
}

var lastCache = sync.OnceValue(func() (size int) {
	for _, cache := range machine.Describe().Caches {
		size = max(size, int(cache.Bytes))
	}
	return cmp.Or(size, 32<<20)
})

// prefersRing reports whether a private buffer had better come through the ring after all. The
// kernel's copy can neither reduce nor unpack, nor go around the caches, for which the ring needs a
// sender with nothing else to copy.
func (e *Engine) prefersRing(r *request) bool {
	p := r.from
	if r.plain() && (!r.uncached || e.Crowded() || p.lent > 0) {
		return false
	}
	p.retries++
	return p.slowFrames < slowSamples || p.retries%retryPeriod == 0 || r.buffer.Shape != nil
}
