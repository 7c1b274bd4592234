package kernel

import "unsafe"

// Bytes returns the memory of s. T must hold no pointers.
func Bytes[T any](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(s[0])))
}

// Slice returns the whole elements in b, or nil if there are none. T must hold
// no pointers and must not have size 0.
func Slice[T any](b []byte) []T {
	size := unsafe.Sizeof(*new(T))
	if uintptr(len(b)) < size {
		return nil // checkptr rejects a *T that has no room for a T
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(b))), uintptr(len(b))/size)
}
