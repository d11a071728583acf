#include "shim/network/door.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/net.h>

#include "shim/supervision/calls.h"
#include "shim/supervision/family.h"
#include "shim/supervision/system.h"

static struct ijon_stand_in* door;
static long door_flags;
static bool is_knocking = true;
static pid_t answerer;
static int waiting_client = -1; /* the server's end of its connection */

const struct ijon_stand_in* ijon_door(void) { return door; }

static bool take_datagram(int socket, int flags) {
  return IJON_SYSTEM(recvfrom, socket, NULL, 0L, MSG_DONTWAIT | flags, NULL, NULL) >= 0;
}

static void choose_door(struct ijon_stand_in* chosen) {
  door = chosen;
  door_flags = IJON_SYSTEM(fcntl, door->server_end, F_GETFL);
  const struct ijon_stand_in* other;
  for (size_t index = 0; (other = ijon_stand_in_at(index)); index++)
    if (other->is_chosen && other != door) take_datagram(other->server_end, 0);
}

void ijon_knock(void) {
  is_knocking = true;
  answerer = 0;
  IJON_SYSTEM(sendto, door->client_end, "", 0L, MSG_DONTWAIT, NULL, 0);
  ijon_retry_held_calls();
}

pid_t ijon_who_answered(void) {
  struct ijon_stand_in* stand_in;
  for (size_t index = 0; !answerer && (stand_in = ijon_stand_in_at(index)); index++) {
    if (!stand_in->is_chosen || (door && door != stand_in) ||
        take_datagram(stand_in->server_end, MSG_PEEK))
      continue;
    if (!door) choose_door(stand_in);
    answerer = -1;
  }
  return answerer;
}

static void drop_client(void) {
  if (waiting_client >= 0) close(waiting_client);
  waiting_client = -1;
}

void ijon_clear_door(void) {
  drop_client();
  if (is_knocking || !door->is_listening) {
    while (take_datagram(door->server_end, 0) || take_datagram(door->client_end, 0)) continue;
  }
  is_knocking = false;
  /* All copies of the server share these flags. */
  IJON_SYSTEM(fcntl, door->server_end, F_SETFL, door_flags);
}

/* A helper is another worker of the same server. It must never get the client, since it is not
 * reset between runs. */
bool ijon_must_wait_at(struct ijon_stand_in* stand_in, pid_t thread) {
  if (!stand_in->is_chosen) return false;
  if (!door) choose_door(stand_in);
  if (stand_in != door) return false;
  if (ijon_is_in_helper(thread)) return true;
  if (is_knocking && !answerer) answerer = thread;
  return is_knocking;
}

int ijon_bring_client(void) {
  const struct ijon_stand_in* connection = ijon_make_connection(door);
  waiting_client = connection->server_end;
  return connection->client_end;
}

bool ijon_is_client_waiting(void) { return waiting_client >= 0; }

void ijon_install_client(const struct ijon_call* call, const int* numbers, const int* flags,
                         size_t count) {
  for (size_t index = 0; index < count; index++)
    ijon_give_descriptor(call, waiting_client, numbers[index], flags[index]);
  drop_client();
}

static long accept_client(const struct ijon_call* call, int flags) {
  const int listener = (int)call->arguments[0];
  struct ijon_stand_in* stand_in = ijon_find_stand_in(call->thread, listener);
  if (!stand_in) return IJON_PROCEED;
  if (!stand_in->is_listening) return -EINVAL;
  if (ijon_must_wait_at(stand_in, call->thread)) return IJON_HOLD;
  if (stand_in != door || waiting_client < 0) {
    const long own_flags = stand_in->is_chosen ? IJON_SYSTEM(fcntl, stand_in->server_end, F_GETFL)
                                               : ijon_flags_of_descriptor(call->thread, listener);
    return own_flags & O_NONBLOCK ? -EAGAIN : IJON_HOLD;
  }
  const struct ijon_address client = ijon_client_address(door->address.family);
  if (!ijon_report_address(call->thread, &client, call->arguments[1], call->arguments[2]))
    return -EFAULT;
  const int given = ijon_give_descriptor(call, waiting_client, -1, flags);
  if (given >= 0) drop_client();
  return given;
}

static long serve_accept_with_flags(const struct ijon_call* call) {
  return accept_client(call, (int)call->arguments[3]);
}

#ifdef SYS_accept
static long serve_accept(const struct ijon_call* call) { return accept_client(call, 0); }
#endif

const struct ijon_rule ijon_door_rules[] = {
    {SYS_accept4, serve_accept_with_flags, .socket_call = SYS_ACCEPT4},
#ifdef SYS_accept
    {SYS_accept, serve_accept, .condition = IJON_ALWAYS},
#endif
    {0}};
