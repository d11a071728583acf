/* The program may have asked for traps on floating-point exceptions, and may read their flags or
 * round in its own way. A probe must neither feel that nor change it. fenv.h would need libm. */
#ifndef IJON_SHIM_PROBES_FLOATING_POINT_H
#define IJON_SHIM_PROBES_FLOATING_POINT_H

#include <stdint.h>

struct ijon_floating_point {
#if defined(__i386__)
  uint32_t x87[7];
#endif
#if defined(__aarch64__)
  uint64_t control;
  uint64_t status;
#else
  uint32_t sse;
#endif
};

/* Saves the thread's environment, and sets the default one, in which nothing traps. The compiler
 * may move arithmetic across this and the next, so keep it in a function that is not inlined. */
static inline void ijon_hold_floating_point(struct ijon_floating_point* saved) {
#if defined(__i386__)
  __asm__ volatile("fnstenv %0; fninit" : "=m"(saved->x87) : : "memory");
#endif
#if defined(__SSE__)
  const uint32_t all_masked = 0x1f80;
  __asm__ volatile("stmxcsr %0; ldmxcsr %1" : "=m"(saved->sse) : "m"(all_masked) : "memory");
#elif defined(__aarch64__)
  __asm__ volatile("mrs %0, fpcr; mrs %1, fpsr; msr fpcr, xzr"
                   : "=r"(saved->control), "=r"(saved->status)
                   :
                   : "memory");
#endif
  (void)saved;
}

static inline void ijon_restore_floating_point(const struct ijon_floating_point* saved) {
#if defined(__i386__)
  __asm__ volatile("fldenv %0" : : "m"(saved->x87) : "memory");
#endif
#if defined(__SSE__)
  __asm__ volatile("ldmxcsr %0" : : "m"(saved->sse) : "memory");
#elif defined(__aarch64__)
  __asm__ volatile("msr fpcr, %0; msr fpsr, %1"
                   :
                   : "r"(saved->control), "r"(saved->status)
                   : "memory");
#endif
  (void)saved;
}

#endif
