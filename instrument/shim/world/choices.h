/* Decides, call by call, whether one of the run's choices is about it. protocol/choices.h has their
 * form. */
#ifndef IJON_SHIM_WORLD_CHOICES_H
#define IJON_SHIM_WORLD_CHOICES_H

#include <stdbool.h>

#include "protocol/choices.h"
#include "shim/base/visibility.h"

/* The ways in which a call can be varied. Those of the clock are the indices of its steps. */
enum { IJON_UNVARIED = -1, IJON_FAILS, IJON_COMES_UP_SHORT, IJON_IS_INTERRUPTED };

/* A bit for each variation that this run has a choice of, or lists. */
extern IJON_EXPORT uint8_t ijon_shim_varied;

/* For a call that returns to `place`, and that can only fail. */
IJON_EXPORT bool ijon_shim_fails(enum ijon_variation variation, const char* function,
                                 const void* place);

/* A call that is whole, as with MSG_WAITALL or an offset, does not end where a stream pauses. */
enum ijon_transfer { IJON_READ, IJON_WHOLE_READ, IJON_WRITE };

/* For a read or a write of `size` bytes. If it is to fail, this sets errno. If it is to come up
 * short, this lowers the size. */
IJON_EXPORT bool ijon_shim_fails_transfer(const char* function, const void* place, int file,
                                          size_t* size, enum ijon_transfer transfer);

/* Ends the process, and its run as one that has passed. */
IJON_EXPORT _Noreturn void ijon_shim_pass_run(void);

#pragma GCC visibility push(hidden)

void ijon_prepare_choices(void);
/* They take the place of any earlier ones. */
void ijon_load_choices(const uint8_t* bytes, size_t size);

/* Returns the way in which a call is to go. `ways` has a bit for each that the real one could. */
int ijon_choose(enum ijon_variation variation, const char* function, const void* place,
                uint8_t ways);

/* For a reading of the clock. Returns the seconds that are to pass before it. */
uint32_t ijon_choose_time_step(void);

#pragma GCC visibility pop

#endif
