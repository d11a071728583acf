#include "shim/faults/probe_reads.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "shim/base/segment.h"

/* glibc has it from 2.32 on. */
extern char __libc_single_threaded __attribute__((weak));

static _Thread_local volatile uint32_t reading __attribute__((tls_model("initial-exec")));

static void tell_server(uint32_t number) {
  *(volatile uint32_t*)&ijon_segment->probes.reading = number;
}

static void drop_order(uint32_t index) {
  ijon_segment->probes.orders[index].is_broken = 1;
  ijon_segment->probes.broken_count++;
}

void ijon_mark_probe_read(uint32_t number) {
  reading = number;
  /* The program's own handler may take the fault instead of ours. If there is only one thread, the
   * server can still tell that the process ended in the read. */
  if (&__libc_single_threaded && __libc_single_threaded) tell_server(number);
}

void ijon_end_if_probe_faulted(void) {
  if (reading - 1 >= IJON_MOST_ORDERS) return;
  /* If this is a child of the target, its parent's reads may overwrite what the server is told. */
  drop_order(reading - 1);
  tell_server(reading);
  _exit(1);
}

bool ijon_blame_probe(uint32_t status) {
  const uint32_t index = ijon_segment->probes.reading - 1;
  if (index >= IJON_MOST_ORDERS) return false;
  tell_server(0);
  /* A run that was killed for its time or memory may have been anywhere. A fault that has been
   * claimed is the program's, since a probe claims none. */
  if ((WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL) ||
      ijon_segment->faults.cause != IJON_CAUSE_NONE)
    return false;
  drop_order(index);
  return true;
}
