package engine

import "github.com/gobench/gobench/runtime/internal/sys"

// hugePages asks for huge pages under the private memory that neighbours copy most. The kernel
// pins each page of a single copy, and on small pages that takes as long as the copy itself.
type hugePages struct {
	regions *[2048]hugeRegion // by the low bits of their number
}

type hugeRegion struct {
	number   uintptr
	debt     int32 // bytes to go until it is worth asking
	huge     bool
	refusals uint8
}

const (
	// firstDebt is about as much traffic as loses the time that asking takes.
	firstDebt = 8 << 20
	// It is asked for again after a refusal, which often passes, and now and then in case the Go
	// runtime has split the page since, which costs little if it has not.
	refusedDebt, grantedDebt, mostRefusals = 1 << 20, 32 << 20, 10
	mostAskedAtOnce                        = 16
)

// carry counts a transfer of b, and reports whether all of it lies on huge pages.
func (h *hugePages) carry(b []byte) (huge bool) {
	if h.regions == nil {
		h.regions = new([2048]hugeRegion)
	}
	huge, asked := true, 0
	for at, end := sys.Address(b), sys.Address(b)+uintptr(len(b)); at < end; {
		number := at / sys.HugePageSize
		next := min(end, (number+1)*sys.HugePageSize)
		r := &h.regions[number%uintptr(len(h.regions))]
		if r.number != number {
			*r = hugeRegion{number: number, debt: firstDebt}
		}
		if r.debt = max(0, r.debt-int32(next-at)); r.debt == 0 && asked < mostAskedAtOnce {
			asked++
			if r.huge, r.debt = sys.Collapse(number*sys.HugePageSize), grantedDebt; !r.huge {
				r.debt = refusedDebt << r.refusals
				r.refusals = min(r.refusals+1, mostRefusals)
			}
		}
		huge, at = huge && r.huge, next
	}
	return huge
}

// Carry says that a neighbour is about to copy b, of this rank's memory. The caller holds the lock.
func (e *Engine) Carry(b []byte) {
	if e.host.Heap.Locate(b) == 0 {
		e.huge.carry(b)
	}
}
