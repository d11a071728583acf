/* What a harness does when it is not under ijond: it runs given inputs, and ends. */
#ifndef IJON_SHIM_ENTRY_REPLAY_H
#define IJON_SHIM_ENTRY_REPLAY_H

#include "shim/entry/harness.h"

#pragma GCC visibility push(hidden)

/* Runs one input, under the watch of by_hand.h. `name` is for its messages. */
void ijon_replay_input(const char* name, ijon_test_function* test, const uint8_t* input,
                       size_t size);

/* Runs the files and folders among the arguments, or else stdin. Returns the exit status. */
int ijon_replay_arguments(int argument_count, char** arguments, ijon_test_function* test);

/* Runs the inputs of a playlist, which libfuzzer.h describes. Returns the exit status. */
int ijon_replay_playlist(const char* path, ijon_test_function* test);

#pragma GCC visibility pop

#endif
