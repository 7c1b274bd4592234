// The five kernels, for either width. R1, R2 and R3 walk along dst, x and y, and
// every access moves a pair of registers, as only pairs can be stored non-temporally.
//
// Before a kernel is expanded, these must say how to work at its width:
//   W                    bytes in one register
//   A, B, C, D           registers for sums
//   SPLAT                load the factor
//   BEGIN_SUM, END_SUM   move the lanes into the sums, and back
//   READ_AT, WRITE_AT, WRITE_NT_AT, COPY_AT, TRIAD_AT
//                        (i, r, s): the access to registers i and i+1; r and s are sums

// The assembler has no STNP. This one stores register t twice, at i registers past R1.
#define STNP(opcode, t, i) WORD $(opcode | (i)<<15 | t<<10 | 1<<5 | t)

#define TWO(STEP, i) STEP(i, A, B); STEP((i+2), C, D)

#define ADVANCE(bytes) ADD $(bytes), R1; ADD $(bytes), R2; ADD $(bytes), R3

// PASSES runs STEP over the length of an array: eight pairs a turn, then singly.
#define PASSES(STEP, length) \
	MOVD operands_passes(R0), R5; \
pass: \
	MOVD operands_dst(R0), R1; \
	MOVD operands_x(R0), R2; \
	MOVD operands_y(R0), R3; \
	MOVD length(R0), R4; \
	SUBS $(2*W), R4; \
	BLT  rest; \
block: \
	TWO(STEP, 0); TWO(STEP, 4); TWO(STEP, 8); TWO(STEP, 12); \
	ADVANCE(16*W); \
	SUBS $(2*W), R4; \
	BGE  block; \
rest: \
	ADDS $(2*W), R4; \
	BEQ  next; \
single: \
	STEP(0, A, B); \
	ADVANCE(2*W); \
	SUBS $(W/4), R4; \
	BNE  single; \
next: \
	SUBS $1, R5; \
	BNE  pass

#define DST_LENGTH (operands_dst+8)
#define X_LENGTH (operands_x+8)

#define READ MOVD o+0(FP), R0; BEGIN_SUM; PASSES(READ_AT, X_LENGTH); END_SUM; RET

#define STORING(STEP) MOVD o+0(FP), R0; SPLAT; PASSES(STEP, DST_LENGTH)

#define WRITE STORING(WRITE_AT); RET
#define WRITE_NT STORING(WRITE_NT_AT); DMB $0xa; RET
#define COPY STORING(COPY_AT); RET
#define TRIAD STORING(TRIAD_AT); RET
