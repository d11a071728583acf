#include "shim/reuse/pages.h"

#include <sys/ioctl.h>
#include <sys/mman.h>

#include "shim/reuse/kernel.h"

#ifdef IJON_CAN_REUSE

/* Bits of a page's word in the pagemap. */
#define IS_EXCLUSIVE ((uint64_t)1 << 56)
#define IS_OF_A_FILE ((uint64_t)1 << 61)
#define IS_SWAPPED ((uint64_t)1 << 62)
#define IS_PRESENT ((uint64_t)1 << 63)

/* The kernel's PAGEMAP_SCAN, which the headers of older systems lack. */
struct scan {
  uint64_t size, flags, start, end, walk_end, stretches, most_stretches, most_pages, inverted,
      all_of, any_of, reported;
};
struct stretch {
  uint64_t start, end, categories;
};
enum {
  SCANS_PRESENT = 1 << 3,
  SCANS_SWAPPED = 1 << 4,
  SCANS_ZERO_PAGE = 1 << 5,
  STRETCHES_AT_ONCE = 64
};
#define SCAN_PAGEMAP _IOWR('f', 16, struct scan)

/* Why a page is being listed, which says where its copy comes from if it has none. */
enum occasion { SAVING, RESTORING, ADOPTING };

static bool has_contents(uint64_t facts) {
  return (facts & (IS_PRESENT | IS_SWAPPED)) && !(facts & IS_OF_A_FILE);
}

static bool is_own(uint64_t facts) {
  return (facts & (IS_EXCLUSIVE | IS_SWAPPED)) && !(facts & IS_OF_A_FILE);
}

static void copy_page(void* to, const void* from) {
  size_t size = IJON_PAGE;
  __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
}

bool ijon_add_pages(struct ijon_pages* pages, uintptr_t start, uintptr_t end) {
  const uintptr_t count = (end - start) / IJON_PAGE;
  const bool is_vast = count > IJON_MOST_DENSE_PAGES;
  if (!is_vast) pages->page_count += (uint32_t)count;
  if (pages->page_count > IJON_MOST_WRITABLE_PAGES || pages->span_count == IJON_MOST_SPANS)
    return false;
  struct ijon_span* last = pages->span_count > 0 ? &pages->spans[pages->span_count - 1] : NULL;
  if (last && last->end == start && last->is_vast == is_vast)
    last->end = end;
  else
    pages->spans[pages->span_count++] = (struct ijon_span){start, end, is_vast};
  return true;
}

/* The slot that has the page, or else the empty one where it belongs. */
static uint16_t* slot_of(struct ijon_pages* pages, uintptr_t address) {
  for (uint64_t index = address * 0x9e3779b97f4a7c15U >> 40;; index++) {
    uint16_t* slot = &pages->slots[index % IJON_PAGE_SLOTS];
    if (!*slot || pages->copied[*slot - 1].address == address) return slot;
  }
}

static void list_as_written(struct ijon_pages* pages, uint16_t copy) {
  if (pages->copied[copy].is_written) return;
  pages->copied[copy].is_written = true;
  pages->written[pages->written_count++] = copy;
}

static bool take_in(struct ijon_pages* pages, uint64_t facts, uintptr_t address,
                    enum occasion occasion) {
  const bool is_written = is_own(facts);
  if (!is_written && occasion != SAVING) return true;
  uint16_t* slot = slot_of(pages, address);
  if (!*slot) {
    if (pages->copy_count == (occasion == SAVING ? IJON_MOST_INITIAL_PAGES : IJON_MOST_COPIES))
      return false;
    /* The page held its file's bytes, or zeros, and it does so again once it has been dropped. */
    if (occasion == RESTORING &&
        IJON_CALL(SYS_madvise, (long)address, IJON_PAGE, MADV_DONTNEED) != 0)
      return false;
    copy_page(pages->copies[pages->copy_count], (const void*)address);
    pages->copied[pages->copy_count].address = address;
    *slot = (uint16_t)++pages->copy_count;
  }
  if (is_written) list_as_written(pages, *slot - 1);
  return true;
}

static bool take_in_stretch(struct ijon_pages* pages, uintptr_t start, uintptr_t end,
                            enum occasion occasion) {
  while (start < end) {
    const uintptr_t left = (end - start) / IJON_PAGE;
    const uintptr_t count = left < IJON_FACTS_AT_ONCE ? left : IJON_FACTS_AT_ONCE;
    const long size = (long)count * (long)sizeof(uint64_t);
    if (IJON_CALL(SYS_pread64, pages->pagemap, (long)pages->facts, size,
                  (long)(start / IJON_PAGE * sizeof(uint64_t))) != size)
      return false;
    for (uintptr_t index = 0; index < count; index++, start += IJON_PAGE) {
      if (has_contents(pages->facts[index]) &&
          !take_in(pages, pages->facts[index], start, occasion))
        return false;
    }
  }
  return true;
}

static bool take_in_vast_span(struct ijon_pages* pages, const struct ijon_span* span,
                              enum occasion occasion) {
  struct stretch found[STRETCHES_AT_ONCE];
  for (uintptr_t start = span->start; start < span->end;) {
    struct scan scan = {sizeof scan,
                        0,
                        start,
                        span->end,
                        0,
                        (uintptr_t)found,
                        STRETCHES_AT_ONCE,
                        0,
                        SCANS_ZERO_PAGE,
                        SCANS_ZERO_PAGE,
                        SCANS_PRESENT | SCANS_SWAPPED,
                        SCANS_PRESENT};
    const long count = IJON_CALL(SYS_ioctl, pages->pagemap, (long)SCAN_PAGEMAP, (long)&scan);
    if (count < 0) return false;
    for (long index = 0; index < count; index++) {
      if (!take_in_stretch(pages, found[index].start, found[index].end, occasion)) return false;
    }
    start = scan.walk_end;
  }
  return true;
}

static bool take_in_all(struct ijon_pages* pages, enum occasion occasion) {
  for (const struct ijon_span* span = pages->spans; span < pages->spans + pages->span_count;
       span++) {
    if (span->is_vast ? !take_in_vast_span(pages, span, occasion)
                      : !take_in_stretch(pages, span->start, span->end, occasion))
      return false;
  }
  return true;
}

/* Without the kernel's help, a vast span can only be read page by page. */
static bool do_without_scans(struct ijon_pages* pages) {
  struct scan nothing = {.size = sizeof nothing};
  if (IJON_CALL(SYS_ioctl, pages->pagemap, (long)SCAN_PAGEMAP, (long)&nothing) == 0) return true;
  uintptr_t count = 0;
  for (struct ijon_span* span = pages->spans; span < pages->spans + pages->span_count; span++) {
    count += (span->end - span->start) / IJON_PAGE;
    span->is_vast = false;
  }
  return count <= IJON_MOST_WRITABLE_PAGES;
}

enum ijon_obstacle ijon_save_pages(struct ijon_pages* pages, int pagemap) {
  pages->pagemap = pagemap;
  if (!do_without_scans(pages)) return IJON_OBSTACLE_SIZE;
  if (!take_in_all(pages, SAVING))
    return pages->copy_count == IJON_MOST_INITIAL_PAGES ? IJON_OBSTACLE_SIZE : IJON_OBSTACLE_SYSTEM;
  /* The stack has been written since the fork, so a pagemap that shows no such page is a fake. */
  return pages->written_count > 0 ? IJON_OBSTACLE_NONE : IJON_OBSTACLE_SYSTEM;
}

void ijon_note_lost_pages(struct ijon_pages* pages, uintptr_t start, uintptr_t end) {
  for (uint32_t copy = 0; copy < pages->copy_count; copy++) {
    const uintptr_t address = pages->copied[copy].address;
    if (address >= start && address < end) list_as_written(pages, (uint16_t)copy);
  }
}

bool ijon_restore_pages(struct ijon_pages* pages, bool has_faulted) {
  if (has_faulted && !take_in_all(pages, RESTORING)) return false;
  for (const uint16_t* copy = pages->written; copy < pages->written + pages->written_count; copy++)
    copy_page((void*)pages->copied[*copy].address, pages->copies[*copy]);
  pages->runs_with_many += pages->written_count > IJON_MANY_WRITTEN_PAGES;
  return true;
}

bool ijon_adopt_pages(struct ijon_pages* pages, bool has_faulted) {
  if (has_faulted && !take_in_all(pages, ADOPTING)) return false;
  for (const uint16_t* copy = pages->written; copy < pages->written + pages->written_count; copy++)
    copy_page(pages->copies[*copy], (const void*)pages->copied[*copy].address);
  return true;
}

#endif
