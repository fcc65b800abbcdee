//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// BEFORE sets DX to the wanted bits before group G, less one if they are zeros.
#define BEFORE(G) \
	MOVL  (R9)(G*8), DX \
	MOVQ  R15, R12      \
	IMULQ G, R12        \
	XORQ  R11, DX       \
	ADDQ  R12, DX

// STEP moves group BX on by N if rank AX lies there or later.
#define STEP(N) \
	LEAQ    N(BX), CX \
	BEFORE(CX)        \
	CMPQ    DX, AX    \
	CMOVQLE CX, BX

// COUNT sets R to the wanted bits in word BX+N.
#define COUNT(N, R) \
	MOVQ    (8*N)(R8)(BX*8), R \
	XORQ    R11, R             \
	POPCNTQ R, R

// SKIP moves word BX on by N, and takes DX from rank AX, if AX is at least DX.
#define SKIP(N) \
	LEAQ    N(BX), CX \
	MOVQ    AX, R12   \
	SUBQ    DX, R12   \
	CMOVQCC CX, BX    \
	CMOVQCC R12, AX

// func othersEachBMI2(v *Vector, tree sampleTree, flip uint64, total uint32, ranks, out []uint32)
TEXT ·othersEachBMI2(SB), NOSPLIT, $0-96
	MOVQ v+0(FP), AX
	MOVQ Vector_words(AX), R8
	MOVQ Vector_groups(AX), R9
	MOVQ tree_base+8(FP), R10
	MOVQ flip+32(FP), R11
	MOVQ ranks_base+48(FP), SI
	MOVQ ranks_len+56(FP), R13
	MOVQ out_base+72(FP), DI
	MOVQ $const_groupBits, R15
	ANDQ R11, R15
	MOVQ $(0x0003000200010000*const_blockBits+1), R14
	ANDQ R11, R14
	JMP  more

rank:
	MOVL (SI), AX
	MOVL $-1, DX
	CMPL AX, total+40(FP)
	JCC  store
	MOVL AX, BX
	SHRL $const_sampleShift, BX
	MOVL $const_sampleShift, CX

entry:
	MOVL (R10)(BX*4), BX
	BTRL $31, BX
	JCS  branch
	ADDQ R11, AX // makes up for what BEFORE leaves out

stride:
	LEAQ const_searchStride(BX), CX
	BEFORE(CX)
	CMPQ DX, AX
	JLE  further
	STEP(8)
	STEP(4)
	STEP(2)
	STEP(1)
	BEFORE(BX)
	SUBQ DX, AX

	// The block, from the group's counts in four 16-bit lanes.
	MOVL    group_within(R9)(BX*8), DX
	MOVQ    $0x07ff07ff03ff0000, CX
	PDEPQ   CX, DX, DX
	XORQ    R11, DX
	ADDQ    R14, DX
	MOVQ    $0x0001000100010001, CX
	IMULQ   AX, CX
	MOVQ    $0x8000800080000000, R12
	ORQ     R12, CX
	SUBQ    DX, CX
	ANDQ    R12, CX
	POPCNTQ CX, CX
	LEAQ    (CX)(BX*4), BX
	SHLQ    $3, BX
	SHLQ    $4, CX
	SHRXQ   CX, DX, DX
	MOVWQZX DX, DX
	SUBQ    DX, AX

	// The word.
	COUNT(0, DX)
	COUNT(1, CX)
	ADDQ CX, DX
	COUNT(2, CX)
	COUNT(3, R12)
	ADDQ R12, CX
	ADDQ CX, DX
	SKIP(4)
	COUNT(0, DX)
	COUNT(1, CX)
	ADDQ CX, DX
	SKIP(2)
	COUNT(0, DX)
	SKIP(1)

	// The bit.
	MOVQ   (R8)(BX*8), DX
	XORQ   R11, DX
	XORL   CX, CX
	BTSQ   AX, CX
	PDEPQ  DX, CX, DX
	TZCNTQ DX, DX
	SHLQ   $6, BX
	ADDL   BX, DX
	SUBL   (SI), DX

store:
	MOVL DX, (DI)
	ADDQ $4, SI
	ADDQ $4, DI

more:
	DECQ R13
	JGE  rank
	RET

branch:
	SUBL  $const_branchShift, CX
	SHRXL CX, AX, DX
	ANDL  $((1<<const_branchShift)-1), DX
	ADDL  DX, BX
	JMP   entry

further:
	MOVQ CX, BX
	JMP  stride

// DECODE_BYTE writes the ones of the low byte of AX from out[CX] on, over base BX.
#define DECODE_BYTE \
	MOVBLZX      AX, DX              \
	SHRQ         $8, AX              \
	VMOVD        BX, X0              \
	VPBROADCASTD X0, Y0              \
	POPCNTL      DX, R8              \
	SHLL         $5, DX              \
	VPADDD       (SI)(DX*1), Y0, Y0  \
	VMOVDQU      Y0, (DI)(CX*4)      \
	ADDQ         R8, CX              \
	SUBL         $8, R8              \
	SUBL         R8, BX

// func decodeWordAVX2(word uint64, base uint32, zeros *[256][8]uint32, out *[64]uint32) int
TEXT ·decodeWordAVX2(SB), NOSPLIT, $0-40
	MOVQ word+0(FP), AX
	MOVL base+8(FP), BX
	MOVQ zeros+16(FP), SI
	MOVQ out+24(FP), DI
	XORL CX, CX
	DECODE_BYTE
	DECODE_BYTE
	DECODE_BYTE
	DECODE_BYTE
	DECODE_BYTE
	DECODE_BYTE
	DECODE_BYTE
	DECODE_BYTE
	MOVQ CX, ret+32(FP)
	VZEROUPPER
	RET

// TEST shifts into DX the bit at position N of the eight.
#define TEST(N) \
	MOVL  (4*N)(SI), AX      \
	SHRXL R10, AX, BX        \
	SHRXL AX, (R8)(BX*4), AX \
	ANDL  $1, AX             \
	LEAL  (AX)(DX*2), DX

// func testEachAVX2(words []uint64, positions []uint32, out []uint64)
TEXT ·testEachAVX2(SB), NOSPLIT, $0-72
	MOVQ         words_base+0(FP), R8
	MOVQ         words_len+8(FP), AX
	MOVQ         positions_base+24(FP), SI
	MOVQ         out_base+48(FP), DI
	MOVQ         out_len+56(FP), CX
	SHLQ         $3, CX
	ADDQ         AX, AX
	VMOVD        AX, X4
	VPBROADCASTD X4, Y4                    // how many 32-bit words there are
	VPCMPEQD     Y5, Y5, Y5
	VPSRLD       $27, Y5, Y5               // 31
	MOVL         $5, R10

eight:
	VMOVDQU   (SI), Y0
	VPSRLD    $5, Y0, Y1
	VPCMPGTD  Y1, Y4, Y2
	VMOVMSKPS Y2, AX
	XORL      DX, DX
	CMPL      AX, $255
	JNE       masked
	TEST(7)
	TEST(6)
	TEST(5)
	TEST(4)
	TEST(3)
	TEST(2)
	TEST(1)
	TEST(0)

store:
	MOVB DX, (DI)
	ADDQ $32, SI
	INCQ DI
	DECQ CX
	JNE  eight
	VZEROUPPER
	RET

	// A gather is slower than eight loads, but leaves out positions past the end.
masked:
	VPXOR      Y3, Y3, Y3
	VPGATHERDD Y2, (R8)(Y1*4), Y3
	VPANDN     Y5, Y0, Y0
	VPSLLVD    Y0, Y3, Y3
	VMOVMSKPS  Y3, DX
	JMP        store

// LIST writes the position of the lowest one of AX, if any, and clears it.
#define LIST(N) \
	TZCNTQ AX, DX        \
	BLSRQ  AX, AX        \
	ADDL   BX, DX        \
	MOVL   DX, (4*N)(R9)

// func listOnesBMI2(words []uint64, first uint32, out []uint32) int
TEXT ·listOnesBMI2(SB), NOSPLIT, $0-64
	MOVQ words_base+0(FP), SI
	MOVQ words_len+8(FP), R10
	MOVL first+24(FP), BX
	MOVQ out_base+32(FP), DI
	XORL CX, CX
	JMP  more

word:
	MOVQ    (SI), AX
	LEAQ    (DI)(CX*4), R9
	POPCNTQ AX, DX
	ADDQ    DX, CX

four:
	LIST(0)
	LIST(1)
	LIST(2)
	LIST(3)
	ADDQ  $16, R9
	TESTQ AX, AX
	JNE   four
	ADDQ  $8, SI
	ADDL  $64, BX

more:
	DECQ R10
	JGE  word
	MOVQ CX, ret+56(FP)
	RET
