#undef IJON_OFF /* This file uses ijon.h's functions, such as ijon_hash_bytes. */

#include "shim/base/modules.h"

#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "shim/base/segment.h"

struct search {
  uintptr_t address;
  struct ijon_code* code;
};

static int try_object(struct dl_phdr_info* object, size_t size, void* data) {
  const struct search* search = data;
  struct ijon_code code = {object->dlpi_addr, UINTPTR_MAX, 0, object->dlpi_name};
  bool holds_address = false;
  (void)size;
  for (int index = 0; index < object->dlpi_phnum; index++) {
    const ElfW(Phdr)* part = &object->dlpi_phdr[index];
    const uintptr_t start = code.base + part->p_vaddr;
    if (part->p_type != PT_LOAD) continue;
    holds_address |= search->address - start < part->p_memsz;
    if (!(part->p_flags & PF_X)) continue;
    if (start < code.start) code.start = start;
    if (start + part->p_memsz > code.end) code.end = start + part->p_memsz;
  }
  if (holds_address) *search->code = code;
  return holds_address;
}

bool ijon_find_code(uintptr_t address, struct ijon_code* code) {
  struct search search = {address, code};
  return dl_iterate_phdr(try_object, &search) != 0;
}

static uint32_t next_free_edge(uint32_t module_count) {
  /* The first page of counters stays unused, because a guard of 0 means that it has no number
   * yet. Each module starts on a new page, so that its counters can be mapped on their own. */
  if (module_count == 0) return IJON_PAGE;
  const struct ijon_module* last = &ijon_segment->modules[module_count - 1];
  return (last->first_edge + last->edge_count + IJON_PAGE - 1) / IJON_PAGE * IJON_PAGE;
}

/* Puts memory behind a module's counters now. If /dev/shm were full, the first write to a counter
 * would otherwise raise SIGBUS, and that would look like a crash caused by the input. */
static void reserve_counters(uint32_t first_edge, size_t edges) {
  const int saved_errno = errno;
  if (madvise(&ijon_segment->counters[first_edge], edges, MADV_POPULATE_WRITE) != 0 &&
      errno == EFAULT)
    ijon_give_up(IJON_TROUBLE_MEMORY);
  errno = saved_errno;
}

static struct ijon_module* add_module(uint64_t id, const char* name, uint32_t kind, size_t edges) {
  const uint32_t count = ijon_segment->control.module_count;
  if (count >= IJON_MOST_MODULES) ijon_give_up(IJON_TROUBLE_MODULES);
  const uint32_t first_edge = next_free_edge(count);
  if (first_edge + edges > IJON_MOST_EDGES) ijon_give_up(IJON_TROUBLE_EDGES);
  reserve_counters(first_edge, edges);
  struct ijon_module* module = &ijon_segment->modules[count];
  *module = (struct ijon_module){
      .id = id, .kind = kind, .first_edge = first_edge, .edge_count = (uint32_t)edges};
  /* The buffer saves a call of malloc, which may be the program's own and not yet initialised. */
  char buffer[PATH_MAX];
  const char* path = realpath(*name ? name : "/proc/self/exe", buffer);
  snprintf(module->path, sizeof module->path, "%.*s", IJON_PATH_BYTES - 1, path ? path : name);
  __atomic_store_n(&ijon_segment->control.module_count, count + 1, __ATOMIC_RELEASE);
  return module;
}

static struct ijon_module* find_module(uint64_t id) {
  for (uint32_t index = 0; index < ijon_segment->control.module_count; index++)
    if (ijon_segment->modules[index].id == id) return &ijon_segment->modules[index];
  return NULL;
}

/* Every program has the empty name, so two can have one id. The later then adds its path. */
static uint64_t id_of_later_program(uint64_t id) {
  const struct ijon_module* first = find_module(id);
  char path[PATH_MAX];
  if (!first || !realpath("/proc/self/exe", path)) return id;
  const size_t size = strlen(path);
  const bool is_same = size == strlen(first->path) && ijon_memdist(path, first->path, size) == size;
  return is_same ? id : ijon_hash_bytes(id, path, size);
}

/* `role` tells apart the modules of one file. */
static struct ijon_module* enter(uintptr_t address, uint32_t kind, uint8_t role, size_t edges) {
  struct ijon_code code = {.name = ""};
  ijon_find_code(address, &code);
  uint64_t id = ijon_hash_bytes((uint64_t)edges << 8 | role, code.name, strlen(code.name));
  if (ijon_is_later_program && !*code.name) id = id_of_later_program(id);
  struct ijon_module* module = find_module(id);
  if (!module) module = add_module(id, code.name, kind, edges);
  module->base = code.base;
  module->code_end = code.end;
  return module;
}

struct ijon_module* ijon_enter_module(uintptr_t address, enum ijon_module_kind kind, size_t edges) {
  return enter(address, kind, (uint8_t)kind, edges);
}

struct ijon_module* ijon_enter_extra_counters(uintptr_t address, size_t count) {
  return enter(address, IJON_MODULE_COUNTERS, UINT8_MAX, count);
}
