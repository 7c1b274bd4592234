package sys

import (
	"io"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// AdmitDescendants lets the processes below pid use ReadPeer and WritePeer on this one where
// Yama would refuse them. Without Yama the call fails, and is not needed.
func AdmitDescendants(pid int) { _ = unix.Prctl(unix.PR_SET_PTRACER, uintptr(pid), 0, 0, 0) }

// ReadPeer copies the start of src, in process pid, into dst, and returns how many bytes it moved.
func ReadPeer(pid int, dst []byte, src Span) (int, error) {
	return crossCopy(unix.SYS_PROCESS_VM_READV, pid, dst, src)
}

// WritePeer copies src to the start of dst, in process pid, and returns how many bytes it moved.
func WritePeer(pid int, src []byte, dst Span) (int, error) {
	return crossCopy(unix.SYS_PROCESS_VM_WRITEV, pid, src, dst)
}

func crossCopy(call uintptr, pid int, local []byte, remote Span) (int, error) {
	if remote.Count == 1 {
		return vectored(call, pid, local, []unix.RemoteIovec{{Base: remote.Address, Len: remote.Len}})
	}
	var storage [128]unix.RemoteIovec
	pieces := storage[:min(remote.Count, len(storage))]
	for i := range pieces {
		pieces[i] = unix.RemoteIovec{Base: remote.Address + uintptr(i*remote.Stride), Len: remote.Len}
	}
	return vectored(call, pid, local, pieces)
}

// vectored does not tell the Go scheduler: callers keep each copy short, and it never blocks.
func vectored(call uintptr, pid int, local []byte, remote []unix.RemoteIovec) (int, error) {
	here := unix.Iovec{Base: &local[0], Len: uint64(len(local))}
	n, _, errno := unix.RawSyscall6(call, uintptr(pid), uintptr(unsafe.Pointer(&here)), 1,
		uintptr(unsafe.Pointer(&remote[0])), uintptr(len(remote)), 0)
	switch {
	case errno != 0:
		return 0, os.NewSyscallError("process_vm", errno)
	case n == 0:
		return 0, io.ErrNoProgress
	}
	return int(n), nil
}
