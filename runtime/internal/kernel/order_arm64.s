#include "textflag.h"

// YIELD does nothing on most cores, while ISB stalls about as long as x86's PAUSE.
TEXT ·Pause(SB), NOSPLIT, $0-0
	ISB $15
	RET

TEXT ·Fence(SB), NOSPLIT, $0-0
	DMB $0xb // ISH
	RET
