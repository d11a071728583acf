#undef IJON_OFF /* This file uses ijon.h's functions, such as ijon_map_segment. */

#include "shim/base/segment.h"
#include "shim/base/guarded.h"

#include <errno.h>
#include <unistd.h>

struct ijon_segment* ijon_segment;
uint32_t ijon_modes;
bool ijon_is_later_program;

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
  mapped_log = ijon_guard(mapped_log, sizeof(struct ijon_segment));
  struct ijon_segment* segment = (struct ijon_segment*)mapped_log;
  struct ijon_control* control = &segment->control;
  /* A target that calls exec before it serves hands its place to the new program. */
  const bool is_successor = control->server == getpid() && control->answer == 0;
  ijon_segment = segment;
  ijon_modes = control->modes;
  ijon_is_later_program = control->traits & IJON_TRAIT_SHIM;
  if (ijon_is_later_program && !is_successor) return false;
  control->server = getpid();
  control->traits = IJON_TRAIT_SHIM;
  return true;
}
