/* To ijond the supervisor is a fork server like any other: it is linked with the shim's, and adds
 * the run mode that plays a session. This is all that its C++ sees of the shim. */
#ifndef IJON_SUPERVISOR_FORK_SERVER_H
#define IJON_SUPERVISOR_FORK_SERVER_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "protocol.h"

#ifdef __cplusplus
extern "C" {
#endif

/* As in shim/running/mode.h. Each gets `self`. */
struct ijon_session_calls {
  void* self;
  pid_t (*start)(void* self);
  uint32_t (*wait)(void* self);
  bool (*keeps)(void* self, pid_t child);
};

/* Null unless ijond has started this process. */
struct ijon_segment* ijon_attach_supervisor(void);

/* Runs ijond's batches, and never returns. */
void ijon_serve_sessions(const struct ijon_session_calls* calls);

const uint8_t* ijon_session_input(size_t* size);

/* A session with choices counts its calls from its start, so it neither uses a snapshot nor leaves
 * one. */
bool ijon_session_has_choices(void);

/* Drops the feedback and the time of the run so far. */
void ijon_restart_session(void);

/* Records the shape of a reply, alone and after the shape before it. */
void ijon_note_reply_shape(uint32_t shape, uint32_t shape_before);

#ifdef __cplusplus
}
#endif

#endif
