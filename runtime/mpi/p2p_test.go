package mpi_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/gobench/gobench/runtime/internal/testjob"
	"github.com/gobench/gobench/runtime/mpi"
)

// noise returns n bytes that depend on the seed.
func noise(seed, n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8), byte(seed >> 16), byte(seed >> 24)}).Read(data)
	return data
}

// sizesAcrossProtocols meet the thresholds of the default and of the shrunken configurations.
var sizesAcrossProtocols = []int{0, 1, 32, 33, 100, 101, 224, 225, 256, 257, 700, 701, 1999, 2000, 3001, 7000, 16385, 65537, 300001}

func TestEverySizeBetweenEveryKindOfBuffer(t *testing.T) {
	testjob.Each(t, 2, func(world *mpi.Comm) error {
		const longest = 300001
		shared, err := mpi.Alloc[byte](world, longest+1)
		if err != nil {
			return err
		}
		rank := world.Rank()
		for kinds := range 4 {
			buffer := make([]byte, longest+1)[1:]
			if kinds>>rank&1 != 0 {
				buffer = shared[1:]
			}
			for _, n := range sizesAcrossProtocols {
				for _, send := range []func(*mpi.Comm, []byte, int, int, ...mpi.Option) error{mpi.Send[byte], mpi.Ssend[byte]} {
					want := noise(n+kinds, n)
					if rank == 0 {
						copy(buffer, want)
						if err := send(world, buffer[:n], 1, n); err != nil {
							return err
						}
						clear(buffer[:n])
						continue
					}
					clear(buffer[:n])
					status, err := mpi.Recv(world, buffer, 0, mpi.AnyTag)
					if err != nil || status != (mpi.Status{Source: 0, Tag: n, Count: n}) || !bytes.Equal(buffer[:n], want) {
						return fmt.Errorf("%d bytes, buffers %02b: %+v, %v, or wrong data", n, kinds, status, err)
					}
				}
			}
		}
		return mpi.Free(world, shared)
	})
}
