/* For a replay by hand of a fault that needs earlier inputs. IJON_EARLIER names a file of the
 * output folder's earlier/, in which each input is its length, as four bytes with the lowest first,
 * and then its bytes. */
#ifndef IJON_SHIM_ENTRY_EARLIER_H
#define IJON_SHIM_ENTRY_EARLIER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

/* Gives the next input and begins its world, or returns false if none is left. A file that cannot
 * be read or is cut short ends the process, with a message. */
bool ijon_next_earlier_input(const uint8_t** input, size_t* size);

/* For each pass of an __AFL_LOOP: puts the next earlier input on stdin, or in the file that
 * IJON_INPUT names, and after the last of them the input that was there at first. Returns false
 * once that one has had its pass. */
bool ijon_deliver_by_hand(void);

#pragma GCC visibility pop

#endif
