//go:build !purego

#include "textflag.h"

// func streamWords(out, values []uint64, rows []uint32) int
TEXT ·streamWords(SB), NOSPLIT, $0-80
	MOVQ out_base+0(FP), DI
	MOVQ values_base+24(FP), BX
	MOVQ values_len+32(FP), R8
	MOVQ rows_base+48(FP), SI
	MOVQ rows_len+56(FP), R9
	XORL CX, CX
	TESTQ $15, DI
	JNZ  done
	ANDQ $-2, R9
	JZ   done

pair:
	MOVL   (SI)(CX*4), AX
	MOVL   4(SI)(CX*4), DX
	CMPQ   AX, R8
	JCC    done
	CMPQ   DX, R8
	JCC    done
	MOVQ   (BX)(AX*8), X0
	MOVHPS (BX)(DX*8), X0
	MOVNTO X0, (DI)(CX*8)
	ADDQ   $2, CX
	CMPQ   CX, R9
	JLT    pair

done:
	SFENCE
	MOVQ CX, ret+72(FP)
	RET
