package kernel

import (
	"reflect"
	"strconv"
	"sync/atomic"
	"unsafe"
)

// Type says how a reduction reads the bytes of an element.
type Type uint8

// The element types. Each integer and float type also has a [Type.Loc] form.
const (
	Opaque Type = iota // any other pointer-free type
	Bool
	Int8
	Int16
	Int32
	Int64
	Uint8
	Uint16
	Uint32
	Uint64
	Float32
	Float64
	Complex64
	Complex128

	firstLoc
	locShift  = firstLoc - Int8 // from a type to its Loc form
	typeCount = Float64 + locShift + 1
)

// locSize is the size of an element of any Loc type.
const locSize = 16

var plainTypes = [firstLoc]struct {
	name string
	size int
}{
	Opaque: {"opaque", 1}, Bool: {"bool", 1},
	Int8: {"int8", 1}, Int16: {"int16", 2}, Int32: {"int32", 4}, Int64: {"int64", 8},
	Uint8: {"uint8", 1}, Uint16: {"uint16", 2}, Uint32: {"uint32", 4}, Uint64: {"uint64", 8},
	Float32: {"float32", 4}, Float64: {"float64", 8},
	Complex64: {"complex64", 8}, Complex128: {"complex128", 16},
}

// Loc returns the type that MinLoc and MaxLoc work on: 16 bytes, with a value
// of type t at 0 and an int64 index at 8. It is Opaque unless t is an integer
// or a float.
func (t Type) Loc() Type {
	if t < Int8 || t > Float64 {
		return Opaque
	}
	return t + locShift
}

// String returns the type's name as Go spells it.
func (t Type) String() string {
	switch {
	case t < firstLoc:
		return plainTypes[t].name
	case t < typeCount:
		return "Loc[" + (t - locShift).String() + "]"
	}
	return "Type(" + strconv.Itoa(int(t)) + ")"
}

// size returns the bytes in an element, and 1 for Opaque.
func (t Type) size() int {
	if t >= firstLoc {
		return locSize
	}
	return plainTypes[t].size
}

// wordRank is how far int lies after Int32, and uint after Uint32.
const wordRank = strconv.IntSize / 64

var scalarTypes = [...]Type{
	reflect.Bool: Bool,
	reflect.Int8: Int8, reflect.Int16: Int16, reflect.Int32: Int32, reflect.Int64: Int64,
	reflect.Uint8: Uint8, reflect.Uint16: Uint16, reflect.Uint32: Uint32, reflect.Uint64: Uint64,
	reflect.Int: Int32 + wordRank, reflect.Uint: Uint32 + wordRank, reflect.Uintptr: Uint32 + wordRank,
	reflect.Float32: Float32, reflect.Float64: Float64,
	reflect.Complex64: Complex64, reflect.Complex128: Complex128,
}

// known caches TypeOf, since every call of the runtime needs it and reflection takes several
// nanoseconds. An entry is the address of a type's descriptor, then its Type, then whether it is usable.
var known [1024]atomic.Uint64

// TypeOf returns the Type of T's underlying kind; structs and arrays are
// Opaque. It reports false if T holds pointers or has size 0.
func TypeOf[T any]() (Type, bool) {
	sample := any((*T)(nil))
	key := uint64(*(*uintptr)(unsafe.Pointer(&sample))) // an interface starts with its type
	slot := &known[key/32%uint64(len(known))]
	entry := slot.Load()
	if entry>>8 != key {
		entry = key<<8 | describe(reflect.TypeOf(sample).Elem())
		slot.Store(entry)
	}
	return Type(uint8(entry) >> 1), entry&1 != 0
}

func describe(t reflect.Type) uint64 {
	switch kind := t.Kind(); {
	case int(kind) < len(scalarTypes):
		return uint64(scalarTypes[kind])<<1 | 1
	case t.Size() > 0 && pointerFree(t):
		return uint64(Opaque)<<1 | 1
	}
	return 0
}

func pointerFree(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return t.Len() == 0 || pointerFree(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if !pointerFree(field.Type) {
				return false
			}
		}
		return true
	}
	return int(t.Kind()) < len(scalarTypes)
}
