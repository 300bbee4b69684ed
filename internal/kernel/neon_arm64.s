//go:build !purego && !race

#include "textflag.h"

// Go's assembler has only the fused vector multiply, which rounds differently, so the arithmetic is given as words. The
// comments beside those are in Arm's order, with the result first.
//
// The maximum of a vector's lanes is a NaN if any of them is, and a NaN compared with itself sets the flag V. n is at least 1.

// func addVectors2x64(dst, src mem.Addr, dstStride, srcStride uintptr, n int, k float64) int
TEXT ·addVectors2x64(SB), NOSPLIT, $0-56
	MOVD  dst+0(FP), R0
	MOVD  src+8(FP), R1
	MOVD  dstStride+16(FP), R2
	MOVD  srcStride+24(FP), R3
	MOVD  n+32(FP), R4
	FMOVD k+40(FP), F0
	VDUP  V0.D[0], V0.D2
	MOVD  ZR, R5

next:
	FMOVQ (R1), F1
	FMOVQ (R0), F2
	WORD  $0x6e60dc21 // FMUL V1.2D, V1.2D, V0.2D
	WORD  $0x4e61d442 // FADD V2.2D, V2.2D, V1.2D
	WORD  $0x7e70f843 // FMAXP D3, V2.2D
	FCMPD F3, F3
	BVS   done
	FMOVQ F2, (R0)
	ADD   R2, R0
	ADD   R3, R1
	ADD   $1, R5
	CMP   R4, R5
	BLT   next

done:
	MOVD R5, ret+48(FP)
	RET

// func addVectors4x32(dst, src mem.Addr, dstStride, srcStride uintptr, n int, k float32) int
TEXT ·addVectors4x32(SB), NOSPLIT, $0-56
	MOVD  dst+0(FP), R0
	MOVD  src+8(FP), R1
	MOVD  dstStride+16(FP), R2
	MOVD  srcStride+24(FP), R3
	MOVD  n+32(FP), R4
	FMOVS k+40(FP), F0
	VDUP  V0.S[0], V0.S4
	MOVD  ZR, R5

next:
	FMOVQ (R1), F1
	FMOVQ (R0), F2
	WORD  $0x6e20dc21 // FMUL V1.4S, V1.4S, V0.4S
	WORD  $0x4e21d442 // FADD V2.4S, V2.4S, V1.4S
	WORD  $0x6e30f843 // FMAXV S3, V2.4S
	FCMPS F3, F3
	BVS   done
	FMOVQ F2, (R0)
	ADD   R2, R0
	ADD   R3, R1
	ADD   $1, R5
	CMP   R4, R5
	BLT   next

done:
	MOVD R5, ret+48(FP)
	RET

// func addVectors2x32(dst, src mem.Addr, dstStride, srcStride uintptr, n int, k float32) int
TEXT ·addVectors2x32(SB), NOSPLIT, $0-56
	MOVD  dst+0(FP), R0
	MOVD  src+8(FP), R1
	MOVD  dstStride+16(FP), R2
	MOVD  srcStride+24(FP), R3
	MOVD  n+32(FP), R4
	FMOVS k+40(FP), F0
	VDUP  V0.S[0], V0.S4
	MOVD  ZR, R5

next:
	FMOVD (R1), F1
	FMOVD (R0), F2
	WORD  $0x2e20dc21 // FMUL V1.2S, V1.2S, V0.2S
	WORD  $0x0e21d442 // FADD V2.2S, V2.2S, V1.2S
	WORD  $0x7e30f843 // FMAXP S3, V2.2S
	FCMPS F3, F3
	BVS   done
	FMOVD F2, (R0)
	ADD   R2, R0
	ADD   R3, R1
	ADD   $1, R5
	CMP   R4, R5
	BLT   next

done:
	MOVD R5, ret+48(FP)
	RET
