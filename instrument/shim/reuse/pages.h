/* Puts back the contents of a process's private, writable pages.
 *
 * After a fork the first write to any page is a page fault, which gives the process a page of its
 * own. So while the count of faults stands still, no further page has been written. When it moves,
 * /proc/self/pagemap tells which pages have become the process's own. From then on those are copied
 * back after every run, and cost no fault again. */
#ifndef IJON_SHIM_REUSE_PAGES_H
#define IJON_SHIM_REUSE_PAGES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "protocol.h"
#include "shim/reuse/tuning.h"

#pragma GCC visibility push(hidden)

enum { IJON_MOST_SPANS = 512 };

struct ijon_pages {
  int pagemap;
  uint32_t span_count;
  uint32_t page_count;
  uint32_t copy_count;
  uint32_t written_count;
  uint32_t runs_with_many;
  struct ijon_span {
    uintptr_t start, end;
    uint32_t first_page;
  } spans[IJON_MOST_SPANS];
  struct {
    uint8_t* page;
    uint8_t* copy;
  } written[IJON_MOST_COPIES];
  /* These two have an item for each page of the spans. */
  struct ijon_page {
    uint16_t copy; /* counted from 1; 0 while it holds what its mapping began with */
    bool is_written;
  } pages[IJON_MOST_WRITABLE_PAGES];
  uint64_t facts[IJON_MOST_WRITABLE_PAGES];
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
