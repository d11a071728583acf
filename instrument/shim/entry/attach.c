/* Where the shim starts in every program. It opens the segment, and starts the fork server unless a
 * harness's `main` or __AFL_INIT will do that later. */
#include <unistd.h>

#include "protocol/session.h"
#include "shim/base/segment.h"
#include "shim/delivery/renaming.h"
#include "shim/entry/afl_init.h"
#include "shim/entry/harness.h"
#include "shim/entry/mutators.h"
#include "shim/faults/by_hand.h"
#include "shim/faults/children.h"
#include "shim/faults/report.h"
#include "shim/faults/signals.h"
#include "shim/faults/watch.h"
#include "shim/feedback/hints.h"
#include "shim/feedback/strings.h"
#include "shim/probes/reads.h"
#include "shim/running/server.h"
#include "shim/sessions/freezer.h"
#include "shim/world/world.h"

static void attach(int argument_count, char** arguments, char** environment) {
  (void)argument_count, (void)arguments;
  /* This runs before libc has initialised, and getenv needs `environ`. */
  if (!environ) environ = environment;
  ijon_connect_signal_functions();
  ijon_connect_wait_functions();
  ijon_prepare_reads();
  const bool is_target = ijon_open_segment();
  ijon_prepare_world();
  ijon_prepare_renaming();
  if (!is_target) {
    if (ijon_segment)
      ijon_join_supervisor();
    else
      ijon_watch_exit_by_hand();
    return;
  }
  ijon_announce_fault_traits();
  if (&ijon_has_harness) {
    ijon_segment->control.traits |= IJON_TRAIT_PERSISTENT | IJON_TRAIT_IN_MEMORY;
    ijon_announce_mutators();
  }
  /* Each thread has its own virtual state, until a module with inline counters loads. All threads
   * share such counters, so they must then share one state too. */
  ijon_segment->log.per_thread = 1;
  if (ijon_modes & IJON_MODE_EARLY) ijon_serve();
}

__attribute__((used, section(".preinit_array"))) static void (*const attach_first)(int, char**,
                                                                                   char**) = attach;

/* The shim is linked last, so this runs after the program's own constructors. */
__attribute__((constructor)) static void start(void) {
  ijon_find_string_functions();
  if (!&ijon_has_harness && !ijon_is_later_program) ijon_prepare_hints(false);
  /* The target has started this program, whose faults count as the run's. */
  if (ijon_segment && !ijon_is_served() && ijon_segment->control.server != getpid())
    ijon_watch_faults();
  /* A server's template cannot load it later, when a run has crashed. */
  if (ijon_segment && (ijon_segment->control.traits & IJON_TRAIT_SERVER)) ijon_load_unwinder();
  if (!ijon_segment && !&ijon_has_harness) ijon_watch_by_hand(true);
  if (&ijon_has_harness || &ijon_has_deferred_start) return;
  ijon_serve();
  ijon_keep_world();
  ijon_begin_world_by_hand();
}
