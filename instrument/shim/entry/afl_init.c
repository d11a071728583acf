#include "shim/entry/afl_init.h"

#include "shim/base/visibility.h"
#include "shim/running/server.h"
#include "shim/world/world.h"

const char ijon_has_deferred_start = 1;

IJON_EXPORT void ijon_afl_init(void) {
  ijon_serve();
  ijon_keep_world();
  ijon_begin_world_by_hand();
}
