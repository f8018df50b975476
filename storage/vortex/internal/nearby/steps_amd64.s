//go:build amd64 && !purego

#include "textflag.h"

// LOCATE leaves the start of the step's window in DX, and its first index in the lanes of Y1.
#define LOCATE \
	MOVL         (BX), DX; \
	ADDQ         R8, DX; \
	CMPQ         DX, R9; \
	JHI          done; \
	VPBROADCASTD (BX), Y1

// PICK stores those of the window's 16 words that Y0 numbers.
#define PICK(scale) \
	VPERMD    (SI)(DX*scale), Y0, Y2; \
	VPERMD    32(SI)(DX*scale), Y0, Y3; \
	VPSLLD    $28, Y0, Y0; \
	VBLENDVPS Y0, Y3, Y2, Y2; \
	VMOVDQU   Y2, (DI); \
	ADDQ      $32, DI; \
	INCQ      AX

// func gatherSteps(dst, src unsafe.Pointer, indexes *uint32, width, base, lastWindow, steps int) int
TEXT ·gatherSteps(SB), NOSPLIT, $0-64
	MOVQ     dst+0(FP), DI
	MOVQ     src+8(FP), SI
	MOVQ     indexes+16(FP), BX
	MOVQ     base+32(FP), R8
	MOVQ     lastWindow+40(FP), R9
	MOVQ     steps+48(FP), CX
	XORQ     AX, AX
	VPCMPEQD Y4, Y4, Y4
	CMPQ     width+24(FP), $8
	JEQ      wide
	VPSLLD   $4, Y4, Y4

narrowStep:
	LOCATE
	VMOVDQU (BX), Y0
	VPSUBD  Y1, Y0, Y0
	VPTEST  Y4, Y0
	JNE     done
	PICK(4)
	ADDQ    $32, BX
	CMPQ    AX, CX
	JLT     narrowStep
	JMP     done

wide:
	VPSRLQ $63, Y4, Y5
	VPSLLQ $32, Y5, Y5
	VPSLLD $3, Y4, Y4

wideStep:
	LOCATE
	VMOVDQU   (BX), X0
	VPSUBD    X1, X0, X0
	VPTEST    X4, X0
	JNE       done
	VPMOVZXDQ X0, Y0     // value i is words 2i and 2i+1
	VPSLLQ    $33, Y0, Y1
	VPADDQ    Y0, Y0, Y0
	VPOR      Y5, Y1, Y1
	VPOR      Y1, Y0, Y0
	PICK(8)
	ADDQ      $16, BX
	CMPQ      AX, CX
	JLT       wideStep

done:
	MOVQ AX, ret+56(FP)
	VZEROUPPER
	RET
