//go:build amd64 && !purego

#include "textflag.h"

// PICK takes the next byte of R9. It leaves the offset of its entry of lanes in DX, and the count of its bits in R10.
#define PICK \
	MOVBLZX R9, DX; \
	SHRQ    $8, R9; \
	POPCNTL DX, R10; \
	SHLL    $5, DX

// KEEP appends R10 lanes of Y2 to the AX rows at DI. It writes 8, but never past the rows that have been read.
#define KEEP \
	VMOVDQU Y2, (DI)(AX*4); \
	ADDQ    R10, AX

#define PERMUTE(offset) \
	PICK; \
	VMOVDQU (R8)(DX*1), Y1; \
	VPERMD  offset(BX), Y1, Y2; \
	KEEP

// func whereAVX2(flags *uint8, wanted uint64, rows, dst *uint32, blocks int, lanes *[256][8]uint32) int
TEXT ·whereAVX2(SB), NOSPLIT, $0-56
	MOVQ         flags+0(FP), SI
	MOVQ         wanted+8(FP), AX
	MOVQ         rows+16(FP), BX
	MOVQ         dst+24(FP), DI
	MOVQ         blocks+32(FP), CX
	MOVQ         lanes+40(FP), R8
	VMOVQ        AX, X0
	VPBROADCASTB X0, X0
	XORQ         AX, AX

block:
	VPCMPEQB  (SI), X0, X1
	VPMOVMSKB X1, R9
	PERMUTE(0)
	PERMUTE(32)
	ADDQ      $16, SI
	ADDQ      $64, BX
	DECQ      CX
	JNZ       block
	MOVQ      AX, ret+48(FP)
	VZEROUPPER
	RET

#define OFFSET \
	PICK; \
	VPADDD (R8)(DX*1), Y1, Y2; \
	KEEP; \
	VPADDD Y3, Y1, Y1

// func onesAVX2(words *uint64, dst *uint32, count int, lanes *[256][8]uint32) int
TEXT ·onesAVX2(SB), NOSPLIT, $0-40
	MOVQ         words+0(FP), SI
	MOVQ         dst+8(FP), DI
	MOVQ         count+16(FP), CX
	MOVQ         lanes+24(FP), R8
	VPXOR        Y1, Y1, Y1
	MOVL         $8, AX
	VMOVQ        AX, X3
	VPBROADCASTD X3, Y3
	VPSLLD       $3, Y3, Y4
	XORQ         AX, AX

word:
	MOVQ  (SI), R9
	TESTQ R9, R9
	JEQ   empty
	OFFSET
	OFFSET
	OFFSET
	OFFSET
	OFFSET
	OFFSET
	OFFSET
	OFFSET
	JMP   next

empty:
	VPADDD Y4, Y1, Y1

next:
	ADDQ $8, SI
	DECQ CX
	JNZ  word
	MOVQ AX, ret+32(FP)
	VZEROUPPER
	RET

// OUTSIDE fills the lanes of y whose next value, less Y0, is above Y1.
#define OUTSIDE(SUBTRACT, COMPARE, y) \
	VMOVDQU  (SI), y; \
	SUBTRACT Y0, y, y; \
	COMPARE  Y1, y, y; \
	ADDQ     $32, SI

// STORE writes the bytes of Y2 as flags, flipped by Y6.
#define STORE \
	VPABSB  Y2, Y2; \
	VPXOR   Y6, Y2, Y2; \
	VMOVDQU Y2, (DI); \
	ADDQ    $32, DI

// Packing works within halves of a register. This undoes that for groups of four bytes.
DATA unshuffle<>+0(SB)/8, $0x0703060205010400
GLOBL unshuffle<>(SB), RODATA|NOPTR, $8

// func outsideAVX2(values unsafe.Pointer, width int, low, span int64, flip uint64, out *bool, blocks int)
TEXT ·outsideAVX2(SB), NOSPLIT, $0-56
	MOVQ         values+0(FP), SI
	MOVQ         width+8(FP), DX
	MOVQ         low+16(FP), AX
	MOVQ         span+24(FP), BX
	MOVQ         flip+32(FP), R8
	MOVQ         out+40(FP), DI
	MOVQ         blocks+48(FP), CX
	VMOVQ        AX, X0
	VMOVQ        BX, X1
	VMOVQ        R8, X6
	VPBROADCASTD X6, Y6
	CMPQ         DX, $4
	JEQ          width4
	JGT          width8
	VPBROADCASTW X0, Y0
	VPBROADCASTW X1, Y1

block2:
	OUTSIDE(VPSUBW, VPCMPGTW, Y2)
	OUTSIDE(VPSUBW, VPCMPGTW, Y3)
	VPACKSSWB Y3, Y2, Y2
	VPERMQ    $0xd8, Y2, Y2
	STORE
	DECQ      CX
	JNZ       block2
	VZEROUPPER
	RET

width4:
	VPBROADCASTD X0, Y0
	VPBROADCASTD X1, Y1
	VPMOVZXBD    unshuffle<>(SB), Y7

block4:
	OUTSIDE(VPSUBD, VPCMPGTD, Y2)
	OUTSIDE(VPSUBD, VPCMPGTD, Y3)
	OUTSIDE(VPSUBD, VPCMPGTD, Y4)
	OUTSIDE(VPSUBD, VPCMPGTD, Y5)
	VPACKSSDW Y3, Y2, Y2
	VPACKSSDW Y5, Y4, Y4
	VPACKSSWB Y4, Y2, Y2
	VPERMD    Y2, Y7, Y2
	STORE
	DECQ      CX
	JNZ       block4
	VZEROUPPER
	RET

width8:
	VPBROADCASTQ X0, Y0
	VPBROADCASTQ X1, Y1
	SHLQ         $3, CX

four:
	OUTSIDE(VPSUBQ, VPCMPGTQ, Y2)
	VMOVMSKPD Y2, AX
	IMULL     $0x00204081, AX // spreads four bits over four bytes
	ANDL      $0x01010101, AX
	XORL      R8, AX
	MOVL      AX, (DI)
	ADDQ      $4, DI
	DECQ      CX
	JNZ       four
	VZEROUPPER
	RET
