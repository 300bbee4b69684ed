//go:build !purego && !race

#include "textflag.h"

// Only SSE2 is used, which every amd64 processor has. Each access is exactly as
// wide as the floats it is for, so nothing beside a fragment is read or written.
//
// DI is dst, SI is src, DX and R8 are their strides, CX counts rows (at least 1), and X0 is k in every lane.
// BX is how far ahead to prefetch, which pays once large rows have left the cache. A prefetch cannot fault.

#define PART(MOV, MUL, ADD, offset) \
	MOV offset(SI), X1; \
	MOV offset(DI), X2; \
	MUL X0, X1;         \
	ADD X1, X2;         \
	MOV X2, offset(DI)

#define NEXT(loop) \
	PREFETCHT0 (DI)(BX*1); \
	ADDQ R8, SI; \
	ADDQ DX, DI; \
	DECQ CX;     \
	JNZ  loop;   \
	RET

// func addScaled32(dst, src mem.Addr, dstStride, srcStride uintptr, rows, lanes int, k float32)
TEXT ·addScaled32(SB), NOSPLIT, $0-52
	MOVQ   dst+0(FP), DI
	MOVQ   src+8(FP), SI
	MOVQ   dstStride+16(FP), DX
	MOVQ   srcStride+24(FP), R8
	MOVQ   rows+32(FP), CX
	MOVQ   lanes+40(FP), AX
	MOVSS  k+48(FP), X0
	SHUFPS $0, X0, X0
	IMUL3Q $24, DX, BX
	CMPQ   AX, $2
	JEQ    two
	JLT    one
	CMPQ   AX, $3
	JEQ    three

	PCALIGN $32
four:
	PART(MOVUPS, MULPS, ADDPS, 0)
	NEXT(four)

	PCALIGN $64
three:
	PART(MOVSD, MULPS, ADDPS, 0)
	PART(MOVSS, MULSS, ADDSS, 8)
	NEXT(three)

	PCALIGN $32
two:
	PART(MOVSD, MULPS, ADDPS, 0)
	NEXT(two)

	PCALIGN $32
one:
	PART(MOVSS, MULSS, ADDSS, 0)
	NEXT(one)

// func addScaled64(dst, src mem.Addr, dstStride, srcStride uintptr, rows, lanes int, k float64)
TEXT ·addScaled64(SB), NOSPLIT, $0-56
	MOVQ     dst+0(FP), DI
	MOVQ     src+8(FP), SI
	MOVQ     dstStride+16(FP), DX
	MOVQ     srcStride+24(FP), R8
	MOVQ     rows+32(FP), CX
	MOVQ     lanes+40(FP), AX
	MOVSD    k+48(FP), X0
	UNPCKLPD X0, X0
	IMUL3Q   $24, DX, BX
	CMPQ     AX, $2
	JEQ      two
	JLT      one
	CMPQ     AX, $3
	JEQ      three

	PCALIGN $64
four:
	PART(MOVUPS, MULPD, ADDPD, 0)
	PART(MOVUPS, MULPD, ADDPD, 16)
	NEXT(four)

	PCALIGN $64
three:
	PART(MOVUPS, MULPD, ADDPD, 0)
	PART(MOVSD, MULSD, ADDSD, 16)
	NEXT(three)

	PCALIGN $32
two:
	PART(MOVUPS, MULPD, ADDPD, 0)
	NEXT(two)

	PCALIGN $32
one:
	PART(MOVSD, MULSD, ADDSD, 0)
	NEXT(one)
