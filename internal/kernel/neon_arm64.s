//go:build !purego && !race

#include "textflag.h"

// Go's assembler has only the fused vector multiply, which rounds differently, so the arithmetic is given as raw
// instruction words: FMUL V1 = V1 * V0, FADD V2 = V2 + V1, and FMAXP or FMAXV from the lanes of V2 into F3. Each shape
// of vector has its own encoding of those.
//
// The maximum detects a NaN: it is a NaN if any lane is, and comparing a NaN with itself sets the flag V.
//
// n is at least 1. V0 has k in each lane, and R5 gets the number of rows done.
#define ADD_ROWS(MOVE, MULTIPLY, SUM, MAXIMUM, COMPARE) \
	MOVD dst+0(FP), R0;        \
	MOVD src+8(FP), R1;        \
	MOVD dstStride+16(FP), R2; \
	MOVD srcStride+24(FP), R3; \
	MOVD n+32(FP), R4;         \
	MOVD ZR, R5;               \
next:                          \
	MOVE (R1), F1;             \
	MOVE (R0), F2;             \
	WORD $MULTIPLY;            \
	WORD $SUM;                 \
	WORD $MAXIMUM;             \
	COMPARE F3, F3;            \
	BVS  done;                 \
	MOVE F2, (R0);             \
	ADD  R2, R0;               \
	ADD  R3, R1;               \
	ADD  $1, R5;               \
	CMP  R4, R5;               \
	BLT  next;                 \
done:

// func addVectors2x64(dst, src mem.Addr, dstStride, srcStride uintptr, n int, k float64) int
TEXT ·addVectors2x64(SB), NOSPLIT, $0-56
	FMOVD k+40(FP), F0
	VDUP  V0.D[0], V0.D2
	ADD_ROWS(FMOVQ, 0x6e60dc21, 0x4e61d442, 0x7e70f843, FCMPD)
	MOVD  R5, ret+48(FP)
	RET

// func addVectors4x32(dst, src mem.Addr, dstStride, srcStride uintptr, n int, k float32) int
TEXT ·addVectors4x32(SB), NOSPLIT, $0-56
	FMOVS k+40(FP), F0
	VDUP  V0.S[0], V0.S4
	ADD_ROWS(FMOVQ, 0x6e20dc21, 0x4e21d442, 0x6e30f843, FCMPS)
	MOVD  R5, ret+48(FP)
	RET

// func addVectors2x32(dst, src mem.Addr, dstStride, srcStride uintptr, n int, k float32) int
TEXT ·addVectors2x32(SB), NOSPLIT, $0-56
	FMOVS k+40(FP), F0
	VDUP  V0.S[0], V0.S4
	ADD_ROWS(FMOVD, 0x2e20dc21, 0x0e21d442, 0x7e30f843, FCMPS)
	MOVD  R5, ret+48(FP)
	RET
