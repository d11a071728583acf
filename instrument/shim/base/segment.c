#undef IJON_OFF /* This file uses ijon.h's functions, such as ijon_map_segment. */

#include "shim/base/segment.h"

#include <errno.h>
#include <unistd.h>

struct ijon_segment* ijon_segment;
uint32_t ijon_modes;

/* What ijon.h writes to. A module that was compiled with another version of ijon.h needs it too, to
 * report that version to ijond. */
static struct ijon_log* mapped_log;

struct ijon_log* ijon_shim_log(void) { return mapped_log; }

_Noreturn void ijon_give_up(enum ijon_trouble trouble) {
  ijon_segment->control.trouble_errno = errno;
  ijon_segment->control.trouble = trouble;
  _exit(1);
}

bool ijon_open_segment(void) {
  mapped_log = ijon_map_segment(sizeof(struct ijon_segment));
  if (!mapped_log || mapped_log->magic != IJON_MAGIC) return false;
  if (mapped_log->version != IJON_LAYOUT_VERSION) {
    mapped_log->other_version = IJON_LAYOUT_VERSION;
    _exit(1);
  }
  struct ijon_segment* segment = (struct ijon_segment*)mapped_log;
  const bool is_target = !(segment->control.traits & IJON_TRAIT_SHIM);
  ijon_segment = segment;
  if (!is_target) return false;
  ijon_modes = segment->control.modes;
  segment->control.server = getpid();
  segment->control.traits |= IJON_TRAIT_SHIM;
  return true;
}
