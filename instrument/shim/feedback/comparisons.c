#include "shim/feedback/comparisons.h"

#include <string.h>

#include "protocol/cmplog.h"
#include "shim/base/segment.h"
#include "shim/feedback/exports.h"
#include "shim/feedback/patches.h"

enum {
  /* Entries in the tables below. Places with the same hash share one. */
  PLACES = 4096,
  /* Hits of one place that get a record in a run, so that a loop cannot fill the list. */
  MOST_HITS = 24,
  /* A place that compares strings also keeps this many of its latest hits, since it may seek each
   * word of the input in a table of commands. */
  LATEST_STRING_HITS = 224,
  /* Cases of a switch that are recorded at its first hit in a run, and at each later one. */
  MOST_CASES = 256,
  CASES_PER_LATER_HIT = 4,
  /* Equal bytes that are kept before the first difference of two long operands. They help ijond to
   * find the operand in the input. */
  BYTES_BEFORE_DIFFERENCE = IJON_OPERAND_BYTES / 4
};

/* For each place, indexed by its hash: how often this run has hit it, and its latest record. */
static uint8_t hits[PLACES];
static uint16_t last_record[PLACES];

/* For a record among the latest hits of its place: the index of the next to be overwritten. */
static uint16_t next_in_ring[IJON_MOST_COMPARISONS];
/* Where the input would start in memory, going by the run's first draw. 0 before that. */
static uintptr_t input_address;

void ijon_forget_comparisons(void) {
  memset(hits, 0, sizeof hits);
  input_address = 0;
}

/* In a server: a number that its supervisor raises for each message, and its value at the last
 * comparison. */
static const volatile uint32_t* message_number;
static uint32_t known_message_number;

void ijon_count_hits_by_message(const uint32_t* number) { message_number = number; }

static size_t index_of(const void* place) { return ijon_simple_hash((uintptr_t)place) % PLACES; }

static struct ijon_comparison* append(void) {
  uint32_t* end = &ijon_segment->control.comparison_end;
  const uint32_t index = *end;
  if (index >= IJON_MOST_COMPARISONS) return NULL;
  *end = index + 1;
  return &ijon_segment->comparisons[index];
}

static void count_hit(const void* place) {
  const size_t index = index_of(place);
  struct ijon_comparison* record = &ijon_segment->comparisons[last_record[index]];
  uint32_t count = 0;
  if (hits[index] && record->place == (uintptr_t)place) {
    __builtin_memcpy(&count, record->a, sizeof count);
  } else {
    if (!(record = append())) return;
    record->place = (uintptr_t)place;
    hits[index] = 1;
    last_record[index] = (uint16_t)(record - ijon_segment->comparisons);
  }
  count++;
  __builtin_memcpy(record->a, &count, sizeof count);
}

bool ijon_wants_comparison(const void* place) {
  if (message_number && *message_number != known_message_number) {
    known_message_number = *message_number;
    ijon_forget_comparisons();
  }
  if (ijon_segment->control.phase != IJON_PHASE_RUNNING) return false;
  const uint64_t watched = ijon_segment->control.watched_place;
  if (watched == IJON_PLACE_OF_COUNTS) count_hit(place);
  return !watched || watched == (uintptr_t)place;
}

static void note_draw(struct ijon_draw draw) {
  struct ijon_comparison* record = append();
  if (!record) return;
  record->place = IJON_PLACE_OF_DRAWS;
  memcpy(record->a, &draw, sizeof draw);
}

static bool wants_draws(void) {
  return (ijon_modes & IJON_MODE_COMPARE) &&
         ijon_segment->control.watched_place == IJON_PLACE_OF_DRAWS;
}

static uint32_t input_size(void) {
  return ijon_segment->inputs[ijon_segment->control.done % IJON_MOST_INPUTS].size;
}

void ijon_shim_note_record(uint32_t start, uint32_t end) {
  if (wants_draws())
    note_draw((struct ijon_draw){IJON_DRAW_OF_RECORD, start, input_size(), end, input_size()});
}

/* The provider may work on a copy. It is taken to start out with all the input but for a header. */
void ijon_shim_draw(uint32_t name, const uintptr_t* unread, const void* place, const void* hook) {
  if (!(ijon_modes & IJON_MODE_COMPARE)) ijon_retire_call(place, hook);
  if (!wants_draws()) return;
  if (!input_address) input_address = unread[0] + unread[1] - input_size();
  const uint32_t before = (uint32_t)(unread[0] - input_address);
  const uint32_t after = (uint32_t)(unread[2] - input_address);
  note_draw((struct ijon_draw){name, before, before + (uint32_t)unread[1], after,
                               after + (uint32_t)unread[3]});
}

/* Returns the record to fill for this hit, or null if the list is full. A place keeps its first
 * hits, and a ring of its `latest` ones. The very last is usually the comparison that failed. */
static struct ijon_comparison* record_for(const void* place, uint8_t latest) {
  const size_t index = index_of(place);
  const uint16_t last = last_record[index];
  const uint16_t oldest = next_in_ring[last];
  const bool has_ring =
      hits[index] >= MOST_HITS && ijon_segment->comparisons[last].place == (uintptr_t)place;
  if (has_ring && hits[index] >= MOST_HITS - 1 + latest) {
    last_record[index] = oldest;
    return &ijon_segment->comparisons[oldest];
  }
  struct ijon_comparison* record = append();
  if (!record) return NULL;
  const uint16_t added = (uint16_t)(record - ijon_segment->comparisons);
  next_in_ring[added] = has_ring ? oldest : added;
  if (has_ring) next_in_ring[last] = added;
  hits[index] += hits[index] < MOST_HITS - 1 + latest;
  last_record[index] = added;
  return record;
}

static void fill_numbers(struct ijon_comparison* record, const void* place, uint32_t shape,
                         uint64_t a, uint64_t b) {
  if (!record) return;
  record->place = (uintptr_t)place;
  record->kind = (uint8_t)(shape >> 8);
  record->a_size = record->b_size = (uint8_t)shape;
  memcpy(record->a, &a, sizeof a);
  memcpy(record->b, &b, sizeof b);
}

void ijon_shim_compare(uint64_t a, uint64_t b, uint32_t shape, const void* place,
                       const void* hook) {
  if (!(ijon_modes & IJON_MODE_COMPARE))
    ijon_retire_call(place, hook);
  else if (ijon_wants_comparison(place))
    fill_numbers(record_for(place, 1), place, shape, a, b);
}

void ijon_shim_compare_wide(const uint64_t* a, const uint64_t* b, uint32_t size, const void* place,
                            const void* hook) {
  if (!(ijon_modes & IJON_MODE_COMPARE)) {
    ijon_retire_call(place, hook);
    return;
  }
  struct ijon_comparison* record = ijon_wants_comparison(place) ? record_for(place, 1) : NULL;
  if (!record) return;
  fill_numbers(record, place, IJON_COMPARISON_WIDE << 8 | size, a[0], b[0]);
  memcpy(record->a + sizeof *a, &a[1], sizeof *a);
  memcpy(record->b + sizeof *b, &b[1], sizeof *b);
}

/* `cases` holds the number of cases, their width in bits, and then their values. */
void ijon_shim_switch(uint64_t value, const uint64_t* cases, const void* place, const void* hook) {
  if (!(ijon_modes & IJON_MODE_COMPARE)) {
    ijon_retire_call(place, hook);
    return;
  }
  if (!ijon_wants_comparison(place) || cases[0] == 0) return;
  const uint32_t shape = IJON_COMPARISON_CASE << 8 | (uint32_t)(cases[1] + 7) / 8;
  const uint8_t earlier_hits = hits[index_of(place)];
  /* The first hit records all the cases, up to a limit. Each later hit records the next few. */
  uint64_t count = earlier_hits == 0          ? MOST_CASES
                   : earlier_hits < MOST_HITS ? CASES_PER_LATER_HIT
                                              : 1;
  if (count > cases[0]) count = cases[0];
  const uint64_t first = (uint64_t)earlier_hits * CASES_PER_LATER_HIT;
  for (uint64_t index = 1; index < count; index++)
    fill_numbers(append(), place, shape, value, cases[2 + (first + index) % cases[0]]);
  fill_numbers(record_for(place, 1), place, shape, value, cases[2 + first % cases[0]]);
}

static uint8_t copy_operand(uint8_t* to, const uint8_t* from, size_t size, bool is_string) {
  uint8_t copied = 0;
  /* Not memcpy, because a sanitizer would check that call and could report a fault in the shim. */
  while (copied < size && copied < IJON_OPERAND_BYTES) {
    const uint8_t byte = ((const volatile uint8_t*)from)[copied];
    to[copied++] = byte;
    if (is_string && byte == 0) break;
  }
  return copied;
}

void ijon_compare_bytes(const void* place, enum ijon_comparison_kind kind, const void* a,
                        size_t a_size, const void* b, size_t b_size) {
  if (b_size == 0 || !ijon_wants_comparison(place)) return;
  struct ijon_comparison* record = record_for(place, LATEST_STRING_HITS);
  if (!record) return;
  const bool is_string = kind == IJON_COMPARISON_STRINGS || b_size == SIZE_MAX;
  /* A record holds only IJON_OPERAND_BYTES of an operand. If the first difference lies beyond
   * those, the record starts shortly before the difference. */
  size_t skipped = 0;
  if (kind != IJON_COMPARISON_SEARCH) {
    const char* first = a;
    const char* second = b;
    while (skipped < b_size && first[skipped] == second[skipped] && (!is_string || first[skipped]))
      skipped++;
    skipped = skipped < IJON_OPERAND_BYTES ? 0 : skipped - BYTES_BEFORE_DIFFERENCE;
  }
  record->place = (uintptr_t)place;
  record->kind = (uint8_t)kind;
  record->a_size =
      copy_operand(record->a, (const uint8_t*)a + skipped, a_size - skipped, is_string);
  record->b_size =
      copy_operand(record->b, (const uint8_t*)b + skipped, b_size - skipped, is_string);
}
