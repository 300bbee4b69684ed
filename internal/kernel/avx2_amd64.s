//go:build !purego && !race

#include "textflag.h"

// DI is dst, SI is src, CX counts bytes (a multiple of 32), and Y0 is k in every lane. The product
// is rounded before the sum, and the operands are in the order of the SSE2 code, which decides which NaN wins.
// Prefetching a page ahead pays past the cache, and cannot fault.

#define STEP(MUL, ADD, offset, S, D) \
	VMOVUPS offset(SI), S; \
	VMOVUPS offset(DI), D; \
	MUL     Y0, S, S;      \
	ADD     S, D, D;       \
	VMOVUPS D, offset(DI)

#define STEPS(MUL, ADD) \
	JMP  enough;                \
	PCALIGN $32;                \
four:                           \
	STEP(MUL, ADD, 0, Y1, Y2);  \
	STEP(MUL, ADD, 32, Y3, Y4); \
	STEP(MUL, ADD, 64, Y5, Y6); \
	STEP(MUL, ADD, 96, Y7, Y8); \
	PREFETCHT0 4096(SI);        \
	PREFETCHT0 4160(SI);        \
	PREFETCHT0 4096(DI);        \
	PREFETCHT0 4160(DI);        \
	ADDQ $128, SI;              \
	ADDQ $128, DI;              \
	SUBQ $128, CX;              \
enough:                         \
	CMPQ CX, $128;              \
	JAE  four;                  \
	JMP  any;                   \
one:                            \
	STEP(MUL, ADD, 0, Y1, Y2);  \
	ADDQ $32, SI;               \
	ADDQ $32, DI;               \
	SUBQ $32, CX;               \
any:                            \
	TESTQ CX, CX;               \
	JNZ  one;                   \
	VZEROUPPER

// func addScaledAVX32(dst, src mem.Addr, bytes uintptr, k float32)
TEXT ·addScaledAVX32(SB), NOSPLIT, $0-28
	MOVQ         dst+0(FP), DI
	MOVQ         src+8(FP), SI
	MOVQ         bytes+16(FP), CX
	VBROADCASTSS k+24(FP), Y0
	STEPS(VMULPS, VADDPS)
	RET

// func addScaledAVX64(dst, src mem.Addr, bytes uintptr, k float64)
TEXT ·addScaledAVX64(SB), NOSPLIT, $0-32
	MOVQ         dst+0(FP), DI
	MOVQ         src+8(FP), SI
	MOVQ         bytes+16(FP), CX
	VBROADCASTSD k+24(FP), Y0
	STEPS(VMULPD, VADDPD)
	RET

// func cpuid(leaf uint32) (eax, ebx, ecx uint32)
TEXT ·cpuid(SB), NOSPLIT, $0-20
	MOVL leaf+0(FP), AX
	XORL CX, CX
	CPUID
	MOVL AX, eax+8(FP)
	MOVL BX, ebx+12(FP)
	MOVL CX, ecx+16(FP)
	RET

// func xcr0() uint32
TEXT ·xcr0(SB), NOSPLIT, $0-4
	XORL CX, CX
	XGETBV
	MOVL AX, ret+0(FP)
	RET
