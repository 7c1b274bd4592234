// The five kernels, for any width. DI, SI and DX walk along dst, x and y.
//
// Before a kernel is expanded, these must say how to work at its width:
//   W                    bytes in one access
//   A, B, C, D           registers for sums; A also carries data
//   F                    the register of the factor
//   SPLAT(from)          fill F with a float64
//   MOVE, MOVE_NT, SUM   (from, to): aligned and non-temporal moves; a 64-bit integer sum
//   MOVE_ANY(from, to)   a move that needs no alignment
//   ZERO(r)
//   TRIAD_AT(at, r)      one access of triad
//   LEAVE                return

#define FOUR(STEP, at) \
	STEP(at, A); STEP((at+W), B); STEP((at+2*W), C); STEP((at+3*W), D)

#define ADVANCE(bytes) \
	ADDQ $(bytes), DI; ADDQ $(bytes), SI; ADDQ $(bytes), DX

// PASSES runs STEP over the length of an array: sixteen accesses a turn, then singly.
// It overwrites AX: a load in each pass would show at the smallest sizes.
#define PASSES(STEP, length) \
	MOVQ operands_passes(AX), BX; \
	MOVQ operands_dst(AX), R13; \
	MOVQ operands_x(AX), R14; \
	MOVQ operands_y(AX), R15; \
	MOVQ length(AX), AX; \
	PCALIGN $64; \
pass: \
	MOVQ R13, DI; \
	MOVQ R14, SI; \
	MOVQ R15, DX; \
	MOVQ AX, CX; \
	SUBQ $(2*W), CX; \
	JLT  rest; \
block: \
	FOUR(STEP, 0); FOUR(STEP, (4*W)); FOUR(STEP, (8*W)); FOUR(STEP, (12*W)); \
	ADVANCE(16*W); \
	SUBQ $(2*W), CX; \
	JGE  block; \
rest: \
	ADDQ $(2*W), CX; \
	JEQ  next; \
single: \
	STEP(0, A); \
	ADVANCE(W); \
	SUBQ $(W/8), CX; \
	JNE  single; \
next: \
	DECQ BX; \
	JNE  pass

#define DST_LENGTH (operands_dst+8)
#define X_LENGTH (operands_x+8)

#define READ_AT(at, r) SUM(at(SI), r)
#define WRITE_AT(at, r) MOVE(F, at(DI))
#define WRITE_NT_AT(at, r) MOVE_NT(F, at(DI))
#define COPY_AT(at, r) MOVE(at(SI), r); MOVE(r, at(DI))

#define READ \
	MOVQ o+0(FP), AX; \
	MOVE_ANY(operands_lanes(AX), A); ZERO(B); ZERO(C); ZERO(D); \
	PASSES(READ_AT, X_LENGTH); \
	SUM(B, A); SUM(C, A); SUM(D, A); \
	MOVQ o+0(FP), AX; \
	MOVE_ANY(A, operands_lanes(AX)); \
	LEAVE

#define STORING(STEP) \
	MOVQ o+0(FP), AX; \
	SPLAT(operands_factor(AX)); \
	PASSES(STEP, DST_LENGTH)

#define WRITE STORING(WRITE_AT); LEAVE
#define WRITE_NT STORING(WRITE_NT_AT); SFENCE; LEAVE
#define COPY STORING(COPY_AT); LEAVE
#define TRIAD STORING(TRIAD_AT); LEAVE
