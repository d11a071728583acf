/* A rule says what becomes of one system call of the server. The supervisor decides on the calls
 * that have a handler, while the calling thread waits. All calls with no rule run as usual. */
#ifndef IJON_SHIM_SUPERVISION_RULE_H
#define IJON_SHIM_SUPERVISION_RULE_H

#include <limits.h>
#include <stdint.h>
#include <sys/types.h>

enum { IJON_CALL_ARGUMENTS = 6 };

struct ijon_call {
  uint64_t id;
  pid_t thread;
  uintptr_t arguments[IJON_CALL_ARGUMENTS];
};

/* A handler returns the call's result, a negated error number, or one of these. */
#define IJON_PROCEED LONG_MIN     /* the kernel carries it out */
#define IJON_HOLD (LONG_MIN + 1)  /* the thread waits on; see ijon_retry_held_calls */
#define IJON_TAKEN (LONG_MIN + 2) /* the handler has kept the id, to answer it later */
typedef long ijon_handler(const struct ijon_call* call);

/* Whether a rule applies can depend on the low 32 bits of one argument. */
enum ijon_condition { IJON_ALWAYS, IJON_IF_EQUAL, IJON_UNLESS_EQUAL, IJON_UNLESS_ANY_BIT };

/* A list of rules ends with one whose number is 0. */
struct ijon_rule {
  long number;
  ijon_handler* handler; /* if null, the call does nothing and reports `error`, which may be 0 */
  int socket_call;       /* on i386, libc makes the call through `socketcall` with this number */
  enum ijon_condition condition;
  unsigned argument;
  uint32_t value;
  uint16_t error;
};

/* A value by which the shim marks calls of its own, in an argument that the kernel ignores. */
enum { IJON_OWN_CALL = 0x4e4f4a49 };

#endif
