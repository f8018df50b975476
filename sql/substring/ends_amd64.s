//go:build amd64 && !purego

#include "textflag.h"

// func findEnds(text, needle []byte, ignored byte) int
TEXT ·findEnds(SB), NOSPLIT, $0-64
	MOVQ         text_base+0(FP), SI
	MOVQ         text_len+8(FP), CX
	MOVQ         needle_base+24(FP), BX
	MOVQ         needle_len+32(FP), DX
	MOVQ         $-1, R8
	SUBQ         DX, CX             // the last possible start
	JLT          done
	LEAQ         -1(SI)(DX*1), DI
	MOVBLZX      ignored+48(FP), AX
	VMOVD        AX, X0
	VPBROADCASTB X0, Y0
	VPBROADCASTB (BX), Y1
	VPBROADCASTB -1(BX)(DX*1), Y2
	VPOR         Y0, Y1, Y1
	VPOR         Y0, Y2, Y2
	XORQ         AX, AX

block:
	VPOR      (SI)(AX*1), Y0, Y3
	VPOR      (DI)(AX*1), Y0, Y4
	VPCMPEQB  Y1, Y3, Y3
	VPCMPEQB  Y2, Y4, Y4
	VPAND     Y3, Y4, Y3
	VPMOVMSKB Y3, DX
	TESTL     DX, DX
	JNE       found
	ADDQ      $32, AX
	CMPQ      AX, CX
	JLE       block
	JMP       leave

found:
	BSFL    DX, DX
	ADDQ    DX, AX
	CMPQ    AX, CX
	CMOVQLE AX, R8

leave:
	VZEROUPPER

done:
	MOVQ R8, ret+56(FP)
	RET
