// Package simulate predicts what collectives cost. It runs the plans that the
// runtime itself would run, for every rank, on a LogGP machine whose costs may
// change from one range of sizes to the next. Times are in microseconds.
package simulate

// Piece is the cost Alpha + Beta·bytes of the sizes from From on.
type Piece struct {
	From        int
	Alpha, Beta float64
}

// Curve is a cost by size: pieces in ascending order, of which the first also
// covers the sizes below it. An empty curve costs nothing.
type Curve []Piece

// Line returns the curve of a single piece.
func Line(alpha, beta float64) Curve { return Curve{{Alpha: alpha, Beta: beta}} }

// At returns the cost of a size.
func (c Curve) At(bytes int) float64 {
	for i := len(c) - 1; i >= 0; i-- {
		if bytes >= c[i].From || i == 0 {
			return c[i].Alpha + c[i].Beta*float64(bytes)
		}
	}
	return 0
}

// Network is the cost of messages between two ranks.
type Network struct {
	// Latency is L, and the overheads are o at either end.
	Latency, SendOverhead, RecvOverhead float64
	// Gap is g + nG: the least time between two messages that a rank sends, or two that it receives.
	Gap Curve
	// OneWay is the whole time of a lone message, overheads and latency included.
	OneWay Curve
	// Swap takes its place when either rank has other data to move meanwhile.
	Swap Curve
	// Forward takes its place for data that the sender has just written.
	Forward Curve
}

// LogGP returns the network of the plain model, in which n bytes take o + L + nG + o.
func LogGP(latency, overhead, gap, gapPerByte float64) Network {
	message := Line(latency+2*overhead, gapPerByte)
	return Network{
		Latency: latency, SendOverhead: overhead, RecvOverhead: overhead,
		Gap: Line(gap, gapPerByte), OneWay: message, Swap: message, Forward: message,
	}
}

// receiving returns how long the receiver works on a message once its head has arrived.
func (n *Network) receiving(bytes int, busy, fresh bool) float64 {
	whole := n.OneWay.At(bytes)
	var colder float64
	if fresh {
		colder = max(0, n.Forward.At(bytes)-whole)
	}
	if busy {
		whole = n.Swap.At(bytes)
	}
	return max(n.RecvOverhead, whole+colder-n.SendOverhead-n.Latency)
}

// Machine is what a simulation runs on. Every rank has a core and a link of its own.
type Machine struct {
	Network
	// Call is the fixed cost of a collective call.
	Call float64
	// Copy and Reduce are the costs of local work.
	Copy, Reduce Curve
	// PerHost, if above 1, puts so many consecutive ranks on each host, where they talk by OnHost.
	PerHost int
	OnHost  Network
}
