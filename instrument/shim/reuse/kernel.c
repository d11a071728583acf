#include "shim/reuse/kernel.h"

#ifdef IJON_CAN_REUSE

#ifdef __x86_64__
#define CALL               \
  "  mov 0(%rdi), %rax\n"  \
  "  mov 16(%rdi), %rsi\n" \
  "  mov 24(%rdi), %rdx\n" \
  "  mov 32(%rdi), %r10\n" \
  "  mov 40(%rdi), %r8\n"  \
  "  mov 48(%rdi), %r9\n"  \
  "  mov 8(%rdi), %rdi\n"  \
  "  syscall\n"
#define TIDY_UP ""
#else
#define SAVE(name) "  push %" name "\n  .cfi_adjust_cfa_offset 4\n  .cfi_rel_offset %" name ", 0\n"
#define RESTORE(name) "  pop %" name "\n  .cfi_adjust_cfa_offset -4\n  .cfi_restore %" name "\n"
#define CALL \
  SAVE("ebx") SAVE("esi") SAVE("edi") SAVE("ebp") \
  "  mov 20(%esp), %eax\n" \
  "  mov 4(%eax), %ebx\n" \
  "  mov 8(%eax), %ecx\n" \
  "  mov 12(%eax), %edx\n" \
  "  mov 16(%eax), %esi\n" \
  "  mov 20(%eax), %edi\n" \
  "  mov 24(%eax), %ebp\n" \
  "  mov 0(%eax), %eax\n" \
  "  int $0x80\n"
#define TIDY_UP RESTORE("ebp") RESTORE("edi") RESTORE("esi") RESTORE("ebx")
#endif

__asm__(
    ".pushsection .text\n"
    ".globl ijon_make_call, ijon_place_of_calls\n"
    ".hidden ijon_make_call, ijon_place_of_calls\n"
    ".type ijon_make_call, @function\n"
    "ijon_make_call:\n"
    "  .cfi_startproc\n" CALL "ijon_place_of_calls:\n" TIDY_UP
    "  ret\n"
    "  .cfi_endproc\n"
    ".size ijon_make_call, . - ijon_make_call\n"
    ".popsection\n");

#endif
