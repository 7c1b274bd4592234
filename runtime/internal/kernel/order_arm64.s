#include "textflag.h"

// YIELD does nothing on most cores, while ISB stalls about as long as x86's PAUSE.
TEXT ·Pause(SB), NOSPLIT, $0-0
	ISB $15
	RET

TEXT ·PrefetchWrite(SB), NOSPLIT, $0-8
	MOVD p+0(FP), R0
	PRFM (R0), PSTL1KEEP
	RET

TEXT ·Fence(SB), NOSPLIT, $0-0
	DMB $0xb // ISH
	RET
