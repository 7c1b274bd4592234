// Macros that list a loop in the instructionSet named by SET. The assembler
// wants a symbol's data in order of offset, so loops come in the order of the
// struct's fields, and reductions by operation and then by type.

#include "go_asm.h"
#include "textflag.h"

#define BEGIN_SET(width) \
	GLOBL SET(SB), NOPTR, $instructionSet__size; \
	DATA  SET+instructionSet_width(SB)/8, $width

#define BEGIN_LOOP(name, offset) \
	DATA SET+(offset)(SB)/8, $name<>(SB); \
	TEXT name<>(SB), NOSPLIT|NOFRAME, $0

#define BEGIN_REDUCE(name, op, type) \
	BEGIN_LOOP(name, instructionSet_reduce+8*(op*const_typeCount+type))
