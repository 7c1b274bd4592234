// The loops for NEON. Each gets dst in R0, a in R1, b in R2 and the length in
// R3. A step takes 32 bytes: a in V0 and V1, which also get the result, and b in
// V2 and V3. V4 to V7 and V16 to V21 are scratch, and V31 holds a constant.

#define SET ·neon

#include "vector.h"

TEXT ·enter(SB), NOSPLIT|NOFRAME, $0-40
	MOVD l+0(FP), R4
	MOVD dst+8(FP), R0
	MOVD a+16(FP), R1
	MOVD b+24(FP), R2
	MOVD n+32(FP), R3
	JMP  (R4)

// Go's assembler lacks most vector arithmetic, so EMIT encodes Vr = Vx op Vy
// from an opcode, a lane size and register numbers.
#define EMIT(code, x, y, r) WORD $((code) | ((y)<<16) | ((x)<<5) | (r))

#define I8  0
#define I16 0x400000
#define I32 0x800000
#define I64 0xc00000
#define F32 0
#define F64 0x400000

#define IADD  0x4e208400
#define IMUL  0x4e209c00
#define SMIN  0x4e206c00
#define SMAX  0x4e206400
#define UMIN  0x6e206c00
#define UMAX  0x6e206400
#define CMGT  0x4e203400
#define CMHI  0x6e203400
#define CMTST 0x4e208c00
#define FADD  0x4e20d400
#define FSUB  0x4ea0d400
#define FMUL  0x6e20dc00
#define FMIN  0x4ea0f400
#define FMAX  0x4e20f400
#define FCMEQ 0x4e20e400

// These take no lane size.
#define BITAND    0x4e201c00
#define BITOR     0x4ea01c00
#define BITXOR    0x6e201c00
#define BITORNOT  0x4ee01c00
#define BITINSERT 0x6ea01c00 // BIT: Vr = Vx where Vy is set

// These take no Vy.
#define INEG    0x6e20b800
#define FCVTL   0x0e617800 // the lower two float32 to float64
#define FCVTL2  0x4e617800 // the upper two
#define FCVTN   0x0e616800 // float64 to the lower two float32
#define FCVTN2  0x4e616800 // to the upper two

#define REDUCE_NEXT(LOAD, STORE, lanes, STEP) \
	LOAD.P 32(R1), [V0.lanes, V1.lanes]; LOAD.P 32(R2), [V2.lanes, V3.lanes]; \
	STEP; \
	STORE.P [V0.lanes, V1.lanes], 32(R0)

// The last step may overlap the one before it, so no scalar tail is needed. It
// is worked out first, because dst may be a or b.
#define REDUCE(LOAD, STORE, lanes, STEP) \
	SUB $32, R3; ADD R3, R0, R4; ADD R3, R1, R5; ADD R3, R2, R6; \
	LOAD (R5), [V0.lanes, V1.lanes]; LOAD (R6), [V2.lanes, V3.lanes]; \
	STEP; \
	VMOV V0.B16, V28.B16; VMOV V1.B16, V29.B16; \
	CMP $96, R3; BLE rest; \
four: \
	REDUCE_NEXT(LOAD, STORE, lanes, STEP); REDUCE_NEXT(LOAD, STORE, lanes, STEP); \
	REDUCE_NEXT(LOAD, STORE, lanes, STEP); REDUCE_NEXT(LOAD, STORE, lanes, STEP); \
	SUB $128, R3; \
	CMP $96, R3; BGT four; \
rest: \
	CMP $0, R3; BLE done; \
one: \
	REDUCE_NEXT(LOAD, STORE, lanes, STEP); \
	SUBS $32, R3; BGT one; \
done: \
	STORE [V28.lanes, V29.lanes], (R4); \
	RET

// MARK_NAN sets all bits of Vx where it is NaN, in lanes of the size in code.
#define MARK_NAN(code, x) EMIT(FCMEQ|((code)&F64), x, x, 4); EMIT(BITORNOT, x, 4, x)
#define NO_NAN(code, x)

// Forms: Vx = Vx op Vy.

#define DIRECT(code, x, y) EMIT(code, x, y, x)
#define FLOAT(code, x, y)  EMIT(code, x, y, x); MARK_NAN(code, x)

// 64-bit lanes have a comparison, but no minimum or maximum.
#define MIN_BY(greater, x, y) EMIT(greater, x, y, 4); EMIT(BITINSERT, y, 4, x)
#define MAX_BY(greater, x, y) EMIT(greater, y, x, 4); EMIT(BITINSERT, y, 4, x)

// Steps. Those for complex and Loc types get the two parts of each element in
// separate registers.

#define PLAIN_STEP(FORM, code) FORM(code, 0, 2); FORM(code, 1, 3)

#define LOGICAL_HALF(size, code, x, y) \
	EMIT(CMTST|size, x, x, x); EMIT(CMTST|size, y, y, y); EMIT(code, x, y, x); EMIT(INEG|size, x, 0, x)

#define LOGICAL_STEP(size, code) LOGICAL_HALF(size, code, 0, 2); LOGICAL_HALF(size, code, 1, 3)

// The imaginary parts are in the registers after x and y.
#define MULTIPLY_COMPLEX(x, y) \
	EMIT(FMUL|F64, x, y, 4); EMIT(FMUL|F64, x+1, y+1, 5); \
	EMIT(FMUL|F64, x, y+1, 6); EMIT(FMUL|F64, x+1, y, 7); \
	EMIT(FSUB|F64, 4, 5, x); EMIT(FADD|F64, 6, 7, x+1)

#define PROD_COMPLEX128 MULTIPLY_COMPLEX(0, 2); MARK_NAN(F64, 0); MARK_NAN(F64, 1)

#define CONVERT_PARTS(code, x, r) EMIT(code, x, 0, r); EMIT(code, x+1, 0, r+1)

// Each half is widened to float64, as in the Go form.
#define PROD_COMPLEX64 \
	CONVERT_PARTS(FCVTL, 0, 16); CONVERT_PARTS(FCVTL, 2, 20); MULTIPLY_COMPLEX(16, 20); \
	CONVERT_PARTS(FCVTL2, 0, 18); CONVERT_PARTS(FCVTL2, 2, 20); MULTIPLY_COMPLEX(18, 20); \
	CONVERT_PARTS(FCVTN, 16, 0); CONVERT_PARTS(FCVTN2, 18, 0); \
	MARK_NAN(F32, 0); MARK_NAN(F32, 1)

// An operand that does not hold the best value takes the index of the other.
#define LOC_STEP(MARK, FORM, code) \
	VAND V31.B16, V0.B16, V0.B16; MARK(code, 0); \
	VAND V31.B16, V2.B16, V2.B16; MARK(code, 2); \
	VMOV V0.B16, V5.B16; FORM(code, 0, 2); \
	VCMEQ V0.D2, V5.D2, V5.D2; VBIF V5.B16, V3.B16, V1.B16; \
	VCMEQ V0.D2, V2.D2, V2.D2; VBIF V2.B16, V1.B16, V3.B16; \
	MIN_BY(CMGT|I64, 1, 3)

// Families of reductions. NEON cannot multiply 64-bit integers, so Go does.

#define PLAIN(name, op, type, FORM, code) \
	BEGIN_REDUCE(name, op, type); REDUCE(VLD1, VST1, B16, PLAIN_STEP(FORM, code))

#define COMPLEX(name, op, type, lanes, STEP) \
	BEGIN_REDUCE(name, op, type); REDUCE(VLD2, VST2, lanes, STEP)

#define LOGICAL(name, op, type, size, code) \
	BEGIN_REDUCE(name, op, type); REDUCE(VLD1, VST1, B16, LOGICAL_STEP(size, code))

#define LOC(name, op, type, valueBits, MARK, FORM, code) \
	BEGIN_REDUCE(name, op, type); MOVD $valueBits, R4; VDUP R4, V31.D2; \
	REDUCE(VLD2, VST2, D2, LOC_STEP(MARK, FORM, code))

BEGIN_SET(32)

PLAIN(sumInt8, const_Sum, const_Int8, DIRECT, IADD|I8)
PLAIN(sumInt16, const_Sum, const_Int16, DIRECT, IADD|I16)
PLAIN(sumInt32, const_Sum, const_Int32, DIRECT, IADD|I32)
PLAIN(sumInt64, const_Sum, const_Int64, DIRECT, IADD|I64)
PLAIN(sumFloat32, const_Sum, const_Float32, FLOAT, FADD|F32)
PLAIN(sumFloat64, const_Sum, const_Float64, FLOAT, FADD|F64)

PLAIN(prodInt8, const_Prod, const_Int8, DIRECT, IMUL|I8)
PLAIN(prodInt16, const_Prod, const_Int16, DIRECT, IMUL|I16)
PLAIN(prodInt32, const_Prod, const_Int32, DIRECT, IMUL|I32)
PLAIN(prodFloat32, const_Prod, const_Float32, FLOAT, FMUL|F32)
PLAIN(prodFloat64, const_Prod, const_Float64, FLOAT, FMUL|F64)
COMPLEX(prodComplex64, const_Prod, const_Complex64, S4, PROD_COMPLEX64)
COMPLEX(prodComplex128, const_Prod, const_Complex128, D2, PROD_COMPLEX128)

PLAIN(minInt8, const_Min, const_Int8, DIRECT, SMIN|I8)
PLAIN(minInt16, const_Min, const_Int16, DIRECT, SMIN|I16)
PLAIN(minInt32, const_Min, const_Int32, DIRECT, SMIN|I32)
PLAIN(minInt64, const_Min, const_Int64, MIN_BY, CMGT|I64)
PLAIN(minUint8, const_Min, const_Uint8, DIRECT, UMIN|I8)
PLAIN(minUint16, const_Min, const_Uint16, DIRECT, UMIN|I16)
PLAIN(minUint32, const_Min, const_Uint32, DIRECT, UMIN|I32)
PLAIN(minUint64, const_Min, const_Uint64, MIN_BY, CMHI|I64)
PLAIN(minFloat32, const_Min, const_Float32, FLOAT, FMIN|F32)
PLAIN(minFloat64, const_Min, const_Float64, FLOAT, FMIN|F64)

PLAIN(maxInt8, const_Max, const_Int8, DIRECT, SMAX|I8)
PLAIN(maxInt16, const_Max, const_Int16, DIRECT, SMAX|I16)
PLAIN(maxInt32, const_Max, const_Int32, DIRECT, SMAX|I32)
PLAIN(maxInt64, const_Max, const_Int64, MAX_BY, CMGT|I64)
PLAIN(maxUint8, const_Max, const_Uint8, DIRECT, UMAX|I8)
PLAIN(maxUint16, const_Max, const_Uint16, DIRECT, UMAX|I16)
PLAIN(maxUint32, const_Max, const_Uint32, DIRECT, UMAX|I32)
PLAIN(maxUint64, const_Max, const_Uint64, MAX_BY, CMHI|I64)
PLAIN(maxFloat32, const_Max, const_Float32, FLOAT, FMAX|F32)
PLAIN(maxFloat64, const_Max, const_Float64, FLOAT, FMAX|F64)

PLAIN(andInt8, const_And, const_Int8, DIRECT, BITAND)
PLAIN(orInt8, const_Or, const_Int8, DIRECT, BITOR)
PLAIN(xorInt8, const_Xor, const_Int8, DIRECT, BITXOR)

LOGICAL(logicalAndInt8, const_LogicalAnd, const_Int8, I8, BITAND)
LOGICAL(logicalAndInt16, const_LogicalAnd, const_Int16, I16, BITAND)
LOGICAL(logicalAndInt32, const_LogicalAnd, const_Int32, I32, BITAND)
LOGICAL(logicalAndInt64, const_LogicalAnd, const_Int64, I64, BITAND)

LOGICAL(logicalOrInt8, const_LogicalOr, const_Int8, I8, BITOR)
LOGICAL(logicalOrInt16, const_LogicalOr, const_Int16, I16, BITOR)
LOGICAL(logicalOrInt32, const_LogicalOr, const_Int32, I32, BITOR)
LOGICAL(logicalOrInt64, const_LogicalOr, const_Int64, I64, BITOR)

LOGICAL(logicalXorInt8, const_LogicalXor, const_Int8, I8, BITXOR)
LOGICAL(logicalXorInt16, const_LogicalXor, const_Int16, I16, BITXOR)
LOGICAL(logicalXorInt32, const_LogicalXor, const_Int32, I32, BITXOR)
LOGICAL(logicalXorInt64, const_LogicalXor, const_Int64, I64, BITXOR)

LOC(minLocInt8, const_MinLoc, const_Int8, 0xff, NO_NAN, DIRECT, SMIN|I8)
LOC(minLocInt16, const_MinLoc, const_Int16, 0xffff, NO_NAN, DIRECT, SMIN|I16)
LOC(minLocInt32, const_MinLoc, const_Int32, 0xffffffff, NO_NAN, DIRECT, SMIN|I32)
LOC(minLocInt64, const_MinLoc, const_Int64, -1, NO_NAN, MIN_BY, CMGT|I64)
LOC(minLocUint8, const_MinLoc, const_Uint8, 0xff, NO_NAN, DIRECT, UMIN|I8)
LOC(minLocUint16, const_MinLoc, const_Uint16, 0xffff, NO_NAN, DIRECT, UMIN|I16)
LOC(minLocUint32, const_MinLoc, const_Uint32, 0xffffffff, NO_NAN, DIRECT, UMIN|I32)
LOC(minLocUint64, const_MinLoc, const_Uint64, -1, NO_NAN, MIN_BY, CMHI|I64)
LOC(minLocFloat32, const_MinLoc, const_Float32, 0xffffffff, MARK_NAN, FLOAT, FMIN|F32)
LOC(minLocFloat64, const_MinLoc, const_Float64, -1, MARK_NAN, FLOAT, FMIN|F64)

LOC(maxLocInt8, const_MaxLoc, const_Int8, 0xff, NO_NAN, DIRECT, SMAX|I8)
LOC(maxLocInt16, const_MaxLoc, const_Int16, 0xffff, NO_NAN, DIRECT, SMAX|I16)
LOC(maxLocInt32, const_MaxLoc, const_Int32, 0xffffffff, NO_NAN, DIRECT, SMAX|I32)
LOC(maxLocInt64, const_MaxLoc, const_Int64, -1, NO_NAN, MAX_BY, CMGT|I64)
LOC(maxLocUint8, const_MaxLoc, const_Uint8, 0xff, NO_NAN, DIRECT, UMAX|I8)
LOC(maxLocUint16, const_MaxLoc, const_Uint16, 0xffff, NO_NAN, DIRECT, UMAX|I16)
LOC(maxLocUint32, const_MaxLoc, const_Uint32, 0xffffffff, NO_NAN, DIRECT, UMAX|I32)
LOC(maxLocUint64, const_MaxLoc, const_Uint64, -1, NO_NAN, MAX_BY, CMHI|I64)
LOC(maxLocFloat32, const_MaxLoc, const_Float32, 0xffffffff, MARK_NAN, FLOAT, FMAX|F32)
LOC(maxLocFloat64, const_MaxLoc, const_Float64, -1, MARK_NAN, FLOAT, FMAX|F64)

// There is no cached copy here: Go's own already moves aligned pairs of
// registers, and never streams.

#define STNP(x, y, offset) WORD $(0xac000000 | ((offset/16)<<15) | (y<<10) | x) // Qx and Qy to offset(R0)

#define COPY_LINE(from, to) VLD1 (from), [V0.B16, V1.B16, V2.B16, V3.B16]; VST1 [V0.B16, V1.B16, V2.B16, V3.B16], (to)

// The first and the last 64 bytes overlap the aligned part between them.
BEGIN_LOOP(copyStream, instructionSet_stream)
	SUB $64, R3
	ADD R3, R0, R4
	ADD R3, R1, R5
	COPY_LINE(R1, R0)
	SUB R0, R1
	ADD $64, R0
	AND $~63, R0
	ADD R0, R1

line:
	VLD1.P 64(R1), [V0.B16, V1.B16, V2.B16, V3.B16]
	STNP(0, 1, 0)
	STNP(2, 3, 32)
	ADD    $64, R0
	CMP    R4, R0
	BLO    line
	COPY_LINE(R5, R4)
	DMB    $0xa // ISHST
	RET

BEGIN_LOOP(packAlternate, instructionSet_packAlternate)
	VLD1 (R2), [V31.B16]

one:
	VLD1.P 64(R1), [V0.B16, V1.B16, V2.B16, V3.B16]
	VTBL   V31.B16, [V0.B16, V1.B16], V4.B16
	VTBL   V31.B16, [V2.B16, V3.B16], V5.B16
	VST1.P [V4.B16, V5.B16], 32(R0)
	SUBS   $32, R3
	BGT    one
	RET
