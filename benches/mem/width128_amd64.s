#include "go_asm.h"
#include "textflag.h"
#include "loops_amd64.h"

// SSE2.
#define W 16
#define A X0
#define B X1
#define C X2
#define D X3
#define F X4
#define SPLAT(from) MOVSD from, F; UNPCKLPD F, F
#define MOVE(from, to) MOVAPD from, to
#define MOVE_ANY(from, to) MOVUPD from, to
#define MOVE_NT(from, to) MOVNTPD from, to
#define SUM(from, to) PADDQ from, to
#define ZERO(r) PXOR r, r
#define TRIAD_AT(at, r) MOVAPD at(DX), r; MULPD F, r; ADDPD at(SI), r; MOVAPD r, at(DI)
#define LEAVE RET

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
