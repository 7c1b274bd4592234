#include "go_asm.h"
#include "textflag.h"
#include "avx_amd64.h"
#include "loops_amd64.h"

#define W 64
#define A Z0
#define B Z1
#define C Z2
#define D Z3
#define F Z4

TEXT ·read512(SB), NOSPLIT, $0-8
	READ

TEXT ·write512(SB), NOSPLIT, $0-8
	WRITE

TEXT ·writeNT512(SB), NOSPLIT, $0-8
	WRITE_NT

TEXT ·copy512(SB), NOSPLIT, $0-8
	COPY

TEXT ·triad512(SB), NOSPLIT, $0-8
	TRIAD
