#include "textflag.h"

TEXT ·enter(SB), NOSPLIT|NOFRAME, $0-40
	MOVQ l+0(FP), AX
	MOVQ dst+8(FP), DI
	MOVQ a+16(FP), SI
	MOVQ b+24(FP), DX
	MOVQ n+32(FP), CX
	JMP  AX
