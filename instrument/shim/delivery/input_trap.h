/* Interrupts a run at the read of stdin that would pass a chosen offset, which is called the cut.
 *
 * stdio makes its system calls inside libc, where the shim cannot replace a function. So a seccomp
 * filter turns each read and seek of stdin into SIGSYS, whose handler then makes the call. stdin
 * remains the same plain file as in any other run. */
#ifndef IJON_SHIM_DELIVERY_INPUT_TRAP_H
#define IJON_SHIM_DELIVERY_INPUT_TRAP_H

#include <stdint.h>

#pragma GCC visibility push(hidden)

/* Arranges that `at_cut` is called once, from the signal handler, before the read that would pass
 * `cut`. It gets the offset reached, which is at most `cut`, and may set a further cut. The read
 * goes on when it returns. If the system allows no filter, or the program seeks in stdin, `at_cut`
 * is not called and the segment's snapshot order gets the reason. */
void ijon_cut_input(uint32_t cut, void (*at_cut)(uint32_t offset));

/* Sets the offset of stdin, without the trap taking that for a seek by the program. */
void ijon_seek_input(uint32_t offset);

#pragma GCC visibility pop

#endif
