package sys

import (
	"errors"
	"fmt"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// HasSharedMemory says whether processes can share segments on this system.
const HasSharedMemory = true

// CreateMemory returns a nameless file of size bytes, none of them reserved yet.
func CreateMemory(size int) (*os.File, FileID, error) {
	fd, err := unix.MemfdCreate("gobench", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, FileID{}, os.NewSyscallError("memfd_create", err)
	}
	file := os.NewFile(uintptr(fd), "shared memory")
	id, err := identify(file)
	// A memory file starts out open to all users.
	if err := errors.Join(err, file.Chmod(0o600), file.Truncate(int64(size))); err != nil {
		return nil, FileID{}, errors.Join(err, file.Close())
	}
	return file, id, nil
}

// OpenFile opens a file that another process made and still holds. The kernel allows that
// only to processes of the same user.
func OpenFile(id FileID) (*os.File, error) {
	path := fmt.Sprintf("/proc/%d/fd/%d", id.PID, id.FD)
	var stat unix.Stat_t
	if err := unix.Stat(path, &stat); err != nil {
		return nil, &os.PathError{Op: "stat", Path: path, Err: err}
	}
	if stat.Ino != id.Inode {
		return nil, fmt.Errorf("%s is not the job's file", path)
	}
	return os.OpenFile(path, os.O_RDWR, 0)
}

// Map maps the first size bytes of file, a multiple of the page size. Large mappings are aligned
// so that huge pages can back them.
func Map(file *os.File, size int) ([]byte, error) {
	align := PageSize
	if size >= HugePageSize {
		align = HugePageSize
	}
	room, err := mapAt(nil, size+align, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_NORESERVE, -1)
	if err != nil {
		return nil, err
	}
	skip := int(-Address(room) & uintptr(align-1))
	memory, err := mapAt(room[skip:], size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED|unix.MAP_FIXED, int(file.Fd()))
	if err != nil {
		Unmap(room)
		return nil, err
	}
	Unmap(room[:skip])
	Unmap(room[skip+size:])
	return memory, nil
}

func mapAt(place []byte, size, protection, flags, fd int) ([]byte, error) {
	p, err := unix.MmapPtr(fd, 0, unsafe.Pointer(unsafe.SliceData(place)), uintptr(size), protection, flags)
	if err != nil {
		return nil, os.NewSyscallError("mmap", err)
	}
	return unsafe.Slice((*byte)(p), size), nil
}

// Seal drops the pages of a mapping and keeps its addresses, so that a late access faults
// instead of reaching whatever is mapped next.
func Seal(memory []byte) error {
	_, err := mapAt(memory, len(memory), unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_NORESERVE|unix.MAP_FIXED, -1)
	return err
}

// Unmap gives up the addresses of a mapping.
func Unmap(memory []byte) {
	if len(memory) > 0 {
		// This fails only on a range that is not page-aligned.
		_ = unix.MunmapPtr(unsafe.Pointer(&memory[0]), uintptr(len(memory)))
	}
}

// Reserve backs a range of file with pages, so that touching it cannot raise SIGBUS.
func Reserve(file *os.File, offset, size int) error { return fallocate(file, 0, offset, size) }

// Discard returns the pages of a range to the system. The range reads as zeros afterwards.
func Discard(file *os.File, offset, size int) error {
	return fallocate(file, unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE, offset, size)
}

func fallocate(file *os.File, mode uint32, offset, size int) error {
	// A signal undoes a whole call, and Go sends many, so go in steps.
	const step = 4 << 20
	for done := 0; done < size; {
		n := min(step, size-done)
		switch err := unix.Fallocate(int(file.Fd()), mode, int64(offset+done), int64(n)); {
		case err == nil:
			done += n
		case !errors.Is(err, unix.EINTR):
			return os.NewSyscallError("fallocate", err)
		}
	}
	return nil
}

// Collapse asks for a huge page under the aligned range at an address. Contents and ownership stay
// as they are, so the range may be the Go heap's.
func Collapse(address uintptr) bool {
	_, _, errno := unix.Syscall(unix.SYS_MADVISE, address, HugePageSize, unix.MADV_COLLAPSE)
	return errno == 0
}
