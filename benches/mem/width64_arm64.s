#include "go_asm.h"
#include "textflag.h"
#include "loops_arm64.h"

// General registers, and scalar floating point for triad.
#define W 8
#define A R8
#define B R9
#define C R10
#define D R11
#define SPLAT MOVD operands_factor(R0), R12; FMOVD R12, F12
#define BEGIN_SUM MOVD operands_lanes(R0), A; MOVD ZR, B; MOVD ZR, C; MOVD ZR, D
#define END_SUM ADD B, A; ADD C, A; ADD D, A; MOVD A, operands_lanes(R0)
#define READ_AT(i, r, s) LDP (i*W)(R2), (R6, R7); ADD R6, r; ADD R7, s
#define WRITE_AT(i, r, s) STP (R12, R12), (i*W)(R1)
#define WRITE_NT_AT(i, r, s) STNP(0xa8000000, 12, i)
#define COPY_AT(i, r, s) LDP (i*W)(R2), (R6, R7); STP (R6, R7), (i*W)(R1)
#define TRIAD_AT(i, r, s) \
	FLDPD (i*W)(R2), (F0, F1); FLDPD (i*W)(R3), (F2, F3); \
	FMADDD F12, F0, F2, F0; FMADDD F12, F1, F3, F1; \
	FSTPD (F0, F1), (i*W)(R1)

TEXT ·read64(SB), NOSPLIT, $0-8
	READ

TEXT ·write64(SB), NOSPLIT, $0-8
	WRITE

TEXT ·writeNT64(SB), NOSPLIT, $0-8
	WRITE_NT

TEXT ·copy64(SB), NOSPLIT, $0-8
	COPY

TEXT ·triad64(SB), NOSPLIT, $0-8
	TRIAD
