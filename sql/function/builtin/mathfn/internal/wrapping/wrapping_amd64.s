//go:build amd64 && !purego

#include "textflag.h"

// LOOP computes eight rows at a time, and gathers each operand's spreads in Z2 and Z3.
#define LOOP(name, OP) \
name: \
	VMOVDQU64  (SI), Z0       \
	VMOVDQU64  (DX), Z1       \
	VPADDQ     Z0, Z0, Z4     \
	VPADDQ     Z1, Z1, Z5     \
	VPTERNLOGQ $0xF6, Z4, Z0, Z2 \
	VPTERNLOGQ $0xF6, Z5, Z1, Z3 \
	OP         Z1, Z0, Z0     \
	VMOVDQU64  Z0, (DI)       \
	ADDQ       R8, SI         \
	ADDQ       R9, DX         \
	ADDQ       $64, DI        \
	DECQ       CX             \
	JNZ        name           \
	JMP        done

// func wrapAVX512(op byte, out, a, b *int64, aStride, bStride, blocks int, spreads *[2][8]int64)
TEXT ·wrapAVX512(SB), NOSPLIT, $0-64
	MOVBLZX op+0(FP), AX
	MOVQ    out+8(FP), DI
	MOVQ    a+16(FP), SI
	MOVQ    b+24(FP), DX
	MOVQ    aStride+32(FP), R8
	MOVQ    bStride+40(FP), R9
	MOVQ    blocks+48(FP), CX
	VPXORQ  Z2, Z2, Z2
	VPXORQ  Z3, Z3, Z3
	CMPB    AL, $'-'
	JEQ     subtract
	CMPB    AL, $'*'
	JEQ     multiply
	LOOP(add, VPADDQ)
	LOOP(subtract, VPSUBQ)
	LOOP(multiply, VPMULLQ)

done:
	MOVQ      spreads+56(FP), AX
	VMOVDQU64 Z2, (AX)
	VMOVDQU64 Z3, 64(AX)
	VZEROUPPER
	RET
