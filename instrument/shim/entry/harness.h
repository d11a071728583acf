/* `main` for a libFuzzer harness. Under ijond it runs one input after another. Started by hand, it
 * replays the files and folders that it is given, or stdin. */
#ifndef IJON_SHIM_ENTRY_HARNESS_H
#define IJON_SHIM_ENTRY_HARNESS_H

#pragma GCC visibility push(hidden)

/* Its address is null unless the program was linked as a harness. */
extern const char ijon_has_harness __attribute__((weak));

#pragma GCC visibility pop

#endif
