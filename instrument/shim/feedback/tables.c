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

void ijon_shim_add_table(uint32_t kind, const uintptr_t* start, const uintptr_t* end) {
  /* A linker may keep the constructor of every object file. Each then announces the whole module's
   * table, which is to be written only once. */
  static const uintptr_t* last_written[2];
  const char* path = ijon_segment ? getenv("IJON_TABLES") : NULL;
  struct ijon_code code;
  if (!path || last_written[kind] == start || !ijon_find_code((uintptr_t)start, &code)) return;
  last_written[kind] = start;
  for (uint32_t index = 0; index < ijon_segment->control.module_count; index++) {
    const struct ijon_module* module = &ijon_segment->modules[index];
    if (module->base != code.base || module->code_end != code.end ||
        module->kind == IJON_MODULE_BLOCKS)
      continue;
    struct ijon_table_header header = {kind, index, code.base, (uint64_t)(end - start)};
    const struct iovec parts[] = {{&header, sizeof header},
                                  {(void*)start, header.word_count * sizeof *start}};
    const int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0 || writev(file, parts, 2) < 0) perror(path);
    close(file);
    return;
  }
}
