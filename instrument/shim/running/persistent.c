#include "shim/running/persistent.h"

#include "shim/base/process.h"
#include "shim/base/segment.h"
#include "shim/running/leftovers.h"
#include "shim/running/reused_process.h"

void ijon_become_persistent(void) {
  ijon_segment->control.traits |= IJON_TRAIT_PERSISTENT;
  /* The program has a loop of its own, which needs an ordinary child. */
  if (ijon_is_reused) ijon_abandon_run(IJON_OBSTACLE_NONE);
  ijon_is_persistent = true;
  /* The first call counts the children that later calls compare with. */
  ijon_gathers_children();
  ijon_restart_run();
}
