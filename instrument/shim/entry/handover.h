/* Hands a harness's command line to ijond if it has one of libFuzzer's flags, or asks to fuzz as it
 * would there: it names no file, and stdin holds no input. libfuzzer.h has the flags and the form
 * of the call. */
#ifndef IJON_SHIM_ENTRY_HANDOVER_H
#define IJON_SHIM_ENTRY_HANDOVER_H

#pragma GCC visibility push(hidden)

/* Returns if the command line is not for ijond. Without ijond it exits with a message, unless the
 * flags ask only for a replay, which the harness can do alone. */
void ijon_hand_over(int argument_count, char** arguments);

#pragma GCC visibility pop

#endif
