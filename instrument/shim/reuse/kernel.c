#include "shim/reuse/kernel.h"

#ifdef IJON_CAN_REUSE

__asm__(
    ".pushsection .text\n"
    ".globl ijon_make_call, ijon_place_of_calls\n"
    ".hidden ijon_make_call, ijon_place_of_calls\n"
    ".type ijon_make_call, @function\n"
    "ijon_make_call:\n"
    "  .cfi_startproc\n"
    "  mov 0(%rdi), %rax\n"
    "  mov 16(%rdi), %rsi\n"
    "  mov 24(%rdi), %rdx\n"
    "  mov 32(%rdi), %r10\n"
    "  mov 40(%rdi), %r8\n"
    "  mov 48(%rdi), %r9\n"
    "  mov 8(%rdi), %rdi\n"
    "  syscall\n"
    "ijon_place_of_calls:\n"
    "  ret\n"
    "  .cfi_endproc\n"
    ".size ijon_make_call, . - ijon_make_call\n"
    ".popsection\n");

#endif
