/* What __AFL_INIT calls, to start the fork server later than usual. afl_init.c is an archive of its
 * own, so it is linked only into programs that use the macro. */
#ifndef IJON_SHIM_ENTRY_AFL_INIT_H
#define IJON_SHIM_ENTRY_AFL_INIT_H

#include "shim/base/visibility.h"

#pragma GCC visibility push(hidden)

/* Its address is null unless the program uses __AFL_INIT. */
extern const char ijon_has_deferred_start IJON_OPTIONAL;

#pragma GCC visibility pop

#endif
