/* System calls for the code that puts a process back. They pass its filter, and they use nothing
 * that a run may have written over: no errno, no table of the dynamic linker, no part of libc.
 *
 * All of this folder is for x86-64 and i386 alone. Its state lives in memory that is never put
 * back, and is passed by pointer. */
#ifndef IJON_SHIM_REUSE_KERNEL_H
#define IJON_SHIM_REUSE_KERNEL_H

#include <stdint.h>
#include <sys/syscall.h>

#if (defined(__x86_64__) && defined(__LP64__)) || defined(__i386__)
#define IJON_CAN_REUSE
#endif

/* i386 keeps an old call under the plain name, and libc uses a newer one. */
#ifdef __i386__
#define IJON_NEWER(name, suffix) SYS_##name##suffix
#else
#define IJON_NEWER(name, suffix) SYS_##name
#endif
#define IJON_MMAP IJON_NEWER(mmap, 2)
#define IJON_FCNTL IJON_NEWER(fcntl, 64)

#pragma GCC visibility push(hidden)

struct ijon_call {
  long number;
  long arguments[6];
};

/* Returns the call's result, or its errno negated. */
long ijon_make_call(const struct ijon_call* call);

/* The same for a number and up to six arguments, which are integers. */
#define IJON_CALL(number, ...) ijon_make_call(&(const struct ijon_call){number, {__VA_ARGS__}})

/* The address at which the kernel sees those calls. */
extern const char ijon_place_of_calls[];

#pragma GCC visibility pop

#endif
