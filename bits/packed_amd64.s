//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// AHEAD is how many indexes early a value is asked into the cache.
#define AHEAD 48

// func getEachBMI2(data []byte, size, width int, indexes, out []uint32)
TEXT ·getEachBMI2(SB), NOSPLIT, $0-88
	MOVQ  data_base+0(FP), R8
	MOVQ  size+24(FP), R9
	MOVQ  width+32(FP), R10
	MOVQ  indexes_base+40(FP), SI
	MOVQ  indexes_len+48(FP), R11
	MOVQ  out_base+64(FP), DI
	MOVQ  $-1, R12
	BZHIQ R10, R12, R13           // the value that stands for None
	LEAQ  -AHEAD(R11), R14
	XORL  CX, CX
	JMP   more

fetch:
	MOVL       (4*AHEAD)(SI)(CX*4), AX
	IMULQ      R10, AX
	SHRQ       $3, AX
	PREFETCHT0 (R8)(AX*1)

value:
	MOVL    (SI)(CX*4), AX
	MOVL    R12, DX
	CMPQ    AX, R9
	JCC     store
	IMULQ   R10, AX
	MOVQ    AX, BX
	SHRQ    $3, BX
	ANDL    $7, AX
	SHRXQ   AX, (R8)(BX*1), DX
	ANDL    R13, DX
	CMPL    DX, R13
	CMOVLEQ R12, DX

store:
	MOVL DX, (DI)(CX*4)
	INCQ CX

more:
	CMPQ CX, R14
	JLT  fetch
	CMPQ CX, R11
	JLT  value
	RET

// func unpackAVX2(data []byte, width int, layout *laneLayout, out []uint32)
TEXT ·unpackAVX2(SB), NOSPLIT, $0-64
	MOVQ         data_base+0(FP), SI
	MOVQ         width+24(FP), BX
	MOVQ         layout+32(FP), AX
	MOVQ         out_base+40(FP), DI
	MOVQ         out_len+48(FP), CX
	VMOVDQU      laneLayout_bytes(AX), Y2
	VMOVDQU      laneLayout_shifts(AX), Y3
	MOVL         $-1, AX
	BZHIL        BX, AX, AX
	VMOVD        AX, X4
	VPBROADCASTD X4, Y4                    // the value that stands for None
	MOVQ         BX, DX
	SHRQ         $1, DX                    // the byte in which the fifth value starts

eight:
	PREFETCHT0  4096(SI)                   // arrives while the caller uses this block
	VMOVDQU     (SI), X0
	VINSERTI128 $1, (SI)(DX*1), Y0, Y0
	VPSHUFB     Y2, Y0, Y0
	VPSRLVD     Y3, Y0, Y0
	VPAND       Y4, Y0, Y0
	VPCMPEQD    Y4, Y0, Y1
	VPOR        Y1, Y0, Y0
	VMOVDQU     Y0, (DI)
	ADDQ        BX, SI
	ADDQ        $32, DI
	SUBQ        $8, CX
	JNE         eight
	VZEROUPPER
	RET
