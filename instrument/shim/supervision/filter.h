/* Turns rules into a seccomp filter. It binds every thread and child of the process, also across
 * `exec`, and sees calls that libc makes for itself. No function of libc is replaced, so a program
 * that is no server pays nothing. */
#ifndef IJON_SHIM_SUPERVISION_FILTER_H
#define IJON_SHIM_SUPERVISION_FILTER_H

#include "shim/supervision/rule.h"

#pragma GCC visibility push(hidden)

/* `lists` ends with null. Returns the descriptor on which the calls arrive, or -1 with errno set.
 */
int ijon_install_filter(const struct ijon_rule* const* lists);

#pragma GCC visibility pop

#endif
