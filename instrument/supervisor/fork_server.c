#undef IJON_OFF /* This file uses ijon.h's functions, such as ijon_note_cell. */
#include "supervisor/fork_server.h"

#include "protocol/session.h"
#include "shim/base/segment.h"
#include "shim/base/visibility.h"
#include "shim/delivery/memory.h"
#include "shim/delivery/private_files.h"
#include "shim/running/mode.h"
#include "shim/running/runs.h"
#include "shim/running/server.h"
#include "shim/world/choices.h"

static const struct ijon_session_calls* sessions;

struct ijon_segment* ijon_attach_supervisor(void) {
  if (!ijon_open_segment()) return NULL;
  /* ijon.h has looked for the segment before `main`, in vain. */
  ijon_module.has_looked = 0;
  /* The client reads each message from the segment when it is due. */
  ijon_segment->control.traits |= IJON_TRAIT_SERVER | IJON_TRAIT_IN_MEMORY;
  ijon_segment->log.per_thread = 1;
  /* Its own comparisons are not the program's. */
  ijon_modes &= ~(uint32_t)IJON_MODE_COMPARE;
  return ijon_segment;
}

void ijon_serve_sessions(const struct ijon_session_calls* calls) {
  sessions = calls;
  ijon_serve();
}

const uint8_t* ijon_session_input(size_t* size) { return ijon_current_input(size); }

bool ijon_session_has_choices(void) { return ijon_shim_varied != 0; }

void ijon_restart_session(void) {
  ijon_keep_private_files();
  ijon_restart_run();
}

/* Replies are two sites of IJON_SET, in a file that does not exist. So they are listed, muted and
 * held back in a flood as annotations are. */
void ijon_note_reply_shape(uint32_t shape, uint32_t shape_before) {
  static const char file[] = "<replies>";
  enum { SHAPE_LINE = 1, SEQUENCE_LINE = 2 };
  ijon_note_cell(file, ijon_tag(SHAPE_LINE, IJON_KIND_SET, 0), shape, 0, 0);
  ijon_note_cell(file, ijon_tag(SEQUENCE_LINE, IJON_KIND_SET, 0), shape_before, shape, 0);
}

static bool start(pid_t* child) {
  *child = sessions->start(sessions->self);
  return true;
}

static bool wait_for_end(pid_t child, uint32_t* status) {
  (void)child;
  *status = sessions->wait(sessions->self);
  return true;
}

static bool keeps(pid_t child) { return sessions->keeps(sessions->self, child); }

IJON_INTERNAL const struct ijon_run_mode ijon_session_mode = {
    .start = start, .wait = wait_for_end, .keeps = keeps};
