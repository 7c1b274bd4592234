// What loops_amd64.h needs, in AVX-512 F, BW and DQ.

#define SET   ·avx512
#define WIDTH 64

#define A     Z0
#define B     Z1
#define T0    Z2
#define T1    Z3
#define T2    Z4
#define S0    Z5
#define S1    Z6
#define S2    Z7
#define CONST Z8
#define ONES  Z9
#define LAST  Z10

// The lower halves of A, B, S0 and S1.
#define HALF_A  Y0
#define HALF_B  Y1
#define HALF_S0 Y5
#define HALF_S1 Y6

#define MOVE         VMOVDQU64
#define MOVE_ALIGNED VMOVDQA64
#define AND          VPANDQ
#define OR           VPORQ
#define XOR          VPXORQ
#define EXTRACT_HALF VEXTRACTF64X4
#define INSERT_HALF  VINSERTF64X4
#define NARROW       VCVTPD2PS

#define SET_ONES VPTERNLOGD $0xff, ONES, ONES, ONES

#define MARK_NAN32(x, y, r) VCMPPS $3, x, y, K1; VMOVAPS ONES, K1, r
#define MARK_NAN64(x, y, r) VCMPPD $3, x, y, K1; VMOVAPD ONES, K1, r

#define IF_EQUAL64(x, y, yes, no, r) VPCMPEQQ x, y, K1; VPBLENDMQ yes, no, K1, r

#define TRUTH64(x) VPMINUQ CONST, x, x

#define MIN_INT64  VPMINSQ B, A, A
#define MAX_INT64  VPMAXSQ B, A, A
#define MIN_UINT64 VPMINUQ B, A, A
#define MAX_UINT64 VPMAXUQ B, A, A
#define PROD_INT64 VPMULLQ B, A, A

#define SETUP_EVEN_FIRST MOVQ $0x0705030106040200, AX; VMOVQ AX, X0; VPMOVZXBQ X0, S0
#define EVEN_FIRST       VPERMQ A, S0, A

#include "loops_amd64.h"
