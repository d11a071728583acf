#undef IJON_OFF /* This file uses ijon.h's functions, such as ijon_touch. */

#include "shim/feedback/prefix.h"

#include "shim/base/segment.h"
#include "shim/feedback/counters.h"

/* A prefix with more feedback than this gets no snapshot. */
enum { MOST_CARRIED_EDGES = 1 << 18, MOST_CARRIED_RECORDS = 1 << 16 };

static struct {
  uint32_t edge_count;
  uint32_t record_count;
  uint32_t disabled;
  uint32_t folded;
  struct ijon_state state;
  uint32_t edges[MOST_CARRIED_EDGES];
  struct ijon_record records[MOST_CARRIED_RECORDS];
} prefix;

bool ijon_save_prefix_feedback(void) {
  const struct ijon_log* log = &ijon_segment->log;
  if (log->overflow & ~(uint32_t)IJON_FULL_OF_SITES || log->used > MOST_CARRIED_RECORDS ||
      !ijon_copy_counters(prefix.edges, MOST_CARRIED_EDGES, &prefix.edge_count))
    return false;
  prefix.record_count = log->used;
  for (uint32_t index = 0; index < prefix.record_count; index++)
    prefix.records[index] = log->records[log->first + index];
  prefix.disabled = log->disabled;
  prefix.folded = ijon_segment->control.run_folded;
  prefix.state = log->state;
  return true;
}

uint32_t ijon_restore_prefix_feedback(void) {
  struct ijon_log* log = &ijon_segment->log;
  uint32_t hits = 0;
  for (uint32_t index = 0; index < prefix.edge_count; index++)
    hits += ijon_segment->counters[prefix.edges[index] >> 8] = (uint8_t)prefix.edges[index];
  for (uint32_t index = 0; index < prefix.record_count; index++) {
    const struct ijon_record* saved = &prefix.records[index];
    struct ijon_record* record = ijon_touch(log, saved->site, saved->key, saved->value);
    if (record) *record = *saved;
    hits += saved->count;
  }
  log->disabled = prefix.disabled;
  log->state = prefix.state;
  ijon_segment->control.run_folded = prefix.folded;
  return hits;
}
