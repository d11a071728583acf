/* What it takes to reuse a process that has a sanitizer. */
#ifndef IJON_SHIM_RUNNING_SANITIZED_REUSE_H
#define IJON_SHIM_RUNNING_SANITIZED_REUSE_H

#include <stdbool.h>

#pragma GCC visibility push(hidden)

/* True with no sanitizer, and with ASan, LSan and UBSan, whose state is all in the process's
 * memory. The others leave no room for our own, or have a thread. */
bool ijon_does_sanitizer_allow_reuse(void);

/* In the fork server. The runtime maps memory when it first needs it. If a run did that, the
 * mapping would be undone, and its pages would fault again in every run. */
void ijon_warm_up_sanitizer(void);

/* In a new reused process, where the shim needs the signal stack. A stack overflow then kills the
 * process with no report, and the fork that confirms it gives one. */
void ijon_take_stack_from_sanitizer(void);

#pragma GCC visibility pop

#endif
