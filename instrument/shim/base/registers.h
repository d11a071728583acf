/* Where the context of a signal has the registers of a system call. IJON_REGISTER is defined only
 * on the machines that are known here. */
#ifndef IJON_SHIM_BASE_REGISTERS_H
#define IJON_SHIM_BASE_REGISTERS_H

#include <linux/audit.h>
#include <ucontext.h>

#if defined(__x86_64__)
#define IJON_ARCHITECTURE AUDIT_ARCH_X86_64
#define IJON_REGISTER(context, index) (context)->uc_mcontext.gregs[index]
#define IJON_STACK_POINTER(context) IJON_REGISTER(context, REG_RSP)
#define IJON_INSTRUCTION(context) IJON_REGISTER(context, REG_RIP)
enum { IJON_FIRST = REG_RDI, IJON_SECOND = REG_RSI, IJON_THIRD = REG_RDX, IJON_FOURTH = REG_R10 };
enum { IJON_FIFTH = REG_R8, IJON_SIXTH = REG_R9, IJON_RETURNED = REG_RAX, IJON_CALL_BYTES = 2 };
#elif defined(__i386__)
#define IJON_ARCHITECTURE AUDIT_ARCH_I386
#define IJON_REGISTER(context, index) (context)->uc_mcontext.gregs[index]
#define IJON_STACK_POINTER(context) IJON_REGISTER(context, REG_ESP)
#define IJON_INSTRUCTION(context) IJON_REGISTER(context, REG_EIP)
enum { IJON_FIRST = REG_EBX, IJON_SECOND = REG_ECX, IJON_THIRD = REG_EDX, IJON_FOURTH = REG_ESI };
enum { IJON_FIFTH = REG_EDI, IJON_SIXTH = REG_EBP, IJON_RETURNED = REG_EAX, IJON_CALL_BYTES = 2 };
#elif defined(__aarch64__)
#define IJON_ARCHITECTURE AUDIT_ARCH_AARCH64
#define IJON_REGISTER(context, index) (context)->uc_mcontext.regs[index]
#define IJON_STACK_POINTER(context) (context)->uc_mcontext.sp
#define IJON_INSTRUCTION(context) (context)->uc_mcontext.pc
enum { IJON_FIRST, IJON_SECOND, IJON_THIRD, IJON_FOURTH, IJON_FIFTH, IJON_SIXTH };
enum { IJON_RETURNED = 0, IJON_CALL_BYTES = 4 };
#else
#define IJON_STACK_POINTER(context) ((void)(context), 0)
#define IJON_INSTRUCTION(context) ((void)(context), 0)
#endif

#endif
