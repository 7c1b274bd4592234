package store

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	canMap = true
	// lockAndWait takes a lock that belongs to the open file, and not to the process.
	lockAndWait = unix.F_OFD_SETLKW

	lustreMagic, gpfsMagic = 0x0bd00bd0, 0x47504653
)

func kindOf(fd int, writable bool) Kind {
	var stat unix.Statfs_t
	if unix.Fstatfs(fd, &stat) != nil {
		return Network
	}
	switch uint32(stat.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC, unix.TMPFS_MAGIC:
		return Local
	case lustreMagic, gpfsMagic:
		return Parallel
	case unix.OVERLAYFS_SUPER_MAGIC:
		// Only a file that is open for writing is sure to be in the upper layer, which is local.
		if writable {
			return Local
		}
	}
	return Network
}

func (s *Store) allocate(size int) error {
	return uninterrupted(func() error { return unix.Fallocate(s.fd, 0, 0, int64(size)) })
}

// inPageCache reports whether the first page of a mapping can be used without IO.
func inPageCache(page []byte) bool {
	var state byte
	_, _, errno := unix.Syscall(unix.SYS_MINCORE, uintptr(unsafe.Pointer(&page[0])), 1, uintptr(unsafe.Pointer(&state)))
	return errno == 0 && state&1 != 0
}

// touch sets the file's times to now, in the one form that needs no ownership of it.
func touch(fd int) bool {
	_, _, errno := unix.Syscall6(unix.SYS_UTIMENSAT, uintptr(fd), 0, 0, 0, 0, 0)
	return errno == 0
}
