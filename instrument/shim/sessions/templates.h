/* A template is a frozen server, of which each run is a copy. The base is frozen as it takes its
 * first client, and a snapshot between two messages. All are children of the supervisor. This is
 * the supervisor's side of freezer.h. */
#ifndef IJON_SHIM_SESSIONS_TEMPLATES_H
#define IJON_SHIM_SESSIONS_TEMPLATES_H

#include <stdbool.h>
#include <stdint.h>

#include "shim/sessions/descriptors.h"
#include "shim/supervision/rule.h"

#pragma GCC visibility push(hidden)

struct ijon_template {
  pid_t process;   /* 0 if there is none */
  uint32_t offset; /* in the input, of the next message */
  uint32_t shape;  /* of the last reply */
  struct ijon_connection_numbers connection;
  bool is_waiting;
  uint64_t call; /* in which it waits */
};

extern const struct ijon_rule ijon_template_rules[];

/* Number 0 is the base, and the others are ijond's numbers of snapshots. Null for any other. */
struct ijon_template* ijon_template_at(uint32_t number);
bool ijon_is_template(pid_t process);

/* Replaces a template with one of `process`, whose family must be at rest. That process stays
 * frozen. Returns false, and leaves both as they were, if it does not take the signal. */
bool ijon_freeze(pid_t process, uint32_t number);

void ijon_end_template(uint32_t number);

/* Makes a copy, which becomes the only member of the family besides the helpers. It gets the
 * waiting client, if the template had a connection. `hits` is the sum of the hit counts that it has
 * inherited. Returns 0 if the template is gone. */
pid_t ijon_copy_template(uint32_t number, uint32_t* hits);

/* Kills a child, reaps it and returns its wait status. */
uint32_t ijon_end_child(pid_t child);

#pragma GCC visibility pop

#endif
