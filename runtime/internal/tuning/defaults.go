package tuning

import "github.com/gobench/gobench/runtime/internal/plan"

const (
	kib = 1 << 10
	mib = 1 << 20

	// mostOnBoards bounds the shm forms, for which every rank maps every other's board.
	mostOnBoards = 64
	// singleCopies is where messages, which can move with one copy, overtake the shm forms' two.
	singleCopies = 48 * kib

	// pipelineSegment is the segment size of a pipeline that was given none.
	pipelineSegment = 64 * kib
	// reductionSegment keeps a long reduction's partial results in the cache,
	// and its scratch memory small.
	reductionSegment = 512 * kib
)

func upTo(n int) Range { return Range{Max: n} }

// builtIn holds the default rules. The last rule of each collective covers every
// call. They follow the cost models: few rounds for short vectors, few bytes for
// long ones, and few rounds at any length where each may wait for a core. A message
// between hosts costs as much as tens of kilobytes, so there "short" reaches further.
var builtIn = []Rule{
	{Collective: "barrier", Transport: plan.Shm, Ranks: upTo(mostOnBoards), Algorithm: "shm"},
	{Collective: "barrier", Transport: plan.Mixed, Algorithm: "two_level"},
	{Collective: "barrier", Cores: SharedCores, Ranks: Range{Min: 3}, Algorithm: "tree", Radix: 16},
	{Collective: "barrier", Algorithm: "dissemination"},

	{Collective: "bcast", Transport: plan.Shm, Ranks: upTo(2), Cores: OwnCores, Bytes: Range{Min: singleCopies}, Algorithm: "flat"},
	{Collective: "bcast", Transport: plan.Shm, Ranks: upTo(mostOnBoards), Algorithm: "shm"},
	{Collective: "bcast", Transport: plan.Mixed, Bytes: upTo(256 * kib), Algorithm: "two_level"},
	{Collective: "bcast", Transport: plan.Mixed, Algorithm: "two_level_scatter_allgather"},
	{Collective: "bcast", Transport: plan.TCP, Cores: OwnCores, Bytes: upTo(256 * kib), Algorithm: "binomial"},
	{Collective: "bcast", Ranks: upTo(2), Algorithm: "flat"},
	{Collective: "bcast", Cores: SharedCores, Algorithm: "knomial", Radix: 16},
	{Collective: "bcast", Bytes: upTo(2 * kib), Algorithm: "knomial"},
	{Collective: "bcast", Bytes: upTo(128 * kib), Algorithm: "binomial"},
	{Collective: "bcast", Algorithm: "scatter_allgather"},

	{Collective: "reduce", Transport: plan.Shm, Ranks: upTo(2), Cores: OwnCores, Bytes: Range{Min: singleCopies}, Algorithm: "flat"},
	{Collective: "reduce", Transport: plan.Shm, Ranks: upTo(mostOnBoards), Algorithm: "shm"},
	{Collective: "reduce", Transport: plan.Mixed, Bytes: upTo(256 * kib), Algorithm: "two_level"},
	{Collective: "reduce", Transport: plan.Mixed, Algorithm: "two_level_rabenseifner", Segment: 4 * mib},
	{Collective: "reduce", Transport: plan.TCP, Cores: OwnCores, Bytes: upTo(256 * kib), Algorithm: "binomial"},
	{Collective: "reduce", Cores: SharedCores, Ranks: upTo(16), Bytes: upTo(8 * kib), Algorithm: "flat"},
	{Collective: "reduce", Cores: OwnCores, Ranks: Range{Min: 4}, Bytes: Range{Min: 64 * kib}, Algorithm: "rabenseifner", Segment: 4 * mib},
	{Collective: "reduce", Algorithm: "binomial", Segment: reductionSegment},

	{Collective: "allreduce", Transport: plan.Shm, Ranks: upTo(2), Cores: OwnCores, Bytes: Range{Min: singleCopies}, Algorithm: "recursive_doubling"},
	{Collective: "allreduce", Transport: plan.Shm, Ranks: upTo(mostOnBoards), Algorithm: "shm"},
	{Collective: "allreduce", Transport: plan.Mixed, Bytes: upTo(64 * kib), Algorithm: "two_level"},
	{Collective: "allreduce", Transport: plan.Mixed, Algorithm: "two_level_rabenseifner", Segment: 4 * mib},
	{Collective: "allreduce", Transport: plan.TCP, Cores: OwnCores, Bytes: upTo(64 * kib), Algorithm: "recursive_doubling"},
	{Collective: "allreduce", Transport: plan.TCP, Bytes: upTo(2 * mib), Ranks: Range{Min: 4}, Cores: OwnCores, Algorithm: "rabenseifner"},
	{Collective: "allreduce", Cores: SharedCores, Ranks: Range{Min: 3}, Bytes: upTo(64 * kib), Algorithm: "reduce_bcast"},
	{Collective: "allreduce", Bytes: upTo(8 * kib), Algorithm: "recursive_doubling"},
	{Collective: "allreduce", Cores: OwnCores, Ranks: Range{3, 32}, Bytes: Range{Min: 512 * kib}, Algorithm: "ring"},
	{Collective: "allreduce", Algorithm: "rabenseifner"},

	{Collective: "scan", Cores: OwnCores, Bytes: upTo(64 * kib), Algorithm: "recursive_doubling"},
	{Collective: "scan", Algorithm: "linear", Segment: pipelineSegment},
	{Collective: "exscan", Cores: OwnCores, Bytes: upTo(64 * kib), Algorithm: "recursive_doubling"},
	{Collective: "exscan", Algorithm: "linear", Segment: pipelineSegment},

	{Collective: "gather", Transport: plan.Shm, Ranks: upTo(mostOnBoards), Bytes: upTo(singleCopies - 1), Algorithm: "shm"},
	{Collective: "gather", Transport: plan.Mixed, Bytes: upTo(8 * kib), Algorithm: "two_level"},
	{Collective: "gather", Transport: plan.TCP, Cores: OwnCores, Ranks: Range{Min: 8}, Bytes: upTo(4 * kib), Algorithm: "binomial"},
	{Collective: "gather", Cores: OwnCores, Ranks: Range{Min: 16}, Bytes: upTo(kib), Algorithm: "binomial"},
	{Collective: "gather", Algorithm: "flat"},
	{Collective: "gatherv", Algorithm: "flat"},

	{Collective: "scatter", Transport: plan.Shm, Ranks: upTo(mostOnBoards), Bytes: upTo(singleCopies - 1), Algorithm: "shm"},
	{Collective: "scatter", Transport: plan.Mixed, Bytes: upTo(8 * kib), Algorithm: "two_level"},
	{Collective: "scatter", Transport: plan.TCP, Cores: OwnCores, Ranks: Range{Min: 8}, Bytes: upTo(4 * kib), Algorithm: "binomial"},
	{Collective: "scatter", Cores: OwnCores, Ranks: Range{Min: 16}, Bytes: upTo(kib), Algorithm: "binomial"},
	{Collective: "scatter", Algorithm: "flat"},
	{Collective: "scatterv", Algorithm: "flat"},

	{Collective: "allgather", Transport: plan.Shm, Ranks: upTo(2), Cores: OwnCores, Bytes: Range{Min: singleCopies}, Algorithm: "ring"},
	{Collective: "allgather", Transport: plan.Shm, Ranks: upTo(mostOnBoards), Algorithm: "shm"},
	{Collective: "allgather", Transport: plan.Mixed, Algorithm: "two_level"},
	{Collective: "allgather", Transport: plan.TCP, Bytes: upTo(kib), Algorithm: "recursive_doubling"},
	{Collective: "allgather", Transport: plan.TCP, Bytes: upTo(128 * kib), Algorithm: "bruck"},
	{Collective: "allgather", Cores: OwnCores, Bytes: Range{Min: 32 * kib}, Algorithm: "ring"},
	{Collective: "allgather", Algorithm: "bruck"},
	{Collective: "allgatherv", Cores: OwnCores, Bytes: Range{Min: 32 * kib}, Algorithm: "ring"},
	{Collective: "allgatherv", Algorithm: "bruck"},

	{Collective: "alltoall", Transport: plan.Shm, Ranks: upTo(mostOnBoards), Bytes: upTo(singleCopies - 1), Algorithm: "shm"},
	{Collective: "alltoall", Transport: plan.Mixed, Ranks: upTo(64), Bytes: upTo(kib), Algorithm: "two_level"},
	{Collective: "alltoall", Transport: plan.Mixed, Ranks: upTo(512), Bytes: upTo(128), Algorithm: "two_level"},
	{Collective: "alltoall", Transport: plan.TCP, Ranks: Range{Min: 6}, Bytes: upTo(2 * kib), Algorithm: "bruck"},
	{Collective: "alltoall", Ranks: Range{Min: 16}, Bytes: upTo(256), Algorithm: "bruck"},
	{Collective: "alltoall", Cores: OwnCores, Bytes: Range{Min: 32 * kib}, Algorithm: "pairwise"},
	{Collective: "alltoall", Algorithm: "flat"},
	{Collective: "alltoallv", Algorithm: "flat"},

	{Collective: "reduce_scatter", Transport: plan.Shm, Ranks: upTo(2), Cores: OwnCores, Bytes: Range{Min: singleCopies}, Algorithm: "pairwise"},
	{Collective: "reduce_scatter", Transport: plan.Shm, Ranks: upTo(mostOnBoards), Algorithm: "shm"},
	{Collective: "reduce_scatter", Transport: plan.Mixed, Bytes: upTo(16 * kib), Algorithm: "two_level"},
	{Collective: "reduce_scatter", Transport: plan.Mixed, Algorithm: "two_level_pairwise"},
	{Collective: "reduce_scatter", Transport: plan.TCP, Bytes: upTo(64 * kib), Algorithm: "recursive_halving"},
	{Collective: "reduce_scatter", Bytes: upTo(16 * kib), Algorithm: "recursive_halving"},
	{Collective: "reduce_scatter", Algorithm: "pairwise"},
	{Collective: "reduce_scatterv", Bytes: upTo(16 * kib), Algorithm: "recursive_halving"},
	{Collective: "reduce_scatterv", Algorithm: "pairwise"},

	{Collective: "neighbor_allgather", Algorithm: "flat"},
	{Collective: "neighbor_allgatherv", Algorithm: "flat"},
	{Collective: "neighbor_alltoall", Algorithm: "flat"},
	{Collective: "neighbor_alltoallv", Algorithm: "flat"},
}
