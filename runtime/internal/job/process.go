package job

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"github.com/gobench/gobench/runtime/internal/engine"
	"github.com/gobench/gobench/runtime/internal/pmi"
	"github.com/gobench/gobench/runtime/internal/shm"
	"github.com/gobench/gobench/runtime/internal/sys"
	"github.com/gobench/gobench/runtime/internal/tcp"
)

// process is a rank that is a process, and finds the others through PMI.
type process struct {
	*pmi.Client
	finished atomic.Bool
}

// RunProcess makes this process a rank of the job that its environment describes. It returns
// only if every rank has succeeded.
func RunProcess(body Body) {
	client, err := pmi.Connect()
	if err != nil {
		fmt.Fprintln(os.Stderr, "gobench:", err)
		os.Exit(1)
	}
	p := &process{Client: client}
	e, err := p.start()
	if err != nil {
		p.Abort(1, "cannot start: "+err.Error())
	}
	run(e, body, p.Abort)
	// Closing a connection may discard what is on its way, so none closes until all are through.
	p.finished.Store(true)
	err = p.Barrier()
	e.Close()
	if err := errors.Join(err, p.Finalize()); err != nil {
		p.Abort(1, "cannot finish: "+err.Error())
	}
}

// lost ends the job over a failed connection.
func (p *process) lost(err error) {
	go func() {
		if errors.Is(err, tcp.ErrClosed) {
			time.Sleep(500 * time.Millisecond) // that rank has ended, and its launcher can say why
			if p.finished.Load() {
				return
			}
		}
		p.Abort(1, err.Error())
	}()
}

func (p *process) start() (*engine.Engine, error) {
	settings := DefaultSettings(p.Size())
	env, err := readEnvironment(&settings)
	if err != nil {
		return nil, err
	}
	if err := publishProfile(p.Client); err != nil {
		return nil, err
	}
	m := member{rank: p.Rank(), settings: &settings}
	if m.census, err = p.census(locate(env.host, p.Rank(), env.onlyTCP)); err != nil {
		return nil, err
	}
	if !sys.HasSharedMemory {
		m.space = shm.NewHeapSpace()
	}
	segment, err := m.prepare(func() ([]netip.Addr, error) {
		if slices.Max(m.census.Node) == 0 {
			return tcp.Loopback, nil
		}
		return tcp.Addresses(env.interfaces)
	})
	if err == nil {
		segment, err = p.share(&m, segment)
	}
	if err == nil {
		err = m.join(segment)
	}
	if err == nil {
		err = p.Barrier()
	}
	if err != nil {
		return nil, err
	}
	if launcher := p.LauncherPID(); launcher != 0 && settings.Access.Read != nil && len(m.neighbours) > 1 {
		sys.AdmitDescendants(launcher)
	}
	e := m.start(false, func(rank int) (addresses []netip.AddrPort, err error) {
		err = p.get("addresses", rank, &addresses)
		return addresses, err
	}, p.lost)
	return e, adoptProfile(p.Client, e)
}

// census goes through rank 0, so that the launcher answers a few requests for each rank and not
// one for each pair.
func (p *process) census(own whereabouts) (*census, error) {
	if err := errors.Join(p.put("rank", own), p.Barrier()); err != nil {
		return nil, err
	}
	if p.Rank() == 0 {
		ranks := make([]whereabouts, p.Size())
		for rank := range ranks {
			if err := p.get("rank", rank, &ranks[rank]); err != nil {
				return nil, err
			}
		}
		c, err := takeCensus(ranks)
		if err == nil {
			err = p.put("census", c)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := p.Barrier(); err != nil {
		return nil, err
	}
	c := new(census)
	return c, p.get("census", 0, c)
}

// share publishes what this rank has prepared, and returns its island's segment.
func (p *process) share(m *member, made *shm.Segment) (_ *shm.Segment, err error) {
	if m.listener != nil {
		err = p.put("addresses", m.listener.Addresses)
	}
	if made != nil && err == nil {
		err = p.put("segment", made.Ref)
	}
	if err == nil {
		err = p.Barrier()
	}
	if made != nil || err != nil {
		return made, err
	}
	var ref shm.Ref
	if err := p.get("segment", m.neighbours[0], &ref); err != nil {
		return nil, err
	}
	return m.space.Open(ref)
}

func key(subject string, rank int) string { return fmt.Sprintf("gobench-%s-%d", subject, rank) }

func (p *process) put(subject string, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return p.Put(key(subject, p.Rank()), text)
}

func (p *process) get(subject string, rank int, value any) error {
	text, err := p.Get(key(subject, rank))
	if err != nil {
		return err
	}
	return json.Unmarshal(text, value)
}
