// Package harness plans, runs, times and checks benchmarks.
//
// A benchmark is a function that every rank runs. It makes its buffers, says
// what they must hold afterwards, and hands its loop to [B.Measure]:
//
//	func bcast(b *harness.B) {
//		buf, data := harness.Buffer[byte](b, b.Bytes), harness.Data[byte](0)
//		if b.Rank == 0 {
//			data.Fill(buf)
//		} else {
//			data.Expect(b, buf)
//		}
//		b.Measure(func() {
//			for b.Loop() {
//				harness.Check(mpi.Bcast(b.World, buf, 0))
//			}
//		})
//	}
//
// A [Bench] names that function and its axes, and a [Suite] groups benches.
// In the parent process, [Catalog.Points] turns a [Request] into points and
// [Catalog.Run] measures them in fresh rank processes of the same binary, whose
// main function must begin with [Catalog.ServeIfRank]. A [Session] adds what a
// person wants around that: progress, a table, findings and a folder.
package harness
