package job

import (
	"encoding/json"
	"fmt"
	"os"
	"strconv"

	"github.com/gobench/gobench/runtime/internal/engine"
	"github.com/gobench/gobench/runtime/internal/pmi"
	"github.com/gobench/gobench/runtime/internal/shm"
	"github.com/gobench/gobench/runtime/internal/sys"
	"github.com/gobench/gobench/runtime/machine"
)

// singleCopyVariable, set to 0, keeps ranks out of each other's private memory.
const singleCopyVariable = "GOBENCH_SINGLE_COPY"

// RunProcess makes this process a rank of the job that its environment describes. It returns
// only if every rank has succeeded.
func RunProcess(body Body) {
	client, err := pmi.Connect()
	if err != nil {
		fmt.Fprintln(os.Stderr, "gobench:", err)
		os.Exit(1)
	}
	e, err := startProcess(client)
	if err != nil {
		client.Abort(1, "cannot start: "+err.Error())
	}
	run(e, body, client.Abort)
	e.Close()
	if err := client.Finalize(); err != nil {
		client.Abort(1, "cannot finish: "+err.Error())
	}
}

func startProcess(client *pmi.Client) (*engine.Engine, error) {
	rank, ranks := client.Rank(), client.Size()
	if ranks > shm.MaxRanks {
		return nil, fmt.Errorf("%d ranks are more than the %d that a host takes", ranks, shm.MaxRanks)
	}
	settings := DefaultSettings(ranks)
	if text := os.Getenv(singleCopyVariable); text != "" {
		allowed, err := strconv.ParseBool(text)
		if err != nil {
			return nil, fmt.Errorf("%s is %q; it must be 0 or 1", singleCopyVariable, text)
		}
		if !allowed {
			settings.Access = shm.Access{}
		}
	}
	if launcher := client.LauncherPID(); launcher != 0 && settings.Access.Read != nil {
		sys.AdmitDescendants(launcher)
	}
	if err := publishProfile(client); err != nil {
		return nil, err
	}
	var space *shm.Space
	if ranks == 1 && !sys.HasSharedMemory {
		space = shm.NewHeapSpace()
	}
	segment, quota, err := shareSegment(client, space, settings.Geometry)
	if err != nil {
		return nil, err
	}
	host, err := join(space, segment, rank, ranks, settings)
	if err != nil {
		return nil, err
	}
	if err := client.Barrier(); err != nil {
		return nil, err
	}
	e := engine.New(engine.Config{
		Rank: rank, Size: ranks, Host: host, Limits: settings.Limits,
		Crowding: crowding(ranks, min(quota, float64(host.CPUs()))),
	})
	return e, adoptProfile(client, e)
}

// hostFacts is what rank 0 tells the others.
type hostFacts struct {
	Name    string
	Segment shm.Ref
	Quota   float64 // in cores
}

func shareSegment(client *pmi.Client, space *shm.Space, geometry shm.Geometry) (segment *shm.Segment, quota float64, err error) {
	const key = "gobench-host"
	name, err := os.Hostname()
	if err != nil {
		return nil, 0, err
	}
	if client.Rank() == 0 {
		if segment, err = shm.CreateHost(space, client.Size(), geometry); err != nil {
			return nil, 0, err
		}
		quota = min(machine.CPUQuota(), shm.MaxRanks)
		text, _ := json.Marshal(hostFacts{name, segment.Ref, quota}) // finite numbers and a string
		if err := client.Put(key, text); err != nil {
			return nil, 0, err
		}
		return segment, quota, client.Barrier()
	}
	if err := client.Barrier(); err != nil {
		return nil, 0, err
	}
	var facts hostFacts
	text, err := client.Get(key)
	if err == nil {
		err = json.Unmarshal(text, &facts)
	}
	if err != nil {
		return nil, 0, err
	}
	if facts.Name != name {
		return nil, 0, fmt.Errorf("rank 0 is on %s and this rank on %s, but a job must fit on one host", facts.Name, name)
	}
	segment, err = space.Open(facts.Segment)
	return segment, facts.Quota, err
}
