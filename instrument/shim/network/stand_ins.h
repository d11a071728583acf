/* Every socket that the server binds is replaced by a stand-in: a local socket with no name, which
 * nobody else can reach. The kernel does the reading, writing and polling on it as usual. Only the
 * calls that would show the difference are answered by the supervisor. */
#ifndef IJON_SHIM_NETWORK_STAND_INS_H
#define IJON_SHIM_NETWORK_STAND_INS_H

#include <stdbool.h>
#include <sys/types.h>

#include "shim/network/address.h"
#include "shim/supervision/rule.h"

#pragma GCC visibility push(hidden)

struct ijon_stand_in {
  ino_t inode;
  struct ijon_address address;
  bool is_udp;
  bool is_listening;
  bool is_connection;

  /* If --socket names the address, the stand-in is one of a pair. Any other stays silent. */
  bool is_chosen;
  int server_end;
  int client_end;
};

/* For `bind`, `listen`, and the calls that ask about a socket or set its options. */
extern const struct ijon_rule ijon_stand_in_rules[];

/* The stand-in behind a descriptor of that thread, or null. */
struct ijon_stand_in* ijon_find_stand_in(pid_t thread, int number);

/* Those that the server has bound so far, in order; null past the last. */
struct ijon_stand_in* ijon_stand_in_at(size_t index);

/* Those that are bound from now on belong to one run, and in time make way for others. */
void ijon_keep_stand_ins(void);

/* Whether the server has asked to learn each datagram's destination, as with IP_PKTINFO. */
bool ijon_wants_destination(void);

/* Makes a new stand-in for a connection to `listener`, in place of the last. Its ends are the
 * caller's to close. */
struct ijon_stand_in* ijon_make_connection(const struct ijon_stand_in* listener);

#pragma GCC visibility pop

#endif
