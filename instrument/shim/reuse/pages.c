#include "shim/reuse/pages.h"

#include <sys/mman.h>

#include "shim/reuse/kernel.h"

#ifdef IJON_CAN_REUSE

/* Bits of a page's word in the pagemap. */
#define IS_EXCLUSIVE ((uint64_t)1 << 56)
#define IS_OF_A_FILE ((uint64_t)1 << 61)
#define IS_SWAPPED ((uint64_t)1 << 62)
#define IS_PRESENT ((uint64_t)1 << 63)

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

static uint32_t pages_in(const struct ijon_span* span) {
  return (uint32_t)((span->end - span->start) / IJON_PAGE);
}

bool ijon_add_pages(struct ijon_pages* pages, uintptr_t start, uintptr_t end) {
  const uintptr_t count = (end - start) / IJON_PAGE;
  if (count > IJON_MOST_WRITABLE_PAGES - pages->page_count || pages->span_count == IJON_MOST_SPANS)
    return false;
  if (pages->span_count > 0 && pages->spans[pages->span_count - 1].end == start)
    pages->spans[pages->span_count - 1].end = end;
  else
    pages->spans[pages->span_count++] = (struct ijon_span){start, end, pages->page_count};
  pages->page_count += (uint32_t)count;
  return true;
}

static bool read_facts(struct ijon_pages* pages) {
  for (uint32_t index = 0; index < pages->span_count; index++) {
    const struct ijon_span* span = &pages->spans[index];
    const long size = (long)(pages_in(span) * sizeof(uint64_t));
    if (IJON_CALL(SYS_pread64, pages->pagemap, (long)&pages->facts[span->first_page], size,
                  (long)(span->start / IJON_PAGE * sizeof(uint64_t))) != size)
      return false;
  }
  return true;
}

static void list_as_written(struct ijon_pages* pages, struct ijon_page* page, uintptr_t address) {
  if (page->is_written) return;
  page->is_written = true;
  pages->written[pages->written_count].page = (uint8_t*)address;
  pages->written[pages->written_count++].copy = pages->copies[page->copy - 1];
}

static bool take_in(struct ijon_pages* pages, uint32_t number, uintptr_t address,
                    enum occasion occasion) {
  struct ijon_page* page = &pages->pages[number];
  const bool is_written = is_own(pages->facts[number]);
  if (!is_written && occasion != SAVING) return true;
  if (!page->copy) {
    if (pages->copy_count == IJON_MOST_COPIES) return false;
    /* The page held its file's bytes, or zeros, and it does so again once it has been dropped. */
    if (occasion == RESTORING &&
        IJON_CALL(SYS_madvise, (long)address, IJON_PAGE, MADV_DONTNEED) != 0)
      return false;
    copy_page(pages->copies[pages->copy_count], (const void*)address);
    page->copy = (uint16_t)++pages->copy_count;
  }
  if (is_written) list_as_written(pages, page, address);
  return true;
}

static bool take_in_all(struct ijon_pages* pages, enum occasion occasion) {
  for (uint32_t index = 0; index < pages->span_count; index++) {
    const struct ijon_span* span = &pages->spans[index];
    const uint32_t count = pages_in(span);
    for (uint32_t offset = 0; offset < count; offset++) {
      const uint32_t number = span->first_page + offset;
      if (has_contents(pages->facts[number]) &&
          !take_in(pages, number, span->start + (uintptr_t)offset * IJON_PAGE, occasion))
        return false;
    }
  }
  return true;
}

enum ijon_obstacle ijon_save_pages(struct ijon_pages* pages, int pagemap) {
  pages->pagemap = pagemap;
  if (!read_facts(pages)) return IJON_OBSTACLE_SYSTEM;
  uint32_t count = 0;
  for (uint32_t number = 0; number < pages->page_count; number++)
    count += has_contents(pages->facts[number]);
  if (count > IJON_MOST_INITIAL_PAGES || !take_in_all(pages, SAVING)) return IJON_OBSTACLE_SIZE;
  /* The stack has been written since the fork, so a pagemap that shows no such page is a fake. */
  return pages->written_count > 0 ? IJON_OBSTACLE_NONE : IJON_OBSTACLE_SYSTEM;
}

void ijon_note_lost_pages(struct ijon_pages* pages, uintptr_t start, uintptr_t end) {
  for (uint32_t index = 0; index < pages->span_count; index++) {
    const struct ijon_span* span = &pages->spans[index];
    if (start < span->start || end > span->end) continue;
    for (uintptr_t address = start; address < end; address += IJON_PAGE) {
      struct ijon_page* page =
          &pages->pages[span->first_page + (address - span->start) / IJON_PAGE];
      if (page->copy) list_as_written(pages, page, address);
    }
  }
}

bool ijon_restore_pages(struct ijon_pages* pages, bool has_faulted) {
  if (has_faulted && !(read_facts(pages) && take_in_all(pages, RESTORING))) return false;
  for (uint32_t index = 0; index < pages->written_count; index++)
    copy_page(pages->written[index].page, pages->written[index].copy);
  pages->runs_with_many += pages->written_count > IJON_MANY_WRITTEN_PAGES;
  return true;
}

bool ijon_adopt_pages(struct ijon_pages* pages, bool has_faulted) {
  if (has_faulted && !(read_facts(pages) && take_in_all(pages, ADOPTING))) return false;
  for (uint32_t index = 0; index < pages->written_count; index++)
    copy_page(pages->written[index].copy, pages->written[index].page);
  return true;
}

#endif
