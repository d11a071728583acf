#include "shim/reuse/mappings.h"

#include <fcntl.h>
#include <sys/mman.h>

#ifdef IJON_CAN_REUSE

/* The kernel puts nothing above this unless it is asked to. */
#ifdef __x86_64__
#define END_OF_ADDRESSES (((uintptr_t)1 << 47) - IJON_PAGE)
#else
#define END_OF_ADDRESSES ((uintptr_t)0xffffe000)
#endif

enum { FIELDS_BEFORE_NAME = 4, HEXADECIMAL = 16 };

static uintptr_t page_above(uintptr_t address) {
  return (address + IJON_PAGE - 1) / IJON_PAGE * IJON_PAGE;
}

static bool read_maps(char* text) {
  const long file = IJON_CALL(SYS_open, (long)"/proc/self/maps", O_RDONLY);
  if (file < 0) return false;
  long size = 0;
  long got = 0;
  while ((got = IJON_CALL(SYS_read, file, (long)&text[size], IJON_MAPS_BYTES - 1 - size)) > 0)
    size += got;
  IJON_CALL(SYS_close, file);
  return got == 0 && size < IJON_MAPS_BYTES - 1;
}

static bool starts_with(const char* text, const char* start) {
  while (*start && *start == *text) start++, text++;
  return !*start;
}

/* An address need not fit the result of strtol. Leaves the text after the next character. */
static uintptr_t take_address(char** text) {
  uintptr_t address = 0;
  for (char digit; (digit = *(*text)++) >= '0';)
    address = address * HEXADECIMAL + (uintptr_t)(digit <= '9' ? digit - '0' : digit - 'a' + 10);
  return address;
}

/* A line is "start-end rights offset device inode name". Returns the next one. */
static char* parse_line(char* line, struct ijon_mapping* mapping, bool* is_writable) {
  mapping->start = take_address(&line);
  mapping->end = take_address(&line);
  const char* rights = line;
  for (int field = 0; field < FIELDS_BEFORE_NAME; field++) {
    while (*line > ' ') line++;
    while (*line == ' ') line++;
  }
  *is_writable = rights[1] == 'w' && rights[3] == 'p';
  mapping->is_plain = starts_with(rights, "rw-p") && (*line == '\n' || starts_with(line, "[heap]"));
  mapping->is_reserve = starts_with(rights, "---p") && *line == '\n';
  mapping->is_stack = starts_with(line, "[stack]");
  while (*line && *line++ != '\n') continue;
  return line;
}

enum ijon_obstacle ijon_save_mappings(struct ijon_mappings* mappings, struct ijon_pages* pages,
                                      uintptr_t own_start, uintptr_t own_end) {
  mappings->heap_end = (uintptr_t)IJON_CALL(SYS_brk, 0);
  if (!read_maps(mappings->text)) return IJON_OBSTACLE_SYSTEM;
  for (char* line = mappings->text; *line;) {
    if (mappings->count == IJON_MOST_MAPPINGS) return IJON_OBSTACLE_SIZE;
    struct ijon_mapping* mapping = &mappings->initial[mappings->count];
    bool is_writable = false;
    line = parse_line(line, mapping, &is_writable);
    if (mapping->start >= END_OF_ADDRESSES) break;
    mappings->count++;
    if (mapping->start >= own_start && mapping->end <= own_end)
      mapping->is_plain = false;
    else if (is_writable && !ijon_add_pages(pages, mapping->start, mapping->end))
      return IJON_OBSTACLE_SIZE;
  }
  return IJON_OBSTACLE_NONE;
}

/* Notes that a call is about to unmap or alter that range. */
static bool lose(struct ijon_mappings* mappings, long address, long size) {
  const uintptr_t start = (uintptr_t)address / IJON_PAGE * IJON_PAGE;
  const uintptr_t end = page_above((uintptr_t)address + (uintptr_t)size);
  mappings->has_changed = true;
  for (uint32_t index = 0; index < mappings->count; index++) {
    struct ijon_mapping* mapping = &mappings->initial[index];
    const uintptr_t first = start > mapping->start ? start : mapping->start;
    const uintptr_t last = end < mapping->end ? end : mapping->end;
    if (first >= last) continue;
    if (!mapping->is_plain && !mapping->is_reserve) return false;
    if (!mapping->lost_end || first < mapping->lost_start) mapping->lost_start = first;
    if (last > mapping->lost_end) mapping->lost_end = last;
  }
  return true;
}

static bool note_new_heap_end(struct ijon_mappings* mappings, uintptr_t end) {
  if (end == 0) return true;
  mappings->has_moved_heap_end = true;
  const uintptr_t kept = page_above(end);
  return kept >= mappings->heap_end ||
         lose(mappings, (long)kept, (long)(mappings->heap_end - kept));
}

static bool is_mere_hint(long advice) {
  return advice == MADV_NORMAL || advice == MADV_RANDOM || advice == MADV_SEQUENTIAL ||
         advice == MADV_WILLNEED || advice == MADV_POPULATE_READ || advice == MADV_POPULATE_WRITE;
}

bool ijon_note_mapping_call(struct ijon_mappings* mappings, const struct ijon_call* call) {
  const long* arguments = call->arguments;
  switch (call->number) {
    case SYS_brk: return note_new_heap_end(mappings, (uintptr_t)arguments[0]);
    case IJON_MMAP:
      return arguments[3] & MAP_FIXED ? lose(mappings, arguments[0], arguments[1])
                                      : lose(mappings, 0, 0);
    case SYS_mremap:
      return lose(mappings, arguments[0], arguments[1]) &&
             (!(arguments[3] & MREMAP_FIXED) || lose(mappings, arguments[4], arguments[2]));
    case SYS_madvise:
      return is_mere_hint((int)arguments[2]) || lose(mappings, arguments[0], arguments[1]);
    default: return lose(mappings, arguments[0], arguments[1]);
  }
}

static bool unmap(uintptr_t start, uintptr_t end) {
  return start == end || IJON_CALL(SYS_munmap, (long)start, (long)(end - start)) == 0;
}

static bool make_anew(struct ijon_mapping* mapping, struct ijon_pages* pages) {
  const uintptr_t start = mapping->lost_start;
  const uintptr_t end = mapping->lost_end;
  mapping->lost_start = mapping->lost_end = 0;
  ijon_note_lost_pages(pages, start, end);
  return IJON_CALL(IJON_MMAP, (long)start, (long)(end - start),
                   mapping->is_reserve ? PROT_NONE : PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1) == (long)start;
}

bool ijon_restore_mappings(struct ijon_mappings* mappings, struct ijon_pages* pages,
                           bool has_faulted) {
  const long heap_end = (long)mappings->heap_end;
  if (mappings->has_moved_heap_end && IJON_CALL(SYS_brk, heap_end) != heap_end) return false;
  mappings->has_moved_heap_end = false;
  const bool has_changed = mappings->has_changed;
  if (!has_changed && !has_faulted) return true;
  mappings->has_changed = false;
  uintptr_t gap = 0;
  for (uint32_t index = 0; index < mappings->count; index++) {
    struct ijon_mapping* mapping = &mappings->initial[index];
    if ((has_changed || mapping->is_stack) && !unmap(gap, mapping->start)) return false;
    if (mapping->lost_end && !make_anew(mapping, pages)) return false;
    gap = mapping->end;
  }
  return !has_changed || unmap(gap, END_OF_ADDRESSES);
}

#endif
