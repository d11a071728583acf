#include "shim/sessions/client.h"

#include <linux/sockios.h>
#include <signal.h>
#include <sys/ioctl.h>

#include "shim/base/process.h"
#include "shim/delivery/memory.h"
#include "shim/feedback/comparisons.h"
#include "shim/network/datagrams.h"
#include "shim/network/door.h"
#include "shim/sessions/replies.h"
#include "shim/sessions/templates.h"
#include "shim/sessions/tuning.h"
#include "shim/sessions/waiting.h"
#include "shim/supervision/calls.h"
#include "shim/supervision/family.h"
#include "shim/supervision/sleeps.h"

static struct {
  struct ijon_session session;
  pid_t server;
  int socket;
  bool is_stream;
  bool is_resumed;
  uint32_t shape; /* of the last reply */
} client = {.socket = -1};

static void leave(void) {
  if (client.is_stream && client.socket >= 0) close(client.socket);
  client.socket = -1;
  ijon_listen_for_replies(-1, false);
}

/* Returns false if the template is gone. */
static bool connect_to_copy(uint32_t number, uint32_t* hits) {
  leave();
  ijon_clear_door();
  client.is_stream = ijon_door()->is_listening;
  client.socket = client.is_stream ? ijon_bring_client() : ijon_door()->client_end;
  ijon_listen_for_replies(client.socket, client.is_stream);
  client.server = ijon_segment->control.child = ijon_copy_template(number, hits);
  return client.server != 0;
}

pid_t ijon_begin_session(void) {
  struct ijon_snapshot_order* order = &ijon_segment->control.snapshot;
  size_t size;
  const uint8_t* input = ijon_current_input(&size);
  client.session = ijon_open_session(input, size);
  ijon_clear_transcript();
  const uint32_t number = order->from;
  const struct ijon_template* snapshot = ijon_template_at(number);
  uint32_t hits;
  client.is_resumed = number != 0 && snapshot && snapshot->process &&
                      client.session.form == IJON_SESSION_STORED && connect_to_copy(number, &hits);
  client.shape = client.is_resumed ? snapshot->shape : 0;
  if (client.is_resumed) {
    client.session.offset = order->skipped = snapshot->offset;
    order->carried = hits;
  } else {
    connect_to_copy(0, &hits);
  }
  return client.server;
}

static bool is_input_unread(void) {
  int bytes = 0;
  return ijon_is_client_waiting() ||
         (IJON_SYSTEM(ioctl, client.socket, SIOCOUTQ, &bytes) == 0 && bytes > 0);
}

/* Lets the server do all that it can. Returns false if it has ended. */
static bool let_server_work(void) {
  for (int wakings = 0; ijon_await_rest(client.server, IJON_NO_DEADLINE); wakings++) {
    const bool is_owed = wakings == 0 && !ijon_has_reply();
    if (wakings == IJON_MOST_WAKINGS || !(is_owed || is_input_unread()) || !ijon_wake_sleepers())
      return true;
  }
  ijon_take_replies();
  return false;
}

static bool await_reply(struct ijon_message request) {
  const bool is_alive = let_server_work();
  if (is_alive) client.shape = ijon_note_reply(request, client.shape);
  return is_alive;
}

static long send_part(const uint8_t* bytes, size_t size) {
  return IJON_SYSTEM(sendto, client.socket, bytes, size, MSG_DONTWAIT | MSG_NOSIGNAL, NULL, 0);
}

/* Returns false if the server takes no more. */
static bool send_message(struct ijon_message message) {
  if (!client.is_stream && message.size > IJON_MOST_DATAGRAM_BYTES)
    message.size = IJON_MOST_DATAGRAM_BYTES;
  ijon_note_message();
  long sent = send_part(message.bytes, message.size);
  if (sent < 0) return false;
  ijon_transcribe(IJON_EVENT_SENT, message.bytes, message.size);
  if (!client.is_stream) ijon_retry_held_calls();
  /* A long message fills the socket, and goes on when the server has read that much. */
  for (size_t done = (size_t)sent; done < message.size; done += (size_t)sent) {
    if (!let_server_work()) return false;
    sent = send_part(message.bytes + done, message.size - done);
    if (sent < 0) return false;
  }
  return true;
}

/* Whether ijond wants a snapshot at this boundary: the last one that is not past its cut. */
static bool is_at_cut(void) {
  const struct ijon_snapshot_order* order = &ijon_segment->control.snapshot;
  struct ijon_session ahead = client.session;
  struct ijon_message next;
  return order->into && !order->taken_at && ahead.form == IJON_SESSION_STORED &&
         ahead.offset > order->skipped && ahead.offset <= order->cut &&
         (!ijon_next_message(&ahead, &next) || ahead.offset > order->cut);
}

/* The run then goes on in a copy. Returns false if that fails. */
static bool take_snapshot(void) {
  struct ijon_snapshot_order* order = &ijon_segment->control.snapshot;
  const uint32_t number = order->into;
  struct ijon_template* snapshot = ijon_template_at(number);
  if (ijon_count_processes_but_helpers() > 1) order->refusal = IJON_REFUSAL_PROCESSES;
  /* A copy gets a new connection, so the old one must have nothing in it to lose. */
  if (order->refusal || !snapshot || ijon_reply_descriptor() < 0 || is_input_unread() ||
      !ijon_freeze(client.server, number))
    return true;
  order->taken = snapshot->process;
  order->taken_at = snapshot->offset = (uint32_t)client.session.offset;
  snapshot->shape = client.shape;
  ijon_end_child(client.server);
  uint32_t hits;
  return connect_to_copy(number, &hits) && ijon_await_rest(client.server, IJON_NO_DEADLINE);
}

static void converse(void) {
  struct ijon_message message = {NULL, 0};
  /* The first turn is for the greeting. In a resumed run it only lets the threads settle, and a
   * server of datagrams is already in its call to receive one. */
  if (client.is_resumed ? !ijon_await_rest(client.server, IJON_NO_DEADLINE)
                        : client.is_stream && !await_reply(message))
    return;
  while (ijon_next_message(&client.session, &message) && send_message(message)) {
    if (!await_reply(message) || (is_at_cut() && !take_snapshot())) return;
  }
  if (ijon_has_ended(client.server)) return;
  if (client.is_stream && ijon_reply_descriptor() < 0) ijon_transcribe(IJON_EVENT_CLOSED, NULL, 0);
  /* The server can still write, so it gets no SIGPIPE. */
  if (client.is_stream) IJON_SYSTEM(shutdown, client.socket, SHUT_WR);
  let_server_work();
}

uint32_t ijon_play_session(void) {
  converse();
  uint32_t status = SIGKILL;
  if (client.server && ijon_has_ended(client.server)) {
    status = ijon_wait_for(client.server, 0);
  } else if (client.server) {
    status = ijon_end_child(client.server);
    if (status == SIGKILL) status = 0;
  }
  leave();
  return status;
}
