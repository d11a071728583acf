/* What the files of this folder share. Most of their code runs in a signal handler. */
#ifndef IJON_SHIM_SESSIONS_SYSTEM_H
#define IJON_SHIM_SESSIONS_SYSTEM_H

#include <sys/syscall.h>
#include <unistd.h>

#include "protocol/server.h"
#include "shim/base/segment.h"

/* A system call that neither a sanitizer nor a function of the program can intercept. */
#define IJON_SYSTEM(name, ...) syscall(SYS_##name, __VA_ARGS__)

_Static_assert(sizeof(struct ijon_server) <= sizeof ijon_segment->server, "it must fit");

static inline struct ijon_server* ijon_server(void) {
  return (struct ijon_server*)ijon_segment->server;
}

static inline _Noreturn void ijon_sleep_for_good(void) {
  for (;;) IJON_SYSTEM(ppoll, NULL, 0L, NULL, NULL, 0L);
}

#endif
