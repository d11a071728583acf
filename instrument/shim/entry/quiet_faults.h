/* Some faults leave a harness that is run by hand with no output and a status of 0, so that a saved
 * input would look mended. Each of these ends the replay with libFuzzer's status for it. All
 * else is left as it is: a crash keeps its own signal or status. */
#ifndef IJON_SHIM_ENTRY_QUIET_FAULTS_H
#define IJON_SHIM_ENTRY_QUIET_FAULTS_H

#include <stddef.h>
#include <stdint.h>

#include "shim/entry/harness.h"

#pragma GCC visibility push(hidden)

/* Does nothing if IJON_STRICT is set: with 1 there is a stricter watch, and 0 asks for none. */
void ijon_watch_quiet_faults(void);

/* Runs one input, under that watch if it is on. `name` is for the message. */
void ijon_test_watched(const char* name, ijon_test_function* test, const uint8_t* input,
                       size_t size);

/* For the test function, when it finds that the harness has written to its input. */
void ijon_note_modified_input(void);

#pragma GCC visibility pop

#endif
