/* A server's sleeps take no time once it is ready. A thread that sleeps is held, and the client
 * wakes it when the server owes it something. So a pause after a wrong password costs nothing, and
 * the clock does not decide when a thread in the background does its rounds. */
#ifndef IJON_SHIM_SUPERVISION_SLEEPS_H
#define IJON_SHIM_SUPERVISION_SLEEPS_H

#include <stdbool.h>

#include "shim/supervision/rule.h"

#pragma GCC visibility push(hidden)

extern const struct ijon_rule ijon_sleep_rules[];

/* Until this is called, sleeps take their time. */
void ijon_hold_sleeps(void);

/* Ends every sleep that is held. Returns whether there was any. */
bool ijon_wake_sleepers(void);

#pragma GCC visibility pop

#endif
