/* Puts back the contents of a process's private, writable pages.
 *
 * After a fork the first write to any page is a page fault, which gives the process a page of its
 * own. So while the count of faults stands still, no further page has been written. When it moves,
 * /proc/self/pagemap tells which pages have become the process's own. From then on those are copied
 * back after every run, and cost no fault again.
 *
 * A sanitizer's shadow memory is terabytes of which few pages exist. Such a span is vast, and the
 * kernel is first asked which pages it has there. That needs Linux 6.7. */
#ifndef IJON_SHIM_REUSE_PAGES_H
#define IJON_SHIM_REUSE_PAGES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "protocol.h"
#include "shim/reuse/tuning.h"

#pragma GCC visibility push(hidden)

enum { IJON_MOST_SPANS = 512, IJON_PAGE_SLOTS = 2 * IJON_MOST_COPIES, IJON_FACTS_AT_ONCE = 4096 };

struct ijon_pages {
  int pagemap;
  uint32_t span_count;
  uint32_t page_count; /* of the spans that are not vast */
  uint32_t copy_count;
  uint32_t written_count;
  uint32_t runs_with_many;
  struct ijon_span {
    uintptr_t start, end;
    bool is_vast;
  } spans[IJON_MOST_SPANS];
  /* The pages that have a copy, in the order of `copies`. Any other holds what its mapping began
   * with. */
  struct ijon_page {
    uintptr_t address;
    bool is_written;
  } copied[IJON_MOST_COPIES];
  uint16_t slots[IJON_PAGE_SLOTS];    /* a hash table of those, counted from 1 */
  uint16_t written[IJON_MOST_COPIES]; /* those that are put back after each run */
  uint64_t facts[IJON_FACTS_AT_ONCE];
  uint8_t copies[IJON_MOST_COPIES][IJON_PAGE] __attribute__((aligned(IJON_PAGE)));
};

/* Adds a range of whole pages, above all earlier ones. Returns false if they are too many. */
bool ijon_add_pages(struct ijon_pages* pages, uintptr_t start, uintptr_t end);

/* Makes their present contents the ones to put back. `pagemap` is that file of this process. */
enum ijon_obstacle ijon_save_pages(struct ijon_pages* pages, int pagemap);

/* Says that a range within them has been mapped anew, and so has lost its contents. */
void ijon_note_lost_pages(struct ijon_pages* pages, uintptr_t start, uintptr_t end);

/* `has_faulted` is whether there has been a page fault since the last call of either began. The
 * first puts the pages back, and the second makes what they hold now the contents to put back. If
 * one returns false, the process must run nothing more. */
bool ijon_restore_pages(struct ijon_pages* pages, bool has_faulted);
bool ijon_adopt_pages(struct ijon_pages* pages, bool has_faulted);

/* Whether a new process would put back so much less that it is worth starting one. */
static inline bool ijon_are_pages_worn(const struct ijon_pages* pages) {
  return pages->runs_with_many >= IJON_RUNS_WITH_MANY_PAGES;
}

#pragma GCC visibility pop

#endif
