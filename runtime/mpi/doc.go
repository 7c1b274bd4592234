// Package mpi passes messages between the ranks of a parallel job, in MPI's vocabulary and Go's
// manner.
//
// A program hands its body to [Main], and is started by `gobench run -n 4 ./program`, or alone
// as a single rank:
//
//	func main() {
//		mpi.Main(func(world *mpi.Comm) error {
//			sum := []int{world.Rank()}
//			if err := mpi.Allreduce(world, sum, sum, mpi.Sum); err != nil {
//				return err
//			}
//			fmt.Println(world.Rank(), "of", world.Size(), "has", sum[0])
//			return nil
//		})
//	}
//
// # Buffers
//
// A slice carries a call's count and type. Its elements may be of any type without pointers,
// structs and arrays included. As in copy, the destination comes before the source. The options
// [From] and [Into] select part of a slice by a layout. A buffer belongs to the runtime until its
// operation is complete: do not write a source, and do not touch a destination.
//
// # Order
//
// Messages from one rank to another on one communicator are matched in the order in which they
// were sent, and receives in the order in which they were posted. All ranks of a communicator
// must start its collectives in the same order.
//
// # Errors
//
// A failed call returns an [*Error] that wraps one of this package's sentinels or a context's
// error. If the body returns an error or panics on any rank, the whole job ends.
//
// # Goroutines
//
// Every call is safe from many goroutines, and a blocked one leaves the others running. Once
// warmed up, sends, receives and collectives allocate nothing.
package mpi
