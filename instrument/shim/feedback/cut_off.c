/* Part of each shared library that the wrappers link. If the program has the shim but does not
 * export its symbols, the library's hooks do nothing. The library then tells ijond so, by an entry
 * in the table of modules. It has to map the segment for itself to do that. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "protocol.h"
#include "shim/feedback/exports.h"

static void add_entry(struct ijon_segment* segment, const char* path) {
  const uint32_t count = segment->control.module_count;
  if (count >= IJON_MOST_MODULES) return;
  struct ijon_module entry = {.first_edge = IJON_PAGE, .loss = IJON_LOSS_CUT_OFF};
  snprintf(entry.path, sizeof entry.path, "%s", path);
  for (uint32_t index = 0; index < count; index++) {
    const struct ijon_module* module = &segment->modules[index];
    if (strcmp(module->path, entry.path) == 0) return;
    entry.first_edge = module->first_edge + module->edge_count;
  }
  segment->modules[count] = entry;
  __atomic_store_n(&segment->control.module_count, count + 1, __ATOMIC_RELEASE);
}

static void report(const char* segment_path) {
  static const char in_this_library;
  const size_t size = offsetof(struct ijon_segment, stack);
  const int file = open(segment_path, O_RDWR | O_CLOEXEC);
  if (file < 0) return;
  struct ijon_segment* segment = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
  if (segment == MAP_FAILED) return;
  Dl_info library;
  if (segment->log.magic == IJON_MAGIC && segment->log.version == IJON_LAYOUT_VERSION &&
      (segment->control.traits & IJON_TRAIT_SHIM) && dladdr(&in_this_library, &library))
    add_entry(segment, library.dli_fname);
  munmap(segment, size);
}

__attribute__((constructor)) static void report_if_cut_off(void) {
  const char* segment_path = ijon_shim_add_counters ? NULL : getenv("IJON_SEGMENT");
  const int saved_errno = errno;
  if (segment_path) report(segment_path);
  errno = saved_errno;
}
