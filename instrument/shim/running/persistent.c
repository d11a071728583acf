#include "shim/running/persistent.h"

#include "shim/base/process.h"
#include "shim/base/segment.h"
#include "shim/running/leftovers.h"

void ijon_become_persistent(void) {
  ijon_is_persistent = true;
  ijon_segment->control.traits |= IJON_TRAIT_PERSISTENT;
  /* The first call counts the children that later calls compare with. */
  ijon_gathers_children();
  ijon_restart_run();
}
