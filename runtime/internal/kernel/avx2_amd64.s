// What loops_amd64.h needs, in AVX2.

#define SET   ·avx2
#define WIDTH 32

#define A     Y0
#define B     Y1
#define T0    Y2
#define T1    Y3
#define T2    Y4
#define S0    Y5
#define S1    Y6
#define S2    Y7
#define CONST Y8
#define ONES  Y9
#define LAST  Y10

// The lower halves of A, B, S0 and S1.
#define HALF_A  X0
#define HALF_B  X1
#define HALF_S0 X5
#define HALF_S1 X6

#define MOVE         VMOVDQU
#define MOVE_ALIGNED VMOVDQA
#define AND          VPAND
#define OR           VPOR
#define XOR          VPXOR
#define EXTRACT_HALF VEXTRACTF128
#define INSERT_HALF  VINSERTF128
#define NARROW       VCVTPD2PSY

#define SET_ONES VPCMPEQD ONES, ONES, ONES

#define MARK_NAN32(x, y, r) VCMPPS $3, x, y, T1; VPOR T1, r, r
#define MARK_NAN64(x, y, r) VCMPPD $3, x, y, T1; VPOR T1, r, r

#define IF_EQUAL64(x, y, yes, no, r) VPCMPEQQ x, y, T0; VBLENDVPD T0, yes, no, r

#define TRUTH64(x) VPXOR T0, T0, T0; VPCMPEQQ T0, x, x; VPADDQ CONST, x, x

// AVX2 compares 64-bit lanes only as signed. Where the top bits differ, the
// unsigned order is the opposite.
#define TAKE_B_IF_GREATER(x, y) VPCMPGTQ y, x, T0; VBLENDVPD T0, B, A, A
#define TAKE_B_IF_ABOVE(x, y)   VPCMPGTQ y, x, T0; VPXOR x, y, T1; VPXOR T1, T0, T0; VBLENDVPD T0, B, A, A

#define MIN_INT64  TAKE_B_IF_GREATER(A, B)
#define MAX_INT64  TAKE_B_IF_GREATER(B, A)
#define MIN_UINT64 TAKE_B_IF_ABOVE(A, B)
#define MAX_UINT64 TAKE_B_IF_ABOVE(B, A)

// From 32-bit halves: low*low + (high*low + low*high)<<32.
#define PROD_INT64 \
	VPSRLQ $32, A, T0; VPMULUDQ B, T0, T0; \
	VPSRLQ $32, B, T1; VPMULUDQ A, T1, T1; \
	VPADDQ T1, T0, T0; VPSLLQ $32, T0, T0; \
	VPMULUDQ B, A, A; VPADDQ T0, A, A

#define SETUP_EVEN_FIRST
#define EVEN_FIRST VPERMQ $0xd8, A, A

#include "loops_amd64.h"
