/* Puts back a process's mappings and the end of its heap. A run's own are real ones, at the
 * addresses that they would have in a fork, so a stray access faults just as it would there. */
#ifndef IJON_SHIM_REUSE_MAPPINGS_H
#define IJON_SHIM_REUSE_MAPPINGS_H

#include <stdbool.h>
#include <stdint.h>

#include "shim/reuse/kernel.h"
#include "shim/reuse/pages.h"

#pragma GCC visibility push(hidden)

enum { IJON_MOST_MAPPINGS = 1024, IJON_MAPS_BYTES = 1 << 18 };

struct ijon_mappings {
  uintptr_t heap_end;
  bool has_moved_heap_end;
  bool has_changed; /* by any other call */
  uint32_t count;
  struct ijon_mapping {
    uintptr_t start, end;
    uintptr_t lost_start, lost_end; /* what the run has unmapped or altered; both 0 if nothing */
    bool is_plain;                  /* anonymous, private and writable, so it can be made anew */
    bool is_reserve; /* the same, but with no access, as a sanitizer's allocator has */
    bool is_stack;
  } initial[IJON_MOST_MAPPINGS];
  char text[IJON_MAPS_BYTES];
};

/* Notes the present mappings, and adds the private, writable ones to `pages`. The memory from
 * `own_start` up to `own_end` is left out of those. */
enum ijon_obstacle ijon_save_mappings(struct ijon_mappings* mappings, struct ijon_pages* pages,
                                      uintptr_t own_start, uintptr_t own_end);

/* Call it before a run's brk, mmap, munmap, mremap, mprotect or madvise is made. Returns false if
 * that call could not be undone. */
bool ijon_note_mapping_call(struct ijon_mappings* mappings, const struct ijon_call* call);

/* Call it before the pages are put back. Without a page fault the stack cannot have grown. If it
 * returns false, the process must run nothing more. */
bool ijon_restore_mappings(struct ijon_mappings* mappings, struct ijon_pages* pages,
                           bool has_faulted);

#pragma GCC visibility pop

#endif
