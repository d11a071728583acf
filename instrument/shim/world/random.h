/* Gives every run the same random bytes: those of getrandom, getentropy, arc4random,
 * std::random_device, /dev/urandom and /dev/random. */
#ifndef IJON_SHIM_WORLD_RANDOM_H
#define IJON_SHIM_WORLD_RANDOM_H

#include <stdbool.h>

#pragma GCC visibility push(hidden)

/* Unless `is_wanted`, every call is passed on to libc. */
void ijon_prepare_random(bool is_wanted);

void ijon_rewind_random(void);

#pragma GCC visibility pop

#endif
