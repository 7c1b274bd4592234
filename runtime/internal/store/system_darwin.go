package store

import "golang.org/x/sys/unix"

const (
	canMap      = false
	lockAndWait = unix.F_SETLKW
)

func kindOf(fd int, _ bool) Kind {
	var stat unix.Statfs_t
	if unix.Fstatfs(fd, &stat) == nil && stat.Flags&unix.MNT_LOCAL != 0 {
		return Local
	}
	return Network
}

func (s *Store) allocate(size int) error {
	old, err := s.size()
	if err != nil || size <= old {
		return err
	}
	more := unix.Fstore_t{Flags: unix.F_ALLOCATEALL, Posmode: unix.F_PEOFPOSMODE, Length: int64(size - old)}
	if err := unix.FcntlFstore(uintptr(s.fd), unix.F_PREALLOCATE, &more); err != nil {
		return err
	}
	return unix.Ftruncate(s.fd, int64(size))
}

func inPageCache([]byte) bool { return false }

func touch(int) bool { return false }
