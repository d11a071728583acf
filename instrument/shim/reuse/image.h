/* The image of a process: all that a run may change in it and that can be put back. */
#ifndef IJON_SHIM_REUSE_IMAGE_H
#define IJON_SHIM_REUSE_IMAGE_H

#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

#include "shim/reuse/descriptors.h"
#include "shim/reuse/mappings.h"
#include "shim/reuse/pages.h"
#include "shim/reuse/signals.h"

#pragma GCC visibility push(hidden)

/* It starts as zeros, in memory of its own. */
struct ijon_image {
  long faults; /* the process's page faults, when its pages were last looked at */
  long peak_kibibytes;
  bool has_set_umask;
  long umask;
  struct ijon_signals signals;
  struct ijon_descriptors descriptors;
  struct ijon_mappings mappings;
  struct ijon_pages pages;
};

/* An image is taken in two steps. The first comes before the filter of filter.h and its handler. */
enum ijon_obstacle ijon_begin_image(struct ijon_image* image);

/* From here on the caller must be on a stack in its own memory, which lies from `own_start` up to
 * `own_end`, holds the image, and is never put back. */
enum ijon_obstacle ijon_finish_image(struct ijon_image* image, uintptr_t own_start,
                                     uintptr_t own_end);

/* Makes a call that the filter has trapped, and sets its result in `context`. If the call could not
 * be undone, it is not made, and this returns why. */
enum ijon_obstacle ijon_make_trapped_call(struct ijon_image* image, const struct ijon_call* call,
                                          ucontext_t* context);

/* The first puts the process back, and the second makes what its memory holds now part of the
 * image. If one returns false, the process must run nothing more. */
bool ijon_restore_image(struct ijon_image* image);
bool ijon_update_image(struct ijon_image* image);

#pragma GCC visibility pop

#endif
