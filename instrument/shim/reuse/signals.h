/* Puts back a process's signal handlers and timers. SIGSYS and the signal stack belong to the shim,
 * so a run can neither block that signal nor have a handler run on that stack. */
#ifndef IJON_SHIM_REUSE_SIGNALS_H
#define IJON_SHIM_REUSE_SIGNALS_H

#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

#include "protocol.h"
#include "shim/reuse/kernel.h"

#pragma GCC visibility push(hidden)

enum { IJON_SIGNAL_COUNT = 64 };

/* In each mask, signal N has bit N - 1. */
struct ijon_signals {
  uint64_t changed;
  uint64_t one_shots; /* their handlers remove themselves, with no system call */
  bool has_set_timer;
  /* As the kernel has it, which is not as libc does. */
  struct ijon_action {
    uintptr_t handler, flags, restorer;
    uint64_t mask;
  } initial[IJON_SIGNAL_COUNT];
};

/* The kernel's part of libc's larger set. */
typedef uint64_t ijon_mask __attribute__((may_alias, aligned(sizeof(long))));
static inline ijon_mask* ijon_mask_in(sigset_t* set) { return (ijon_mask*)set; }

/* Call it before the shim takes SIGSYS and the signal stack. */
enum ijon_obstacle ijon_save_signals(struct ijon_signals* signals);

/* Makes a run's rt_sigaction, rt_sigprocmask, sigaltstack, alarm or setitimer. `context` is where
 * the run goes on. Returns false, and does nothing, if that could not be undone. */
bool ijon_make_signal_call(struct ijon_signals* signals, const struct ijon_call* call,
                           ucontext_t* context, long* result);

/* Call it with the signals blocked. If it returns false, the process must run nothing more. */
bool ijon_restore_signals(struct ijon_signals* signals);

#pragma GCC visibility pop

#endif
