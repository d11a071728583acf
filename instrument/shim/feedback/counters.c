#undef IJON_OFF /* This file uses ijon.h's functions, such as ijon_touch. */

#include "shim/feedback/counters.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/mman.h>

#include "shim/base/modules.h"
#include "shim/base/segment.h"
#include "shim/feedback/exports.h"
#include "shim/feedback/fence.h"
#include "shim/feedback/hints.h"
#include "shim/feedback/scan.h"
#include "shim/feedback/state.h"

/* Weak, so that a static program links without it. */
#pragma weak dlopen

enum {
  /* Counters that are scanned between two checks that the list still has room. */
  STRETCH = 4096,
  /* The same for a fold. It is shorter because its list is on the stack of the target's thread. */
  FOLD_STRETCH = 512
};

/* The linker defines these if the program has libFuzzer's extra counters. */
extern uint8_t __start___libfuzzer_extra_counters[] __attribute__((weak, visibility("hidden")));
extern uint8_t __stop___libfuzzer_extra_counters[] __attribute__((weak, visibility("hidden")));

/* Counters that share pages with other data, and so cannot be mapped onto the segment: the extra
 * counters, and those of modules that lack fence.c. They are copied there when a run ends normally,
 * which means that a crash or _exit loses them. */
static struct {
  uint8_t* counters;
  const struct ijon_module* module;
} unfenced[IJON_MOST_MODULES];
static size_t unfenced_count;

static bool is_fenced(const uint8_t* start, size_t count, size_t page_bytes) {
  struct ijon_code code;
  if ((uintptr_t)start % IJON_PAGE != 0) return false;
  if (count == page_bytes) return true;
  return ijon_find_code((uintptr_t)start + page_bytes + sizeof IJON_FENCE_MARK - 1, &code) &&
         ijon_memdist(start + page_bytes, IJON_FENCE_MARK, sizeof IJON_FENCE_MARK) ==
             sizeof IJON_FENCE_MARK;
}

static void add_unfenced(uint8_t* start, const struct ijon_module* module) {
  for (size_t index = 0; index < unfenced_count; index++)
    if (unfenced[index].module == module) return;
  /* We keep a pointer into the library and would not learn of a dlclose, so keep it loaded. */
  struct ijon_code code;
  if (dlopen && ijon_find_code((uintptr_t)start, &code) && *code.name)
    dlopen(code.name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
  unfenced[unfenced_count].counters = start;
  unfenced[unfenced_count++].module = module;
}

static const uint8_t* first_counters;
static bool has_more_counters;

bool ijon_has_instrumented_library(void) { return has_more_counters; }

void ijon_shim_add_counters(uint8_t* start, const uint8_t* end) {
  if (!first_counters) first_counters = start;
  has_more_counters |= start != first_counters;
  if (!ijon_segment || start == end) return;
  const size_t count = (size_t)(end - start);
  const size_t page_bytes = (count + IJON_PAGE - 1) / IJON_PAGE * IJON_PAGE;
  struct ijon_module* module = ijon_enter_module((uintptr_t)start, IJON_MODULE_COUNTERS, count);
  ijon_segment->log.per_thread = 0;
  /* With an old size of 0, mremap makes a second view of shared pages. */
  if (!is_fenced(start, count, page_bytes) ||
      mremap(&ijon_segment->counters[module->first_edge], 0, page_bytes,
             MREMAP_MAYMOVE | MREMAP_FIXED, start) == MAP_FAILED) {
    module->loss = IJON_LOSS_UNFENCED;
    add_unfenced(start, module);
  }
}

/* Priority 101 puts this after the compiler's constructors, so that the program's edges come first
 * in the table of modules, and before the start of the fork server. */
__attribute__((constructor(101))) static void add_extra_counters(void) {
  uint8_t* start = __start___libfuzzer_extra_counters;
  const size_t count = (uintptr_t)__stop___libfuzzer_extra_counters - (uintptr_t)start;
  if (ijon_segment && count > 0)
    add_unfenced(start, ijon_enter_extra_counters((uintptr_t)start, count));
}

/* Adds counters to the segment's, and clears them. Most are zero, so they are read by words. */
static void move_counters(uint8_t* to, uint8_t* from, uint32_t count) {
  for (uint32_t first = 0; first < count; first += sizeof(uint64_t)) {
    uint64_t word = 1;
    if (count - first >= sizeof word) memcpy(&word, &from[first], sizeof word);
    for (uint32_t edge = first; word && edge < first + sizeof word && edge < count; edge++) {
      to[edge] += from[edge];
      from[edge] = 0;
    }
  }
}

/* Priority 101 makes this the last destructor, so the edges of the others are copied too. */
__attribute__((destructor(101))) static void copy_unfenced(void) {
  for (size_t index = 0; index < unfenced_count; index++) {
    const struct ijon_module* module = unfenced[index].module;
    move_counters(&ijon_segment->counters[module->first_edge], unfenced[index].counters,
                  module->edge_count);
  }
}

/* A fold clears the counters and, with `keep`, turns them into records under the present virtual
 * state. An inline counter knows nothing of the state, so ijon.h asks for a fold just before the
 * state changes, and before feedback is disabled or enabled. */
static void fold_counters(bool keep) {
  struct ijon_log* log = &ijon_segment->log;
  const uint64_t salt = log->state.salt;
  const uint32_t site = ijon_site_of_state(&log->state);
  copy_unfenced();
  for (uint32_t index = 0; index < ijon_segment->control.module_count; index++) {
    const struct ijon_module* module = &ijon_segment->modules[index];
    /* Hints belong to no state, and wait for the end of the run. */
    if (keep && module->kind == IJON_MODULE_HINTS) continue;
    const uint32_t end = module->first_edge + module->edge_count;
    for (uint32_t first = module->first_edge; first < end; first += FOLD_STRETCH) {
      uint32_t list[FOLD_STRETCH];
      const uint32_t stop = end - first < FOLD_STRETCH ? end : first + FOLD_STRETCH;
      const uint32_t* list_end = ijon_scan(ijon_segment->counters, first, stop, list);
      for (const uint32_t* item = list; keep && item < list_end; item++) {
        const uint32_t edge = *item >> 8;
        const uint64_t key = ijon_edge_key(module->id + edge - module->first_edge, salt);
        struct ijon_record* record = ijon_touch(log, site, key, edge);
        if (record) record->count += *item & 0xff;
      }
    }
  }
}

void ijon_shim_fold_counters(void) {
  ijon_segment->control.run_folded = 1;
  fold_counters(!ijon_segment->log.disabled);
}

void ijon_clear_counters(void) {
  if (!(ijon_modes & IJON_MODE_COUNT_START)) fold_counters(false);
}

static uint32_t stretch_end(uint32_t first, uint32_t end) {
  return end - first < STRETCH ? end : first + STRETCH;
}

bool ijon_copy_counters(uint32_t* list, uint32_t room, uint32_t* count) {
  uint32_t* next = list;
  bool fits = true;
  for (uint32_t index = 0; index < ijon_segment->control.module_count; index++) {
    const struct ijon_module* module = &ijon_segment->modules[index];
    const uint32_t end = module->first_edge + module->edge_count;
    for (uint32_t first = module->first_edge; first < end && fits; first += STRETCH) {
      fits = next + STRETCH <= list + room;
      if (fits) next = ijon_scan(ijon_segment->counters, first, stretch_end(first, end), next);
    }
  }
  for (const uint32_t* item = list; item < next; item++)
    ijon_segment->counters[*item >> 8] = (uint8_t)*item;
  *count = (uint32_t)(next - list);
  return fits;
}

void ijon_collect_counters(void) {
  struct ijon_control* control = &ijon_segment->control;
  struct ijon_log* log = &ijon_segment->log;
  /* If part of the run was folded, the rest must be folded too. Otherwise an edge's hits would be
   * split between a record and the list of edges. */
  const bool folds = !log->per_thread && (control->run_folded | log->disabled | log->state.salt);
  if (folds)
    fold_counters(!log->disabled);
  else
    copy_unfenced();
  uint32_t* list = &ijon_segment->edges[control->edge_end];
  const uint32_t* last_start = &ijon_segment->edges[control->edge_capacity - STRETCH];
  for (uint32_t index = 0; index < control->module_count; index++) {
    const struct ijon_module* module = &ijon_segment->modules[index];
    if (module->kind == IJON_MODULE_HINTS) {
      uint8_t* has_any = &ijon_segment->counters[module->first_edge + IJON_ANY_HINT];
      if (!*has_any) continue;
      *has_any = 0;
    } else if (folds) {
      continue;
    }
    const uint32_t end = module->first_edge + module->edge_count;
    for (uint32_t first = module->first_edge; first < end; first += STRETCH) {
      if (list > last_start) {
        log->overflow |= IJON_FULL_OF_EDGES;
        ijon_clear_counters();
        return;
      }
      list = ijon_scan(ijon_segment->counters, first, stretch_end(first, end), list);
    }
  }
  control->edge_end = (uint32_t)(list - ijon_segment->edges);
}
