#include "go_asm.h"
#include "textflag.h"
#include "loops_arm64.h"

// NEON.
#define W 16
#define A V8.D2
#define B V9.D2
#define C V10.D2
#define D V11.D2
#define SPLAT MOVD operands_factor(R0), R12; VDUP R12, V12.D2
#define BEGIN_SUM FMOVQ operands_lanes(R0), F8; VSUB B, B, B; VSUB C, C, C; VSUB D, D, D
#define END_SUM VADD B, A, A; VADD C, A, A; VADD D, A, A; FMOVQ F8, operands_lanes(R0)
#define READ_AT(i, r, s) FLDPQ (i*W)(R2), (F0, F1); VADD V0.D2, r, r; VADD V1.D2, s, s
#define WRITE_AT(i, r, s) FSTPQ (F12, F12), (i*W)(R1)
#define WRITE_NT_AT(i, r, s) STNP(0xac000000, 12, i)
#define COPY_AT(i, r, s) FLDPQ (i*W)(R2), (F0, F1); FSTPQ (F0, F1), (i*W)(R1)
#define TRIAD_AT(i, r, s) \
	FLDPQ (i*W)(R2), (F0, F1); FLDPQ (i*W)(R3), (F2, F3); \
	VFMLA V12.D2, V2.D2, V0.D2; VFMLA V12.D2, V3.D2, V1.D2; \
	FSTPQ (F0, F1), (i*W)(R1)

TEXT ·read128(SB), NOSPLIT, $0-8
	READ

TEXT ·write128(SB), NOSPLIT, $0-8
	WRITE

TEXT ·writeNT128(SB), NOSPLIT, $0-8
	WRITE_NT

TEXT ·copy128(SB), NOSPLIT, $0-8
	COPY

TEXT ·triad128(SB), NOSPLIT, $0-8
	TRIAD
