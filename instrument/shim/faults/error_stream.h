/* Keeps a sanitizer's report from being lost when the program closes or redirects stderr, as many
 * harnesses do to silence a library. Both functions do nothing without IJON_MODE_DIAGNOSE. */
#ifndef IJON_SHIM_FAULTS_ERROR_STREAM_H
#define IJON_SHIM_FAULTS_ERROR_STREAM_H

#include <stdbool.h>

#pragma GCC visibility push(hidden)

/* Keeps a copy of the stderr that ijond reads. Call it before any constructor runs. */
void ijon_keep_error_stream(void);

/* Makes that copy stderr again, and returns whether the program had changed it. */
bool ijon_restore_error_stream(void);

#pragma GCC visibility pop

#endif
