/* Watches the heap of a program that has a sanitizer's allocator.
 *
 * A check for leaks takes milliseconds, so no ordinary run makes one. The shim only counts the
 * run's allocations and frees. If more were allocated, ijond may run the input again, thoroughly,
 * in its process for diagnoses. */
#ifndef IJON_SHIM_FAULTS_LEAKS_H
#define IJON_SHIM_FAULTS_LEAKS_H

#include <stdbool.h>

#pragma GCC visibility push(hidden)

/* Starts counting, and holding each allocation to the limit. */
void ijon_watch_heap(void);

bool ijon_has_leak_checker(void);

/* Call it before a check, whose own frames lie where the program's were. A pointer that the program
 * left there would make its leaked block look reachable. */
void ijon_clear_dead_stack(void);

/* Has LeakSanitizer print what is leaked, and returns whether anything is. */
bool ijon_find_leaks(void);

/* For a program that asks for a check itself: a leak ends the process. Under ijond this does
 * nothing in an ordinary run, since the count leads to the same check. */
void ijon_check_leaks_now(void);

#pragma GCC visibility pop

#endif
