package links

import (
	"errors"
	"slices"
	"time"

	"github.com/gobench/gobench/runtime/mpi"
)

const (
	probeTime    = 15 * time.Millisecond // for each figure and direction, unless the fewest samples take longer
	minPings     = 50
	minTransfers = 4
	pingBytes    = 8
	firstBytes   = 128 << 10
	largestBytes = 4 << 20
	longEnough   = 10 * time.Millisecond // a transfer that takes this long need not be larger

	idle = -1 // the partner of a host that sits a round out
)

const (
	tagProbe = iota
	tagDone
)

// measure surveys the links between the hosts of a job, using the first rank of
// each. It is collective, and returns the survey on rank 0 and nil elsewhere.
func measure(world *mpi.Comm, factor float64) (*Survey, error) {
	var hosts []string
	color := mpi.Undefined
	for rank := range world.Size() {
		if name := world.HostName(rank); !slices.Contains(hosts, name) {
			if hosts = append(hosts, name); rank == world.Rank() {
				color = 0
			}
		}
	}
	if len(hosts) < 2 {
		return nil, errOneHost
	}
	leaders, err := world.Split(color, world.Rank())
	if err != nil || color == mpi.Undefined {
		return nil, err
	}
	survey, err := newProber(leaders).survey(hosts, factor)
	if err != nil {
		return nil, err
	}
	return survey, leaders.Free()
}

// errOneHost reports a job that has no links to measure.
var errOneHost = errors.New("links needs two hosts or more: give --hosts or --hostfile, or start it on several with srun or mpiexec")

// prober is one host's part in a survey. Rank 0 calls the rounds.
type prober struct {
	comm   *mpi.Comm
	buffer []byte
}

func newProber(comm *mpi.Comm) prober {
	return prober{comm, slices.Repeat([]byte{1}, largestBytes)} // written, so that its pages exist
}

func (p prober) survey(hosts []string, factor float64) (*Survey, error) {
	if p.comm.Rank() != 0 {
		for partners := make([]int, len(hosts)); ; {
			if _, played, err := p.play(partners); err != nil || !played {
				return nil, err
			}
		}
	}
	survey, err := take(hosts, factor, p.call)
	if err == nil {
		_, _, err = p.play(p.partners(nil))
	}
	return survey, err
}

func (p prober) partners(round []Pair) []int {
	partners := slices.Repeat([]int{idle}, p.comm.Size())
	for _, pair := range round {
		partners[pair[0]], partners[pair[1]] = pair[1], pair[0]
	}
	return partners
}

func (p prober) call(round []Pair) (speeds []Speed, err error) {
	outward, _, err := p.play(p.partners(round))
	if err != nil {
		return nil, err
	}
	for _, pair := range round {
		a, b := outward[pair[0]], outward[pair[1]]
		speeds = append(speeds, Speed{min(a.LatencyUS, b.LatencyUS), min(a.MBPerS, b.MBPerS)})
	}
	return speeds, nil
}

// play runs the round that rank 0 announces, and gives rank 0 each host's speed
// towards its partner. A round in which all are idle ends the survey.
func (p prober) play(partners []int) (outward []Speed, played bool, err error) {
	if err := mpi.Bcast(p.comm, partners, 0); err != nil || slices.Max(partners) == idle {
		return nil, false, err
	}
	self, own := p.comm.Rank(), Speed{}
	if peer := partners[self]; peer != idle {
		for _, sender := range []int{min(self, peer), max(self, peer)} {
			if sender == self {
				own, err = p.probe(peer)
			} else {
				err = p.answer(peer)
			}
			if err != nil {
				return nil, false, err
			}
		}
	}
	if self == 0 {
		outward = make([]Speed, len(partners))
	}
	return outward, true, mpi.Gather(p.comm, outward, []Speed{own}, 0)
}

func (p prober) probe(peer int) (Speed, error) {
	pings, err := p.sample(peer, pingBytes, minPings)
	if err != nil {
		return Speed{}, err
	}
	ping := pings[0] // a busy host delays most pings, but seldom all
	size := firstBytes
	for ; size < largestBytes; size *= 2 {
		took, err := p.roundTrip(peer, size)
		if err != nil {
			return Speed{}, err
		}
		if took > max(longEnough, 20*ping) {
			break
		}
	}
	transfers, err := p.sample(peer, size, minTransfers)
	if err != nil {
		return Speed{}, err
	}
	transfer := transfers[len(transfers)/4] // the fastest may have ridden a rate limiter's burst
	return Speed{ping.Seconds() * 1e6 / 2, float64(size) / 1e6 / transfer.Seconds()}, mpi.Send(p.comm, p.buffer[:0], peer, tagDone)
}

// sample returns the times of round trips, shortest first.
func (p prober) sample(peer, size, fewest int) (times []time.Duration, err error) {
	for began := mpi.Now(); len(times) < fewest || mpi.Now()-began < probeTime; {
		took, err := p.roundTrip(peer, size)
		if err != nil {
			return nil, err
		}
		times = append(times, took)
	}
	slices.Sort(times)
	return times, nil
}

func (p prober) roundTrip(peer, size int) (time.Duration, error) {
	began := mpi.Now()
	if err := mpi.Send(p.comm, p.buffer[:size], peer, tagProbe); err != nil {
		return 0, err
	}
	_, err := mpi.Recv(p.comm, p.buffer[:pingBytes], peer, tagProbe)
	return max(1, mpi.Now()-began), err
}

func (p prober) answer(peer int) error {
	for {
		status, err := mpi.Recv(p.comm, p.buffer, peer, mpi.AnyTag)
		if err != nil || status.Tag == tagDone {
			return err
		}
		if err := mpi.Send(p.comm, p.buffer[:pingBytes], peer, tagProbe); err != nil {
			return err
		}
	}
}
