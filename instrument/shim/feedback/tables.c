/* Copies clang's tables of addresses and control flow to the file that IJON_TABLES names, from
 * which ijonctl learns where each edge is. protocol.h gives the format. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

#include "shim/base/modules.h"
#include "shim/base/segment.h"
#include "shim/feedback/exports.h"

/* Words that are written at a time, on a machine whose own are narrower than the file's. */
enum { WIDENED_WORDS = 512 };

static bool write_table(int file, struct ijon_table_header header, const uintptr_t* words) {
  if (sizeof *words == sizeof(uint64_t)) {
    const struct iovec parts[] = {{&header, sizeof header},
                                  {(void*)words, (size_t)header.word_count * sizeof *words}};
    return writev(file, parts, 2) >= 0;
  }
  bool is_written = write(file, &header, sizeof header) >= 0;
  for (size_t left = (size_t)header.word_count; left > 0 && is_written;) {
    uint64_t widened[WIDENED_WORDS];
    size_t count = 0;
    for (; count < WIDENED_WORDS && left > 0; left--) widened[count++] = *words++;
    is_written = write(file, widened, count * sizeof *widened) >= 0;
  }
  return is_written;
}

/* The module of the edges in this code, which comes before that of any extra counters. */
static struct ijon_module* module_of(const struct ijon_code* code) {
  for (uint32_t index = 0; index < ijon_segment->control.module_count; index++) {
    struct ijon_module* module = &ijon_segment->modules[index];
    if (module->base == code->base && module->code_end == code->end &&
        module->kind != IJON_MODULE_BLOCKS)
      return module;
  }
  return NULL;
}

void ijon_shim_add_table(uint32_t kind, const uintptr_t* start, const uintptr_t* end) {
  /* A linker may keep the constructor of every object file. Each then announces the whole module's
   * table, which is to be written only once. */
  static const uintptr_t* last_seen[2];
  struct ijon_code code;
  if (!ijon_segment || last_seen[kind] == start || !ijon_find_code((uintptr_t)start, &code)) return;
  last_seen[kind] = start;
  struct ijon_module* module = module_of(&code);
  if (!module) return;
  const size_t word_count = (size_t)(end - start);
  /* A fence that is linked last pads the counters to whole pages (see fence.c). This table has two
   * words for each real one. */
  if (kind == IJON_TABLE_ADDRESSES && module->edge_count % IJON_PAGE == 0 &&
      module->edge_count - word_count / 2 < IJON_PAGE)
    module->edge_count = (uint32_t)(word_count / 2);
  const char* path = getenv("IJON_TABLES");
  if (!path) return;
  const uint32_t index = (uint32_t)(module - ijon_segment->modules);
  const int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
  if (file < 0 ||
      !write_table(file, (struct ijon_table_header){kind, index, code.base, word_count}, start))
    perror(path);
  close(file);
}
