#include "shim/probes/units.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

struct ijon_order_memory ijon_order_memories[IJON_MOST_ORDERS];
uint32_t ijon_probe_run;
uint32_t ijon_probe_serial;

/* The latest first. */
static struct ijon_unit* units;
static const struct ijon_unit* last_found;

static uint32_t padded(uint32_t size) { return (size + 7) / 8 * 8; }

/* A library that each child loads anew must be listed only once. */
static bool is_published(uint64_t id, uint32_t end) {
  for (uint64_t at = 0; at + sizeof(struct ijon_unit_header) <= end;) {
    const struct ijon_unit_header* header = (const void*)&ijon_segment->probes.tables[at];
    if (header->id == id) return true;
    at += sizeof *header + padded((uint32_t)header->size);
  }
  return false;
}

/* If /dev/shm were full, a write to memory that has not been reserved would raise SIGBUS. */
static bool reserve(uint8_t* start, size_t size) {
  const int saved_errno = errno;
  const size_t slack = (uintptr_t)start % IJON_PAGE;
  const bool is_full =
      madvise(start - slack, size + slack, MADV_POPULATE_WRITE) != 0 && errno == EFAULT;
  errno = saved_errno;
  return !is_full;
}

static void publish(const struct ijon_unit* unit) {
  struct ijon_probes* probes = &ijon_segment->probes;
  const struct ijon_unit_header header = {unit->id, unit->table_size};
  const uint32_t start = probes->table_bytes;
  const uint64_t end = (uint64_t)start + sizeof header + padded(unit->table_size);
  if (start > IJON_PROBE_TABLE_BYTES || is_published(unit->id, start)) return;
  if (end > IJON_PROBE_TABLE_BYTES || !reserve(&probes->tables[start], (size_t)(end - start))) {
    probes->lost_tables = 1;
    return;
  }
  memcpy(&probes->tables[start], &header, sizeof header);
  memcpy(&probes->tables[start + sizeof header], unit->table, unit->table_size);
  __atomic_store_n(&probes->table_bytes, (uint32_t)end, __ATOMIC_RELEASE);
}

static uint32_t first_order_of(uint64_t id, uint32_t count) {
  uint32_t first = 0;
  while (first < count) {
    const uint32_t middle = first + (count - first) / 2;
    if (ijon_segment->probes.orders[middle].unit < id)
      first = middle + 1;
    else
      count = middle;
  }
  return first;
}

static void set_switches_of(struct ijon_unit* unit) {
  const struct ijon_probes* probes = &ijon_segment->probes;
  const uint32_t count = probes->order_count <= IJON_MOST_ORDERS ? probes->order_count : 0;
  if (unit->is_awake) {
    memset(unit->switches, 0, unit->probe_count * sizeof *unit->switches);
    unit->is_awake = 0;
  }
  for (uint32_t index = first_order_of(unit->id, count);
       index < count && probes->orders[index].unit == unit->id; index++) {
    const uint32_t probe = probes->orders[index].probe;
    if (probe >= unit->probe_count) continue;
    ijon_order_memories[index] = (struct ijon_order_memory){.unit = unit};
    if (!unit->switches[probe]) unit->switches[probe] = (uint16_t)(index + 1);
    unit->is_awake = 1;
  }
}

void ijon_set_switches(void) {
  for (struct ijon_unit* unit = units; unit; unit = unit->next) set_switches_of(unit);
  ijon_probe_serial = ijon_segment->probes.serial;
}

const struct ijon_unit* ijon_find_unit(uint32_t tag) {
  const struct ijon_unit* unit = last_found;
  if (unit && (uint32_t)unit->id == tag) return unit;
  for (unit = units; unit && (uint32_t)unit->id != tag;) unit = unit->next;
  last_found = unit;
  return unit;
}

void ijon_shim_add_unit(struct ijon_unit* unit) {
  if (!ijon_segment) return;
  unit->next = units;
  units = unit;
  if (ijon_segment->probes.wants_tables) publish(unit);
  if (ijon_probe_serial) set_switches_of(unit);
}

void ijon_shim_remove_unit(const struct ijon_unit* unit) {
  struct ijon_unit** link = &units;
  while (*link && *link != unit) link = &(*link)->next;
  if (*link) *link = unit->next;
  last_found = NULL;
}
