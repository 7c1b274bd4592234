// The loops for amd64, included once for AVX2 and once for AVX-512. Each gets
// dst in DI, a in SI, b in DX and the length in CX.
//
// The including file names the vector registers:
//
//	A, B        operands; a step leaves its result in A
//	T0, T1, T2  scratch for any macro
//	S0, S1, S2  kept across the macros that a step is made of
//	CONST, ONES the loop's own constant, and all bits set
//	LAST        the loop's last vector of results
//
// It also defines the instructions whose names differ, and these:
//
//	MARK_NAN32, MARK_NAN64(x, y, r)  set all bits of r where x or y is NaN
//	IF_EQUAL64(x, y, yes, no, r)     r = yes where x == y, and otherwise no
//	TRUTH64(x)                       x = 1 where x != 0, given 1 in CONST
//	MIN_, MAX_ and PROD_(U)INT64     A = A op B
//	EVEN_FIRST                       order A's 64-bit lanes 0, 2, ..., 1, 3, ...

#include "vector.h"

#define SET_CONST(bits) MOVQ $bits, AX; VMOVQ AX, X0; VPBROADCASTQ X0, CONST

#define REDUCE_AT(offset, STEP) \
	MOVE (offset)(SI), A; MOVE (offset)(DX), B; STEP; MOVE A, (offset)(DI)

#define ADVANCE(n) ADDQ $(n), SI; ADDQ $(n), DX; ADDQ $(n), DI; SUBQ $(n), CX

// The last vector may overlap the one before it, so no scalar tail is needed.
// It is worked out first, because dst may be a or b.
#define REDUCE(STEP) \
	SUBQ $WIDTH, CX; \
	MOVE (SI)(CX*1), A; MOVE (DX)(CX*1), B; STEP; MOVE A, LAST; \
	LEAQ (DI)(CX*1), R8; \
	CMPQ CX, $(3*WIDTH); JLE rest; \
	PCALIGN $32; \
four: \
	REDUCE_AT(0, STEP); REDUCE_AT(WIDTH, STEP); REDUCE_AT(2*WIDTH, STEP); REDUCE_AT(3*WIDTH, STEP); \
	ADVANCE(4*WIDTH); \
	CMPQ CX, $(3*WIDTH); JGT four; \
rest: \
	TESTQ CX, CX; JLE done; \
one: \
	REDUCE_AT(0, STEP); \
	ADVANCE(WIDTH); JGT one; \
done: \
	MOVE LAST, (R8); \
	VZEROUPPER; \
	RET

// Steps: A = A op B.

#define DIRECT(OP) OP B, A, A

#define FLOAT(OP, MARK_NAN) OP B, A, A; MARK_NAN(A, A, A)

// VMINPD and its kin give the second operand when both are zeros. Merging the
// results of both orders puts -0 below +0.
#define EXTREME(OP, MERGE, MARK_NAN) \
	OP B, A, T0; OP A, B, T1; MERGE T1, T0, T0; MARK_NAN(A, B, T0); MOVE T0, A

// Only 16-bit lanes multiply: their high bytes, and then their low bytes.
#define PROD_INT8 \
	VPSRLW $8, A, T0; VPSRLW $8, B, T1; VPMULLW T1, T0, T0; VPSLLW $8, T0, T0; \
	VPMULLW B, A, A; VPSLLW $8, A, A; VPSRLW $8, A, A; OR T0, A, A

// (re*B.re, re*B.im) + (-im*B.im, im*B.re), with the sign bit in CONST.
#define MULTIPLY_COMPLEX \
	VUNPCKLPD A, A, T0; VMULPD B, T0, T0; \
	VUNPCKHPD A, A, T1; VPSHUFD $0x4e, B, T2; VMULPD T2, T1, T1; \
	XOR CONST, T1, T1; VADDPD T1, T0, A

#define PROD_COMPLEX128 MULTIPLY_COMPLEX; MARK_NAN64(A, A, A)

// Each half is widened to float64, as in the Go form.
#define PROD_COMPLEX64 \
	EXTRACT_HALF $1, A, HALF_S0; EXTRACT_HALF $1, B, HALF_S1; \
	VCVTPS2PD HALF_A, A; VCVTPS2PD HALF_B, B; MULTIPLY_COMPLEX; \
	VCVTPS2PD HALF_S1, B; NARROW A, HALF_S1; \
	VCVTPS2PD HALF_S0, A; MULTIPLY_COMPLEX; NARROW A, HALF_S0; \
	INSERT_HALF $1, HALF_S0, S1, A; MARK_NAN32(A, A, A)

#define TRUTH8(x)  VPMINUB CONST, x, x
#define TRUTH16(x) VPMINUW CONST, x, x
#define TRUTH32(x) VPMINUD CONST, x, x

#define LOGICAL_STEP(TRUTH, OP) TRUTH(A); TRUTH(B); OP B, A, A

#define NO_NAN(x, y, r)

// LOC_VALUE puts each value of from in both lanes of its element, without padding.
#define LOC_VALUE(from, MARK_NAN, r) VPUNPCKLQDQ from, from, r; AND CONST, r, r; MARK_NAN(r, r, r)

// An operand that does not hold the best value takes the index of the other.
#define LOC_STEP(MARK_NAN, STEP) \
	MOVE A, S0; MOVE B, S1; \
	LOC_VALUE(S0, MARK_NAN, A); LOC_VALUE(S1, MARK_NAN, B); \
	MOVE A, T2; STEP; MOVE A, S2; \
	IF_EQUAL64(T2, S2, S0, S1, A); IF_EQUAL64(B, S2, S1, S0, B); \
	MIN_INT64; VPUNPCKHQDQ A, S2, A

// Families of reductions.

#define PLAIN(name, op, type, STEP) \
	BEGIN_REDUCE(name, op, type); SET_ONES; REDUCE(STEP)

#define COMPLEX(name, op, type, STEP) \
	BEGIN_REDUCE(name, op, type); SET_ONES; VPSLLQ $63, ONES, CONST; VPSRLDQ $8, CONST, CONST; REDUCE(STEP)

#define LOGICAL(name, op, type, oneInEachLane, TRUTH, OP) \
	BEGIN_REDUCE(name, op, type); SET_CONST(oneInEachLane); REDUCE(LOGICAL_STEP(TRUTH, OP))

#define LOC(name, op, type, valueBits, MARK_NAN, STEP) \
	BEGIN_REDUCE(name, op, type); SET_ONES; SET_CONST(valueBits); REDUCE(LOC_STEP(MARK_NAN, STEP))

BEGIN_SET(WIDTH)

PLAIN(sumInt8, const_Sum, const_Int8, DIRECT(VPADDB))
PLAIN(sumInt16, const_Sum, const_Int16, DIRECT(VPADDW))
PLAIN(sumInt32, const_Sum, const_Int32, DIRECT(VPADDD))
PLAIN(sumInt64, const_Sum, const_Int64, DIRECT(VPADDQ))
PLAIN(sumFloat32, const_Sum, const_Float32, FLOAT(VADDPS, MARK_NAN32))
PLAIN(sumFloat64, const_Sum, const_Float64, FLOAT(VADDPD, MARK_NAN64))

PLAIN(prodInt8, const_Prod, const_Int8, PROD_INT8)
PLAIN(prodInt16, const_Prod, const_Int16, DIRECT(VPMULLW))
PLAIN(prodInt32, const_Prod, const_Int32, DIRECT(VPMULLD))
PLAIN(prodInt64, const_Prod, const_Int64, PROD_INT64)
PLAIN(prodFloat32, const_Prod, const_Float32, FLOAT(VMULPS, MARK_NAN32))
PLAIN(prodFloat64, const_Prod, const_Float64, FLOAT(VMULPD, MARK_NAN64))
COMPLEX(prodComplex64, const_Prod, const_Complex64, PROD_COMPLEX64)
COMPLEX(prodComplex128, const_Prod, const_Complex128, PROD_COMPLEX128)

PLAIN(minInt8, const_Min, const_Int8, DIRECT(VPMINSB))
PLAIN(minInt16, const_Min, const_Int16, DIRECT(VPMINSW))
PLAIN(minInt32, const_Min, const_Int32, DIRECT(VPMINSD))
PLAIN(minInt64, const_Min, const_Int64, MIN_INT64)
PLAIN(minUint8, const_Min, const_Uint8, DIRECT(VPMINUB))
PLAIN(minUint16, const_Min, const_Uint16, DIRECT(VPMINUW))
PLAIN(minUint32, const_Min, const_Uint32, DIRECT(VPMINUD))
PLAIN(minUint64, const_Min, const_Uint64, MIN_UINT64)
PLAIN(minFloat32, const_Min, const_Float32, EXTREME(VMINPS, OR, MARK_NAN32))
PLAIN(minFloat64, const_Min, const_Float64, EXTREME(VMINPD, OR, MARK_NAN64))

PLAIN(maxInt8, const_Max, const_Int8, DIRECT(VPMAXSB))
PLAIN(maxInt16, const_Max, const_Int16, DIRECT(VPMAXSW))
PLAIN(maxInt32, const_Max, const_Int32, DIRECT(VPMAXSD))
PLAIN(maxInt64, const_Max, const_Int64, MAX_INT64)
PLAIN(maxUint8, const_Max, const_Uint8, DIRECT(VPMAXUB))
PLAIN(maxUint16, const_Max, const_Uint16, DIRECT(VPMAXUW))
PLAIN(maxUint32, const_Max, const_Uint32, DIRECT(VPMAXUD))
PLAIN(maxUint64, const_Max, const_Uint64, MAX_UINT64)
PLAIN(maxFloat32, const_Max, const_Float32, EXTREME(VMAXPS, AND, MARK_NAN32))
PLAIN(maxFloat64, const_Max, const_Float64, EXTREME(VMAXPD, AND, MARK_NAN64))

PLAIN(andInt8, const_And, const_Int8, DIRECT(AND))
PLAIN(orInt8, const_Or, const_Int8, DIRECT(OR))
PLAIN(xorInt8, const_Xor, const_Int8, DIRECT(XOR))

LOGICAL(logicalAndInt8, const_LogicalAnd, const_Int8, 0x0101010101010101, TRUTH8, AND)
LOGICAL(logicalAndInt16, const_LogicalAnd, const_Int16, 0x0001000100010001, TRUTH16, AND)
LOGICAL(logicalAndInt32, const_LogicalAnd, const_Int32, 0x0000000100000001, TRUTH32, AND)
LOGICAL(logicalAndInt64, const_LogicalAnd, const_Int64, 1, TRUTH64, AND)

LOGICAL(logicalOrInt8, const_LogicalOr, const_Int8, 0x0101010101010101, TRUTH8, OR)
LOGICAL(logicalOrInt16, const_LogicalOr, const_Int16, 0x0001000100010001, TRUTH16, OR)
LOGICAL(logicalOrInt32, const_LogicalOr, const_Int32, 0x0000000100000001, TRUTH32, OR)
LOGICAL(logicalOrInt64, const_LogicalOr, const_Int64, 1, TRUTH64, OR)

LOGICAL(logicalXorInt8, const_LogicalXor, const_Int8, 0x0101010101010101, TRUTH8, XOR)
LOGICAL(logicalXorInt16, const_LogicalXor, const_Int16, 0x0001000100010001, TRUTH16, XOR)
LOGICAL(logicalXorInt32, const_LogicalXor, const_Int32, 0x0000000100000001, TRUTH32, XOR)
LOGICAL(logicalXorInt64, const_LogicalXor, const_Int64, 1, TRUTH64, XOR)

LOC(minLocInt8, const_MinLoc, const_Int8, 0xff, NO_NAN, DIRECT(VPMINSB))
LOC(minLocInt16, const_MinLoc, const_Int16, 0xffff, NO_NAN, DIRECT(VPMINSW))
LOC(minLocInt32, const_MinLoc, const_Int32, 0xffffffff, NO_NAN, DIRECT(VPMINSD))
LOC(minLocInt64, const_MinLoc, const_Int64, -1, NO_NAN, MIN_INT64)
LOC(minLocUint8, const_MinLoc, const_Uint8, 0xff, NO_NAN, DIRECT(VPMINUB))
LOC(minLocUint16, const_MinLoc, const_Uint16, 0xffff, NO_NAN, DIRECT(VPMINUW))
LOC(minLocUint32, const_MinLoc, const_Uint32, 0xffffffff, NO_NAN, DIRECT(VPMINUD))
LOC(minLocUint64, const_MinLoc, const_Uint64, -1, NO_NAN, MIN_UINT64)
LOC(minLocFloat32, const_MinLoc, const_Float32, 0xffffffff, MARK_NAN32, EXTREME(VMINPS, OR, MARK_NAN32))
LOC(minLocFloat64, const_MinLoc, const_Float64, -1, MARK_NAN64, EXTREME(VMINPD, OR, MARK_NAN64))

LOC(maxLocInt8, const_MaxLoc, const_Int8, 0xff, NO_NAN, DIRECT(VPMAXSB))
LOC(maxLocInt16, const_MaxLoc, const_Int16, 0xffff, NO_NAN, DIRECT(VPMAXSW))
LOC(maxLocInt32, const_MaxLoc, const_Int32, 0xffffffff, NO_NAN, DIRECT(VPMAXSD))
LOC(maxLocInt64, const_MaxLoc, const_Int64, -1, NO_NAN, MAX_INT64)
LOC(maxLocUint8, const_MaxLoc, const_Uint8, 0xff, NO_NAN, DIRECT(VPMAXUB))
LOC(maxLocUint16, const_MaxLoc, const_Uint16, 0xffff, NO_NAN, DIRECT(VPMAXUW))
LOC(maxLocUint32, const_MaxLoc, const_Uint32, 0xffffffff, NO_NAN, DIRECT(VPMAXUD))
LOC(maxLocUint64, const_MaxLoc, const_Uint64, -1, NO_NAN, MAX_UINT64)
LOC(maxLocFloat32, const_MaxLoc, const_Float32, 0xffffffff, MARK_NAN32, EXTREME(VMAXPS, AND, MARK_NAN32))
LOC(maxLocFloat64, const_MaxLoc, const_Float64, -1, MARK_NAN64, EXTREME(VMAXPD, AND, MARK_NAN64))

#define COPY_FOUR(STORE) \
	MOVE (SI), A; MOVE WIDTH(SI), B; MOVE (2*WIDTH)(SI), T0; MOVE (3*WIDTH)(SI), T1; \
	STORE A, (DI); STORE B, WIDTH(DI); STORE T0, (2*WIDTH)(DI); STORE T1, (3*WIDTH)(DI)

// The first two vectors and the last four are unaligned. They overlap the part
// between them, which starts on a cache line and is written with STORE.
#define COPY(STORE) \
	LEAQ (-4*WIDTH)(SI)(CX*1), R8; LEAQ (-4*WIDTH)(DI)(CX*1), R9; \
	MOVE (SI), A; MOVE WIDTH(SI), B; MOVE A, (DI); MOVE B, WIDTH(DI); \
	SUBQ DI, SI; ORQ $(2*WIDTH-1), DI; INCQ DI; ADDQ DI, SI; \
	CMPQ DI, R9; JCC last; \
	PCALIGN $32; \
four: \
	COPY_FOUR(STORE); \
	ADDQ $(4*WIDTH), SI; ADDQ $(4*WIDTH), DI; \
	CMPQ DI, R9; JCS four; \
last: \
	MOVQ R8, SI; MOVQ R9, DI; COPY_FOUR(MOVE); \
	VZEROUPPER

BEGIN_LOOP(copyCached, instructionSet_copy)
	COPY(MOVE_ALIGNED)
	RET

BEGIN_LOOP(copyStream, instructionSet_stream)
	COPY(VMOVNTDQ)
	SFENCE
	RET

// The shuffle moves the wanted bytes of every 16 into their lower 8.
BEGIN_LOOP(packAlternate, instructionSet_packAlternate)
	VPBROADCASTQ (DX), CONST
	SETUP_EVEN_FIRST
	PCALIGN      $32

one:
	MOVE        (SI), A
	MOVE        WIDTH(SI), B
	VPSHUFB     CONST, A, A
	VPSHUFB     CONST, B, B
	VPUNPCKLQDQ B, A, A
	EVEN_FIRST
	MOVE        A, (DI)
	ADDQ        $(2*WIDTH), SI
	ADDQ        $WIDTH, DI
	SUBQ        $WIDTH, CX
	JGT         one
	VZEROUPPER
	RET
