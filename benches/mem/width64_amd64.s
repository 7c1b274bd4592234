#include "go_asm.h"
#include "textflag.h"
#include "loops_amd64.h"

// General registers, and scalar SSE2 for triad.
#define W 8
#define A R8
#define B R9
#define C R10
#define D R11
#define F R12
#define SPLAT(from) MOVQ from, F; MOVQ F, X4
#define MOVE(from, to) MOVQ from, to
#define MOVE_ANY(from, to) MOVQ from, to
#define MOVE_NT(from, to) MOVNTIQ from, to
#define SUM(from, to) ADDQ from, to
#define ZERO(r) XORQ r, r
#define TRIAD_AT(at, r) MOVSD at(DX), X0; MULSD X4, X0; ADDSD at(SI), X0; MOVSD X0, at(DI)
#define LEAVE RET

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
