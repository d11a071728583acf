#include "shim/running/runs.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "shim/base/process.h"
#include "shim/base/segment.h"
#include "shim/delivery/delivery.h"
#include "shim/delivery/private_files.h"
#include "shim/faults/watch.h"
#include "shim/feedback/calls.h"
#include "shim/feedback/comparisons.h"
#include "shim/feedback/counters.h"
#include "shim/feedback/patches.h"
#include "shim/probes/units.h"
#include "shim/running/leftovers.h"
#include "shim/world/world.h"

static uint64_t ticks(void) {
#if defined(__x86_64__) || defined(__i386__)
  return __builtin_ia32_rdtsc();
#else
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
#endif
}

void ijon_answer(uint32_t value) {
  __atomic_store_n(&ijon_segment->control.answer, value, __ATOMIC_RELEASE);
  syscall(SYS_futex, &ijon_segment->control.answer, FUTEX_WAKE, 1, NULL, NULL, 0);
}

/* A batch ends early once a list is half full, so that the next run is unlikely to overflow it. */
static bool is_batch_over(void) {
  const struct ijon_control* control = &ijon_segment->control;
  const struct ijon_log* log = &ijon_segment->log;
  return control->done >= control->input_count ||
         (control->done > 0 &&
          (control->stop || control->edge_end > control->edge_capacity / 2 ||
           log->first > log->capacity / 2 || control->comparison_end > IJON_MOST_COMPARISONS / 2));
}

static void await_input(bool in_child) {
  struct ijon_control* control = &ijon_segment->control;
  for (;;) {
    const uint32_t request = __atomic_load_n(&control->request, __ATOMIC_ACQUIRE);
    if (request == control->answer) {
      syscall(SYS_futex, &control->request, FUTEX_WAIT, request, NULL, NULL, 0);
    } else if (!is_batch_over()) {
      return;
    } else {
      /* If the runs leave processes behind, exit: the fork server then ends them all. */
      if (in_child && ijon_gathers_children()) _exit(0);
      if (in_child) ijon_apply_patches();
      ijon_answer(request);
    }
  }
}

void ijon_await_input(void) { await_input(true); }

static void clear_run(void) {
  struct ijon_log* log = &ijon_segment->log;
  log->serial += log->used;
  log->used = 0;
  ijon_segment->control.run_fault = 0;
  ijon_segment->control.run_folded = 0;
  ijon_restore_initial_state();
  ijon_prepare_probes();
  if (ijon_modes & IJON_MODE_COMPARE) ijon_forget_comparisons();
}

/* Neither a child that has yet to initialise nor a harness's mutator is given the input's choices.
 */
static void begin_world(void) {
  const struct ijon_control* control = &ijon_segment->control;
  size_t size;
  const uint8_t* input = ijon_current_input(&size);
  const bool runs_input = control->phase == IJON_PHASE_RUNNING && !control->order.wanted;
  ijon_begin_world(input + size, runs_input ? ijon_segment->inputs[control->done].size - size : 0);
}

void ijon_begin_run(bool in_child) {
  struct ijon_control* control = &ijon_segment->control;
  await_input(in_child);
  if (in_child && control->done == 0 && control->fresh) _exit(0);
  if (control->done == 0 || !in_child) {
    ijon_follow_to_cpu();
    control->run_started = ticks();
  }
  if (!in_child || ijon_is_reused) ijon_restore_private_files();
  if (!ijon_deliver()) {
    /* The program may have closed stdin. The fork server still has it, and will try again. */
    if (in_child) _exit(0);
    ijon_give_up(IJON_TROUBLE_INPUT);
  }
  clear_run();
  if (!in_child) ijon_forget_faults();
  control->run_flags = in_child ? 0 : IJON_RESULT_FIRST;
  /* A new persistent child first initialises, and then calls ijon_restart_run. */
  const bool will_restart = !in_child && (control->traits & IJON_TRAIT_PERSISTENT);
  control->phase = will_restart ? IJON_PHASE_STARTING : IJON_PHASE_RUNNING;
  begin_world();
}

void ijon_restart_run(void) {
  struct ijon_control* control = &ijon_segment->control;
  ijon_keep_initial_state();
  ijon_clear_counters();
  clear_run();
  ijon_forget_faults();
  control->run_started = ticks();
  control->phase = IJON_PHASE_RUNNING;
  ijon_keep_world();
  begin_world();
}

void ijon_end_run(uint32_t status) {
  struct ijon_control* control = &ijon_segment->control;
  struct ijon_log* log = &ijon_segment->log;
  /* The program has written over the segment, so nothing in it can be used as an index. */
  if (log->magic != IJON_MAGIC) _exit(0);
  ijon_collect_counters();
  const uint64_t now = ticks();
  const bool overflow = log->overflow & (IJON_FULL_OF_RECORDS | IJON_FULL_OF_EDGES);
  log->first += log->used;
  log->serial += log->used;
  log->used = 0;
  struct ijon_result* result = &ijon_segment->results[control->done % IJON_MOST_INPUTS];
  *result = (struct ijon_result){.ticks = now - control->run_started,
                                 .edge_end = control->edge_end,
                                 .record_end = log->first,
                                 .comparison_end = control->comparison_end,
                                 .status = status,
                                 .flags = control->run_flags,
                                 .fault = control->run_fault};
  const bool must_exit = ijon_check_run(result);
  if (overflow) control->stop = 1;
  control->run_started = now;
  control->phase = IJON_PHASE_IDLE;
  __atomic_store_n(&control->done, control->done + 1, __ATOMIC_RELEASE);
  if (must_exit) _exit(0);
}
