#include "shim/entry/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "libfuzzer.h"
#include "shim/base/guarded.h"
#include "shim/base/segment.h"
#include "shim/delivery/memory.h"
#include "shim/entry/earlier.h"
#include "shim/entry/handover.h"
#include "shim/entry/mutators.h"
#include "shim/entry/replay.h"
#include "shim/faults/by_hand.h"
#include "shim/faults/leaks.h"
#include "shim/faults/msan.h"
#include "shim/faults/report.h"
#include "shim/faults/signals.h"
#include "shim/faults/watch.h"
#include "shim/feedback/hints.h"
#include "shim/running/persistent.h"
#include "shim/running/server.h"
#include "shim/world/choices.h"
#include "shim/world/world.h"

enum {
  /* The least size of the reused buffer. It grows by doubling. */
  LEAST_BUFFER_BYTES = 4096,
  /* Bytes that are cleared after an input in the reused buffer. Most reads past the end go no
   * further, and clearing all the rest would slow every run. */
  CLEARED_BYTES = 16
};

const char ijon_has_harness = 1;

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) __attribute__((weak));
int LLVMFuzzerInitialize(int* argument_count, char*** arguments) __attribute__((weak));
int __real_main(int argument_count, char** arguments, char** environment) __attribute__((weak));
/* Every sanitizer that has its own allocator defines this. */
size_t __sanitizer_get_allocated_size(const volatile void* block) __attribute__((weak));

static ijon_test_function* test_one_input;

/* Not memcmp, whose hook would record the comparison as one of the program's. */
static bool differs(const uint8_t* a, const uint8_t* b, size_t size) {
  typedef uint64_t __attribute__((vector_size(16), may_alias, aligned(1))) block;
  if (size < sizeof(block)) {
    uint8_t difference = 0;
    for (size_t at = 0; at < size; at++) difference |= a[at] ^ b[at];
    return difference != 0;
  }
  const size_t last = size - sizeof(block);
  block difference = *(const block*)&a[last] ^ *(const block*)&b[last];
#pragma GCC unroll 4
  for (size_t at = 0; at < last; at += sizeof(block))
    difference |= *(const block*)&a[at] ^ *(const block*)&b[at];
  return (difference[0] | difference[1]) != 0;
}

/* Runs the input again from read-only memory. That ends the process at the first write, whose place
 * tells this fault from others. */
static void ijon_find_write(const uint8_t* input, size_t size) {
  uint8_t* copy = ijon_map_guarded(size, MAP_PRIVATE);
  if (!ijon_claim_fault(IJON_CAUSE_MODIFIED_INPUT, 0) || !copy) return;
  memcpy(copy, input, size);
  mprotect(copy, size, PROT_READ);
  ijon_mark_initialised(copy, size);
  ijon_mark_arguments_initialised(2);
  ijon_locate_write(copy, size);
  test_one_input(copy, size);
}

/* An ordinary run only leaves a note. Its process goes on, and ijond asks for a thorough run. */
static void check_copy(const uint8_t* copy, const uint8_t* input, size_t size) {
  if (!differs(copy, input, size) || !ijon_faults || ijon_is_ignored(IJON_CAUSE_MODIFIED_INPUT))
    return;
  if (!ijon_faults->is_thorough) {
    ijon_segment->control.run_flags |= IJON_RESULT_MODIFIED;
    return;
  }
  const char* const text = "the harness wrote to its input, which is const";
  if (ijon_modes & IJON_MODE_DIAGNOSE) {
    dprintf(STDERR_FILENO, "ijon: %s\n", text);
    ijon_find_write(input, size);
    _exit(1);
  }
  ijon_fail(IJON_CAUSE_MODIFIED_INPUT, text);
}

/* No choice is about this allocation. */
static uint8_t* allocate(size_t size) {
  const uint8_t varied = ijon_shim_varied;
  *(volatile uint8_t*)&ijon_shim_varied = 0;
  uint8_t* volatile block = malloc(size);
  *(volatile uint8_t*)&ijon_shim_varied = varied;
  return block;
}

/* A copy of exactly its size lets a sanitizer see any read past the input. */
static int ijon_test_exact_copy(const uint8_t* input, size_t size) {
  uint8_t* copy = allocate(size);
  if (size > 0) memcpy(copy, input, size);
  ijon_mark_initialised(copy, size);
  ijon_mark_arguments_initialised(2);
  const int verdict = test_one_input(copy, size);
  check_copy(copy, input, size);
  free(copy);
  return verdict;
}

/* Without a sanitizer, one buffer serves all inputs. It is still a copy, because a harness may
 * write to its input. */
static int ijon_test_reused_copy(const uint8_t* input, size_t size) {
  static uint8_t* copy;
  static size_t capacity;
  if (size >= capacity) {
    capacity = 2 * size + LEAST_BUFFER_BYTES;
    free(copy);
    copy = memset(allocate(capacity), 0, capacity);
  }
  memcpy(copy, input, size);
  /* A read past the end must not see an earlier input, or a crash that it causes would not repeat.
   */
  memset(copy + size, 0, capacity - size < CLEARED_BYTES ? capacity - size : CLEARED_BYTES);
  const int verdict = test_one_input(copy, size);
  check_copy(copy, input, size);
  return verdict;
}

static _Noreturn void ijon_run_batches(void) {
  struct ijon_control* control = &ijon_segment->control;
  ijon_test_function* const test =
      __sanitizer_get_allocated_size ? ijon_test_exact_copy : ijon_test_reused_copy;
  ijon_forbid_exit(true);
  for (ijon_become_persistent();; ijon_begin_persistent_run()) {
    size_t size;
    const uint8_t* input = ijon_current_input(&size);
    ijon_watch_depth();
    if (control->order.wanted)
      ijon_fill_mutation_order();
    else if (test(input, size) == -1)
      control->run_flags |= IJON_RESULT_REJECTED;
    ijon_record_depth();
    ijon_end_persistent_run();
  }
}

static int run_by_hand(int argument_count, char** arguments) {
  const char* playlist = getenv(IJON_PLAYLIST_VARIABLE);
  if (!ijon_segment) {
    if (!playlist) ijon_hand_over(argument_count, arguments);
    ijon_watch_by_hand(playlist != NULL);
  }
  ijon_forbid_exit(!ijon_segment);
  ijon_keep_world();
  const uint8_t* earlier;
  for (size_t size; ijon_next_earlier_input(&earlier, &size);)
    ijon_replay_input("an earlier input", ijon_test_exact_copy, earlier, size);
  const int status = playlist
                         ? ijon_replay_playlist(playlist, ijon_test_exact_copy)
                         : ijon_replay_arguments(argument_count, arguments, ijon_test_exact_copy);
  ijon_forbid_exit(false);
  /* The check at exit would miss a block to which the dead stack still points. */
  if (!ijon_segment && ijon_is_strict()) ijon_check_leaks_now();
  if (ijon_has_leak_checker()) ijon_clear_dead_stack();
  return status;
}

int ijon_run_harness(int* argument_count, char*** arguments, ijon_test_function* test) {
  test_one_input = test;
  ijon_mark_initialised(argument_count, sizeof *argument_count);
  ijon_mark_initialised((const void*)arguments, sizeof *arguments);
  ijon_mark_arguments_initialised(2);
  if (LLVMFuzzerInitialize) LLVMFuzzerInitialize(argument_count, arguments);
  ijon_prepare_hints(true);
  ijon_serve();
  if (ijon_is_served()) ijon_run_batches();
  return run_by_hand(*argument_count, *arguments);
}

int __wrap_main(int argument_count, char** arguments, char** environment) {
  const bool has_own_driver = __real_main && &ijon_has_run_driver;
  if (LLVMFuzzerTestOneInput && !&ijon_lacks_test_function && !has_own_driver)
    return ijon_run_harness(&argument_count, &arguments, LLVMFuzzerTestOneInput);
  if (!__real_main) {
    fputs("This harness defines no LLVMFuzzerTestOneInput. In C++, declare it extern \"C\".\n",
          stderr);
    return 1;
  }
  if (!has_own_driver) {
    /* This is an ordinary program that was linked with -fsanitize=fuzzer, as happens when a build
     * system tries the compiler with the project's flags. */
    if (ijon_segment)
      ijon_segment->control.traits &= ~(uint32_t)(IJON_TRAIT_PERSISTENT | IJON_TRAIT_IN_MEMORY);
    ijon_serve();
  }
  ijon_mark_arguments_initialised(3);
  return __real_main(argument_count, arguments, environment);
}
