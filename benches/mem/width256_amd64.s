#include "go_asm.h"
#include "textflag.h"
#include "avx_amd64.h"
#include "loops_amd64.h"

#define W 32
#define A Y0
#define B Y1
#define C Y2
#define D Y3
#define F Y4

TEXT ·read256(SB), NOSPLIT, $0-8
	READ

TEXT ·write256(SB), NOSPLIT, $0-8
	WRITE

TEXT ·writeNT256(SB), NOSPLIT, $0-8
	WRITE_NT

TEXT ·copy256(SB), NOSPLIT, $0-8
	COPY

TEXT ·triad256(SB), NOSPLIT, $0-8
	TRIAD
