//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// DI out, BX its length, CX the place in it; SI keys, R8 fetchUntil; R9 buckets, R10 their number;
// R11 and R12 the hash's factors; R13 the key; R14 known, R15 n.

// HOME turns the key in AX into the number of its home bucket, in DX.
#define HOME \
	IMULQ R11, AX \
	MOVQ  AX, DX  \
	SHRQ  $32, DX \
	XORQ  DX, AX  \
	IMULQ R12, AX \
	MULQ  R10     \
	SHLQ  $6, DX

// ADD is the loop, for keys of SIZE bytes. One comparison finds the first of four
// slots that has the key. If there is none, the fifth is tried.
#define ADD(LOAD, STORE, SIZE) \
	MOVQ $const_firstFactor, R11           \
	MOVQ $const_secondFactor, R12          \
	XORL CX, CX                            \
next:                                      \
	CMPQ CX, R8                            \
	JGE  fetched                           \
	LOAD (SIZE*const_ahead)(SI)(CX*SIZE), AX \
	HOME                                   \
	PREFETCHT0 (R9)(DX*1)                  \
fetched:                                   \
	LOAD (SI)(CX*SIZE), R13                \
	MOVQ R13, AX                           \
	HOME                                   \
	ADDQ R9, DX                            \
	VMOVQ R13, X0                          \
	VPBROADCASTQ X0, Y0                    \
probe:                                     \
	VPCMPEQQ bucket_keys(DX), Y0, Y1       \
	VMOVMSKPD Y1, AX                       \
	ORL  $16, AX                           \
	TZCNTL AX, AX                          \
	CMPQ R13, bucket_keys(DX)(AX*8)        \
	JNE  absent                            \
	CMPL AX, bucket_used(DX)               \
	JHS  absent                            \
	MOVL bucket_numbers(DX)(AX*4), AX      \
numbered:                                  \
	MOVL AX, (DI)(CX*4)                    \
	INCQ CX                                \
	CMPQ CX, BX                            \
	JLT  next                              \
	JMP  done                              \
absent:                                    \
	MOVL bucket_used(DX), AX               \
	CMPL AX, $const_width                  \
	JEQ  full                              \
	MOVQ R13, bucket_keys(DX)(AX*8)        \
	MOVL R15, bucket_numbers(DX)(AX*4)     \
	INCL bucket_used(DX)                   \
	STORE R13, (R14)(R15*SIZE)             \
	MOVL R15, AX                           \
	INCQ R15                               \
	JMP  numbered                          \
full:                                      \
	ADDQ $bucket__size, DX                 \
	MOVQ R10, AX                           \
	SHLQ $6, AX                            \
	ADDQ R9, AX                            \
	CMPQ DX, AX                            \
	CMOVQEQ R9, DX                         \
	JMP  probe                             \
done:                                      \
	VZEROUPPER

// func add32(out []int32, keys unsafe.Pointer, fetchUntil int, buckets []bucket, known unsafe.Pointer, n int) int
TEXT ·add32(SB), NOSPLIT, $0-88
	MOVQ out_base+0(FP), DI
	MOVQ out_len+8(FP), BX
	MOVQ keys+24(FP), SI
	MOVQ fetchUntil+32(FP), R8
	MOVQ buckets_base+40(FP), R9
	MOVQ buckets_len+48(FP), R10
	MOVQ known+64(FP), R14
	MOVQ n+72(FP), R15
	ADD(MOVLQSX, MOVL, 4)
	MOVQ R15, ret+80(FP)
	RET

// func add64(out []int32, keys unsafe.Pointer, fetchUntil int, buckets []bucket, known unsafe.Pointer, n int) int
TEXT ·add64(SB), NOSPLIT, $0-88
	MOVQ out_base+0(FP), DI
	MOVQ out_len+8(FP), BX
	MOVQ keys+24(FP), SI
	MOVQ fetchUntil+32(FP), R8
	MOVQ buckets_base+40(FP), R9
	MOVQ buckets_len+48(FP), R10
	MOVQ known+64(FP), R14
	MOVQ n+72(FP), R15
	ADD(MOVQ, MOVQ, 8)
	MOVQ R15, ret+80(FP)
	RET
