/* The world: what a program learns that does not come from its input. Every run gets the same
 * random bytes and the same times, and its input's choices say which of its calls fail.
 *
 * Under ijond this holds unless IJON_WORLD is 0. By hand it holds only if IJON_WORLD is 1, and
 * IJON_CHOICES may then name a file of choices. */
#ifndef IJON_SHIM_WORLD_WORLD_H
#define IJON_SHIM_WORLD_WORLD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

/* Set by whatever reads or moves the world. Most runs do not, and the next needs no new one. */
extern bool ijon_is_world_used;

/* Call it once the segment is open, before any constructor runs. */
void ijon_prepare_world(void);

/* The program has initialised: the present time is that at which every run starts. */
void ijon_keep_world(void);

void ijon_renew_world(const uint8_t* choices, size_t size);

/* At the start of each run. `choices` are the bytes that follow its plain input. */
static inline void ijon_begin_world(const uint8_t* choices, size_t size) {
  if (ijon_is_world_used || size > 0) ijon_renew_world(choices, size);
}

/* The same for a run by hand, with the choices of IJON_CHOICES. It does nothing under ijond. */
void ijon_begin_world_by_hand(void);

#pragma GCC visibility pop

#endif
