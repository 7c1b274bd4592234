package job

import (
	"net/netip"
	"slices"

	"github.com/gobench/gobench/runtime/internal/engine"
	"github.com/gobench/gobench/runtime/internal/shm"
	"github.com/gobench/gobench/runtime/internal/sys"
	"github.com/gobench/gobench/runtime/internal/tcp"
)

// member is a rank on its way into a job. Every rank must have taken one step before any takes the next.
type member struct {
	rank     int
	census   *census
	settings *Settings
	space    *shm.Space

	neighbours []int
	listener   *tcp.Listener // nil if all ranks share memory
	pipe       *sys.Pipe
	host       *shm.Host
}

// prepare listens on the addresses, if the job needs that. The first rank of an island returns its segment.
func (m *member) prepare(addresses func() ([]netip.Addr, error)) (*shm.Segment, error) {
	if m.neighbours = m.census.neighbours(m.rank); len(m.neighbours) < len(m.census.Island) {
		own, err := addresses()
		if err == nil {
			m.listener, err = tcp.Listen(own)
		}
		if err == nil {
			m.pipe, err = sys.NewPipe()
		}
		if err != nil {
			return nil, err
		}
	}
	if m.neighbours[0] != m.rank {
		return nil, nil
	}
	return shm.CreateHost(m.space, len(m.neighbours), m.settings.Geometry(len(m.neighbours)))
}

func (m *member) join(segment *shm.Segment) (err error) {
	local, count := slices.Index(m.neighbours, m.rank), len(m.neighbours)
	m.host, err = shm.Join(m.space, segment, local, count, m.settings.Geometry(count), m.settings.Access)
	if err == nil && m.pipe != nil {
		m.host.Neighbour(local).Bell().UsePipe(m.pipe)
	}
	return err
}

// start returns the rank's engine. The function lost is told of a connection that fails.
func (m *member) start(oneProcess bool, lookUp func(rank int) ([]netip.AddrPort, error), lost func(error)) *engine.Engine {
	config := engine.Config{
		Rank: m.rank, Placement: m.census.Placement, Host: m.host, Limits: m.settings.Limits, Pipe: m.pipe,
		Crowding: m.census.Crowding[m.census.Island[m.rank]], AnyCrowded: slices.Max(m.census.Crowding) > 1,
		OneProcess: oneProcess,
	}
	if m.listener != nil {
		network := tcp.New(m.listener, tcp.Config{
			Rank: m.rank, Hosts: m.census.hostOfEachRank(), LookUp: lookUp, Secret: m.census.Secret,
			Timeout: m.settings.HostTimeout, MaxFrame: m.settings.TCPFrame,
			Wake: m.host.Neighbour(slices.Index(m.neighbours, m.rank)).Bell().Ring, Fail: lost,
		})
		if watched := m.census.watched(m.rank); watched >= 0 {
			network.Connect(watched)
		}
		config.Network = network
	}
	return engine.New(config)
}
