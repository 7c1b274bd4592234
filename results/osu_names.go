package results

import (
	"slices"
	"strings"
)

// OSUWindowSize is how many operations OSU's bandwidth programs, and ours, have in flight.
const OSUWindowSize = 64

// OSUProgram pairs a program of the OSU Micro-Benchmarks with the bench that does its job.
type OSUProgram struct {
	Name  string
	Point Point // the bench, and the modes that the program has by default
	// Divides is set if the program's size is that of all ranks' blocks together, and ours that of one.
	Divides bool

	title string // the words of OSU's title that matter
}

// OSUPrograms is the one table of names, for reading OSU's output and for running in its place.
var OSUPrograms = slices.Concat([]OSUProgram{
	osuMessages("latency", "latency", "Latency"),
	osuMessages("bw", "bw", "Bandwidth"),
	osuMessages("bibw", "bibw", "Bi-Directional Bandwidth"),
	osuMessages("multi_lat", "multi_latency", "Multi Latency"),
	osuMessages("mbw_mr", "message_rate", "Multiple Bandwidth / Message Rate"),
	osuMessages("latency_persistent", "latency_persistent", "Latency Persistent"),
	osuMessages("bw_persistent", "bw_persistent", "Bandwidth Persistent"),

	osuOneSided("put_latency", "put", "MPI_Put", "flush", "allocate", 1),
	osuOneSided("get_latency", "get", "MPI_Get", "flush", "allocate", 1),
	osuOneSided("acc_latency", "acc", "MPI_Accumulate", "flush", "allocate", 1),
	osuOneSided("get_acc_latency", "get_acc", "MPI_Get_accumulate", "lock", "create", 1),
	osuOneSided("fop_latency", "fop", "MPI_Fetch_and_op", "flush", "allocate", 1),
	osuOneSided("cas_latency", "cas", "MPI_Compare_and_swap", "flush", "allocate", 1),
	osuOneSided("put_bw", "put_bw", "MPI_Put Bandwidth", "flush", "allocate", OSUWindowSize),
	osuOneSided("get_bw", "get_bw", "MPI_Get Bandwidth", "flush", "allocate", OSUWindowSize),
	osuOneSided("put_bibw", "put_bibw", "MPI_Put Bi-directional Bandwidth", "pscw", "allocate", OSUWindowSize),
},
	osuCollective("barrier", "barrier", "Barrier"),
	osuCollective("bcast", "bcast", "Broadcast"),
	osuCollective("reduce", "reduce", "Reduce"),
	osuCollective("allreduce", "allreduce", "Allreduce"),
	osuCollective("reduce_scatter", "reduce_scatterv", "Reduce_scatter"),
	osuCollective("reduce_scatter_block", "reduce_scatter", "Reduce_scatter_block"),
	osuCollective("gather", "gather", "Gather"),
	osuCollective("gatherv", "gatherv", "Gatherv"),
	osuCollective("scatter", "scatter", "Scatter"),
	osuCollective("scatterv", "scatterv", "Scatterv"),
	osuCollective("allgather", "allgather", "Allgather"),
	osuCollective("allgatherv", "allgatherv", "Allgatherv"),
	osuCollective("alltoall", "alltoall", "All-to-All"),
	osuCollective("alltoallv", "alltoallv", "All-to-Allv"),
)

// OSUSyncNames and OSUWindowNames give our modes as OSU prints them.
var (
	OSUSyncNames = map[string]string{
		"lock": "MPI_Win_lock/unlock", "flush": "MPI_Win_flush", "flush_local": "MPI_Win_flush_local",
		"lock_all": "MPI_Win_lock_all/unlock_all", "pscw": "MPI_Win_post/start/complete/wait", "fence": "MPI_Win_fence",
	}
	OSUWindowNames = map[string]string{"create": "MPI_Win_create", "allocate": "MPI_Win_allocate", "dynamic": "MPI_Win_create_dynamic"}
)

// FindOSUProgram looks a program up by a name such as "osu_latency".
func FindOSUProgram(name string) (OSUProgram, bool) {
	at := slices.IndexFunc(OSUPrograms, func(p OSUProgram) bool { return p.Name == name })
	if at < 0 {
		return OSUProgram{}, false
	}
	return OSUPrograms[at], true
}

// AllRanks reports whether every rank takes part, and not just two.
func (p OSUProgram) AllRanks() bool {
	return p.Point.Suite == "coll" || p.Point.Bench == "multi_latency" || p.Point.Bench == "message_rate"
}

func osuMessages(name, bench, title string) OSUProgram {
	return OSUProgram{Name: "osu_" + name, title: titleKey(title), Point: Point{Suite: "p2p", Bench: bench}}
}

func osuOneSided(name, bench, title, sync, window string, ops int) OSUProgram {
	return OSUProgram{Name: "osu_" + name, title: titleKey(title), Point: Point{Suite: "rma", Bench: bench, Sync: sync, Window: window, OpsPerEpoch: ops}}
}

// osuCollective returns the blocking, the non-blocking and the persistent program.
func osuCollective(name, bench, title string) []OSUProgram {
	divides := strings.HasPrefix(name, "reduce_scatter")
	return []OSUProgram{
		{"osu_" + name, Point{Suite: "coll", Bench: bench, Form: "blocking"}, divides, titleKey(title)},
		{"osu_i" + name, Point{Suite: "coll", Bench: "i" + bench}, divides, titleKey("Non-blocking " + title)},
		{"osu_" + name + "_persistent", Point{Suite: "coll", Bench: bench, Form: "persistent"}, divides, titleKey("Persistent " + title)},
	}
}

// titleKey drops what differs between OSU's versions and programs: case, hyphens, the order of words, and filler.
func titleKey(title string) string {
	words := filter(strings.Fields(strings.ToLower(strings.ReplaceAll(title, "-", ""))), func(word string) bool {
		return !slices.Contains([]string{"mpi", "latency", "personalized", "exchange"}, word)
	})
	slices.Sort(words)
	return strings.Join(words, " ")
}
