/* What the shim learns from a sanitizer's runtime, and tells ijond about it. */
#ifndef IJON_SHIM_FAULTS_SANITIZERS_H
#define IJON_SHIM_FAULTS_SANITIZERS_H

#include <stdbool.h>

#pragma GCC visibility push(hidden)

bool ijon_has_sanitizer(void);

/* Puts the options that the program has compiled in into the segment. Variables override those, so
 * ijond must know of them to keep its own defaults out of their way. */
void ijon_announce_sanitizer_options(void);

/* Makes every report a fault, however the process then ends. */
void ijon_watch_sanitizer_reports(void);

#pragma GCC visibility pop

#endif
