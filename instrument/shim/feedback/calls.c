#undef IJON_OFF /* This file uses ijon.h's functions, such as ijon_touch. */

#include "shim/feedback/calls.h"

#include "shim/base/modules.h"
#include "shim/base/segment.h"
#include "shim/feedback/exports.h"
#include "shim/feedback/state.h"

struct thread_memory {
  struct ijon_state state;
  uint64_t callers; /* the XOR of the call sites on the stack, with IJON_CONTEXT */
  uint64_t previous_block;
  uint32_t run;  /* the run that all this describes, since a thread can outlive a run */
  uint32_t code; /* the index in `block_code` of the previous block's module */
};

static _Thread_local struct thread_memory thread __attribute__((tls_model("initial-exec")));
static uint32_t current_run;

static struct ijon_state initial_state;
static struct ijon_state initial_thread_state;
static uint32_t initially_disabled;

/* An edge's number depends on the order in which modules load, but its identity does not. There is
 * an entry here for each page of edge numbers: add it to the number to get the identity. */
static uint64_t identity_offsets[IJON_MOST_EDGES / IJON_PAGE];

/* The modules that gcc has instrumented, as far as this process has met them. */
static struct {
  struct ijon_code code;
  uint64_t id;
  uint64_t value; /* see IJON_BLOCK_BIT */
} block_code[IJON_MOST_MODULES];
static uint32_t block_code_count;

static struct thread_memory* this_thread(void) {
  if (__builtin_expect(thread.run != current_run, 0))
    thread = (struct thread_memory){.run = current_run};
  return &thread;
}

struct ijon_state* ijon_shim_thread_state(void) { return &this_thread()->state; }

void ijon_keep_initial_state(void) {
  initial_state = ijon_segment->log.state;
  initial_thread_state = this_thread()->state;
  initially_disabled = ijon_segment->log.disabled;
}

void ijon_restore_initial_state(void) {
  ijon_segment->log.state = initial_state;
  ijon_segment->log.disabled = initially_disabled;
  thread = (struct thread_memory){.state = initial_thread_state, .run = ++current_run};
}

static void count_edge(uint64_t identity, uint64_t value) {
  struct ijon_log* log = &ijon_segment->log;
  const struct thread_memory* memory = this_thread();
  const struct ijon_state* state = log->per_thread ? &memory->state : &log->state;
  if (log->disabled) return;
  struct ijon_record* record =
      ijon_touch(log, ijon_site_of_state(state),
                 ijon_edge_key(identity, state->salt ^ memory->callers), value);
  if (record) record->count++;
}

void ijon_shim_add_guards(uint32_t* start, const uint32_t* end) {
  if (!ijon_segment || start == end || *start) return;
  const size_t count = (size_t)(end - start);
  const struct ijon_module* module = ijon_enter_module((uintptr_t)start, IJON_MODULE_GUARDS, count);
  for (uint32_t index = 0; index < count; index++) {
    start[index] = module->first_edge + index;
    identity_offsets[start[index] / IJON_PAGE] = module->id - module->first_edge;
  }
}

void ijon_shim_hit_guard(uint32_t guard) {
  if (!guard) return;
  if (thread.state.salt | thread.callers | ijon_segment->log.disabled) {
    count_edge(identity_offsets[guard / IJON_PAGE] + guard, guard);
  } else {
    uint8_t* counter = &ijon_segment->counters[guard];
    *counter += *counter != UINT8_MAX;
  }
}

static bool holds(uint32_t index, uintptr_t place) {
  return place >= block_code[index].code.start && place < block_code[index].code.end;
}

static __attribute__((noinline)) uint32_t find_block_code(uintptr_t place) {
  static bool busy;
  static _Thread_local bool is_inside __attribute__((tls_model("initial-exec")));
  uint32_t index = 0;
  /* Entering a module calls malloc, which may be the program's own and instrumented. */
  if (is_inside) return 0;
  is_inside = true;
  while (__atomic_test_and_set(&busy, __ATOMIC_ACQUIRE)) continue;
  while (index < block_code_count && !holds(index, place)) index++;
  if (index == block_code_count) {
    const struct ijon_module* module = ijon_enter_module(place, IJON_MODULE_BLOCKS, 0);
    if (index == IJON_MOST_MODULES) index--;
    block_code[index].id = module->id;
    block_code[index].value = IJON_BLOCK_BIT | (uint64_t)(module - ijon_segment->modules) << 32;
    ijon_find_code(place, &block_code[index].code);
    block_code_count = index + 1;
  }
  __atomic_clear(&busy, __ATOMIC_RELEASE);
  is_inside = false;
  return index;
}

void ijon_shim_hit_block(const void* place) {
  if (!ijon_segment) return;
  struct thread_memory* memory = this_thread();
  if (!holds(memory->code, (uintptr_t)place)) memory->code = find_block_code((uintptr_t)place);
  const uint64_t offset = (uintptr_t)place - block_code[memory->code].code.base;
  const uint64_t block = block_code[memory->code].id + offset;
  count_edge(block + memory->previous_block, block_code[memory->code].value | (uint32_t)offset);
  /* Scrambled, so that the edge from A to B differs from the edge from B to A. */
  memory->previous_block = block * 0x9e3779b97f4a7c15U;
}

void ijon_shim_toggle_caller(const void* function, const void* call_site) {
  /* Only an address's offset in its page is the same wherever its module is loaded. */
  const uint64_t call = ((uintptr_t)function & 0xfff) << 12 | ((uintptr_t)call_site & 0xfff);
  this_thread()->callers ^= ijon_simple_hash(call + 1);
}
