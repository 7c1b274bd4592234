// What loops_amd64.h needs, in the spelling that AVX2 and AVX-512 share.
#define SPLAT(from) VBROADCASTSD from, F
#define MOVE(from, to) VMOVAPD from, to
#define MOVE_ANY(from, to) VMOVUPD from, to
#define MOVE_NT(from, to) VMOVNTPD from, to
#define SUM(from, to) VPADDQ from, to, to
#define ZERO(r) VPSUBQ r, r, r
#define TRIAD_AT(at, r) VMULPD at(DX), F, r; VADDPD at(SI), r, r; VMOVAPD r, at(DI)
#define LEAVE VZEROUPPER; RET
