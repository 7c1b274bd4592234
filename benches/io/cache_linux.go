package io

import (
	"os"

	"golang.org/x/sys/unix"
)

const canEvict = true

// evict drops the file's clean pages from the page cache.
func evict(file *os.File) error {
	return os.NewSyscallError("fadvise", unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_DONTNEED))
}

func inMemory(system *unix.Statfs_t) bool {
	return system.Type == unix.TMPFS_MAGIC || system.Type == unix.RAMFS_MAGIC
}
