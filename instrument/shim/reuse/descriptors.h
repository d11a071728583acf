/* Puts back a process's descriptors and its working folder. Each descriptor that it has at the
 * start gets a spare, so that a run may close or replace it. Their offsets stay as a run leaves
 * them, since forked runs share those too. */
#ifndef IJON_SHIM_REUSE_DESCRIPTORS_H
#define IJON_SHIM_REUSE_DESCRIPTORS_H

#include <stdbool.h>
#include <stdint.h>

#include "protocol.h"
#include "shim/reuse/kernel.h"

#pragma GCC visibility push(hidden)

enum { IJON_MOST_DESCRIPTORS = 64 };

struct ijon_descriptors {
  uint32_t count;
  /* In rising order. The spare of each is IJON_FIRST_SPARE plus its index. */
  struct {
    uint32_t number;
    bool closes_on_exec;
    bool is_changed;
  } initial[IJON_MOST_DESCRIPTORS];
  uint32_t first_free, end_of_free; /* the lowest stretch of numbers that are none of ours */
  uint32_t end_of_spares;
  int folder;
  int pagemap; /* for pages.h; it is opened here, to be hidden with the spares */
  bool has_left_folder;
};

enum ijon_obstacle ijon_save_descriptors(struct ijon_descriptors* descriptors);

/* Makes a run's close, close_range, fcntl, dup2, dup3, chdir or fchdir, as if there were no spares.
 * Returns false, and does nothing, if that could not be undone. */
bool ijon_make_descriptor_call(struct ijon_descriptors* descriptors, const struct ijon_call* call,
                               long* result);

/* If it returns false, the process must run nothing more. */
bool ijon_restore_descriptors(struct ijon_descriptors* descriptors);

#pragma GCC visibility pop

#endif
