//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define AHEAD 32

// SLOT moves the entry of slot k of bucket DX to R15 if the slot holds the word AX.
#define SLOT(k) \
	CMPQ    AX, (bucket_words+8*k)(DX); \
	CMOVLEQ (bucket_entries+4*k)(DX), R15

// func probeHomes(t table, secret uint64, words []uint64, homes, out []uint32, pending []uint16) int
TEXT ·probeHomes(SB), NOSPLIT, $0-136
	MOVQ t_base+0(FP), BX
	MOVQ secret+24(FP), R13
	MOVQ words_base+32(FP), SI
	MOVQ words_len+40(FP), R8
	MOVQ homes_base+56(FP), R9
	MOVQ out_base+80(FP), DI
	MOVQ pending_base+104(FP), R10
	MOVQ $const_spread, R11
	MOVQ $const_settle, R12
	MOVQ $-AHEAD, CX               // the word to probe
	XORL R14, R14                  // the word to hash
	TESTQ R8, R8
	JZ   done

step:
	CMPQ  R14, R8
	JGE   probe
	MOVQ  (SI)(R14*8), AX
	PREFETCHT0 1024(SI)(R14*8)
	XORQ  R13, AX
	MULQ  R11
	XORQ  DX, AX
	IMULQ R12, AX
	SHRQ  $32, AX
	IMULQ t_len+8(FP), AX
	SHRQ  $32, AX
	MOVL  AX, (R9)(R14*4)
	SHLQ  $6, AX
	PREFETCHT0 (BX)(AX*1)
	INCQ  R14

probe:
	TESTQ CX, CX
	JS    advance
	MOVL  (R9)(CX*4), DX
	SHLQ  $6, DX
	ADDQ  BX, DX
	MOVQ  (SI)(CX*8), AX
	XORL  R15, R15

	// Backwards, so that the word zero in a used slot wins over the free ones.
	SLOT(4)
	SLOT(3)
	SLOT(2)
	SLOT(1)
	SLOT(0)
	SUBL $1, R15                   // borrows if nothing matched
	MOVL R15, (DI)(CX*4)
	SBBL AX, AX
	ANDL bucket_used(DX), AX
	CMPL AX, $const_bucketSlots
	JHI  further

advance:
	INCQ CX
	CMPQ CX, R8
	JLT  step

done:
	SUBQ pending_base+104(FP), R10
	SHRQ $1, R10
	MOVQ R10, ret+128(FP)
	RET

further:
	PREFETCHT0 bucket__size(DX)
	MOVW CX, (R10)
	ADDQ $2, R10
	JMP  advance
