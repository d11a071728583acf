/* The functions that instrumented code calls. The program has one copy of them, which also serves
 * libraries that our wrappers did not link. Each library that they do link gets a hidden copy, so
 * that its calls are direct and can be patched out. */
#include <string.h>

#include "protocol.h"
#include "shim/feedback/afl_macros.h"
#include "shim/feedback/exports.h"

#ifdef IJON_IN_LIBRARY
#define HOOK __attribute__((visibility("hidden")))
#define FORWARD(function, ...) \
  if (function) function(__VA_ARGS__)
#else
#define HOOK __attribute__((visibility("default")))
#define FORWARD(function, ...) function(__VA_ARGS__)
#endif

#define PLACE __builtin_return_address(0)
#define ADDRESS_OF(function) (__extension__(const void*)(function))

HOOK void __sanitizer_cov_8bit_counters_init(uint8_t* start, uint8_t* end) {
  FORWARD(ijon_shim_add_counters, start, end);
}

HOOK void __sanitizer_cov_trace_pc_guard_init(uint32_t* start, uint32_t* end) {
  FORWARD(ijon_shim_add_guards, start, end);
}

HOOK void __sanitizer_cov_pcs_init(const uintptr_t* start, const uintptr_t* end) {
  FORWARD(ijon_shim_add_table, IJON_TABLE_ADDRESSES, start, end);
}

HOOK void __sanitizer_cov_cfs_init(const uintptr_t* start, const uintptr_t* end) {
  FORWARD(ijon_shim_add_table, IJON_TABLE_CONTROL_FLOW, start, end);
}

HOOK void __sanitizer_cov_trace_pc_guard(const uint32_t* guard) {
  FORWARD(ijon_shim_hit_guard, *guard);
}

HOOK void __sanitizer_cov_trace_pc(void) { FORWARD(ijon_shim_hit_block, PLACE); }

/* Weak, since a program may profile itself with these. */
HOOK __attribute__((weak)) void __cyg_profile_func_enter(void* function, void* call_site) {
  FORWARD(ijon_shim_toggle_caller, function, call_site);
}

HOOK __attribute__((weak)) void __cyg_profile_func_exit(void* function, void* call_site) {
  FORWARD(ijon_shim_toggle_caller, function, call_site);
}

#define COMPARE(name, a, b, kind, size) \
  FORWARD(ijon_shim_compare, a, b, (kind) << 8 | (size), PLACE, ADDRESS_OF(name))

#define INTEGER_HOOKS(size, type)                                                             \
  HOOK void __sanitizer_cov_trace_cmp##size(type a, type b) {                                 \
    COMPARE(__sanitizer_cov_trace_cmp##size, a, b, IJON_COMPARISON_INTEGERS, size);           \
  }                                                                                           \
  HOOK void __sanitizer_cov_trace_const_cmp##size(type constant, type value) {                \
    COMPARE(__sanitizer_cov_trace_const_cmp##size, value, constant, IJON_COMPARISON_CONSTANT, \
            size);                                                                            \
  }

INTEGER_HOOKS(1, uint8_t)
INTEGER_HOOKS(2, uint16_t)
INTEGER_HOOKS(4, uint32_t)
INTEGER_HOOKS(8, uint64_t)

#define REAL_HOOK(name, type, word_type)                            \
  HOOK void name(type a, type b) {                                  \
    word_type a_word, b_word;                                       \
    memcpy(&a_word, &a, sizeof a);                                  \
    memcpy(&b_word, &b, sizeof b);                                  \
    COMPARE(name, a_word, b_word, IJON_COMPARISON_REALS, sizeof a); \
  }

REAL_HOOK(__sanitizer_cov_trace_cmpf, float, uint32_t)
REAL_HOOK(__sanitizer_cov_trace_cmpd, double, uint64_t)

/* Our plugin calls these for the comparisons that clang's own hooks leave out. */
#define SIZED_HOOK(name, kind) \
  HOOK void name(uint64_t a, uint64_t b, uint32_t size) { COMPARE(name, a, b, kind, size); }

SIZED_HOOK(ijon_trace_integers, IJON_COMPARISON_INTEGERS)
SIZED_HOOK(ijon_trace_constant, IJON_COMPARISON_CONSTANT)
SIZED_HOOK(ijon_trace_reals, IJON_COMPARISON_REALS)

HOOK void ijon_trace_wide_numbers(uint64_t a_low, uint64_t a_high, uint64_t b_low, uint64_t b_high,
                                  uint32_t size) {
  const uint64_t a[] = {a_low, a_high};
  const uint64_t b[] = {b_low, b_high};
  FORWARD(ijon_shim_compare_wide, a, b, size, PLACE, ADDRESS_OF(ijon_trace_wide_numbers));
}

HOOK void ijon_trace_texts(const void* a, size_t a_size, const void* b, size_t b_size) {
  FORWARD(ijon_shim_compare_texts, a, a_size, b, b_size, PLACE, ADDRESS_OF(ijon_trace_texts));
}

HOOK void ijon_trace_match(uintptr_t a, uintptr_t b, uint32_t outcome) {
  FORWARD(ijon_shim_hit_match, a, b, outcome);
}

HOOK int32_t ijon_seed_from_process(int32_t id) {
  FORWARD(ijon_shim_fix_process_id, &id);
  return id;
}

HOOK void ijon_trace_outcome(uint32_t number) { FORWARD(ijon_shim_hit_outcome, number); }

HOOK void ijon_trace_draw(uint32_t name, uintptr_t address_before, uintptr_t count_before,
                          uintptr_t address_after, uintptr_t count_after) {
  const uintptr_t unread[] = {address_before, count_before, address_after, count_after};
  FORWARD(ijon_shim_draw, name, unread, PLACE, ADDRESS_OF(ijon_trace_draw));
}

HOOK void __sanitizer_cov_trace_pc_indir(uintptr_t callee) {
  FORWARD(ijon_shim_hit_call, PLACE, callee);
}

/* Visible in a library too, so that the program's copy takes the place of the library's. */
__attribute__((visibility("default"), weak)) _Thread_local uintptr_t __sancov_lowest_stack;

HOOK void __sanitizer_cov_trace_switch(uint64_t value, const uint64_t* cases) {
  FORWARD(ijon_shim_switch, value, cases, PLACE, ADDRESS_OF(__sanitizer_cov_trace_switch));
}

/* What AFL++'s macros call. Weak, since a program may have stand-ins for other compilers. */
#define AFL_HOOK(name, action) \
  HOOK __attribute__((weak)) void name(void) { FORWARD(ijon_shim_afl_act, action); }

AFL_HOOK(__afl_coverage_on, IJON_AFL_COVERAGE_ON)
AFL_HOOK(__afl_coverage_off, IJON_AFL_COVERAGE_OFF)
AFL_HOOK(__afl_coverage_discard, IJON_AFL_COVERAGE_DISCARD)
AFL_HOOK(__afl_coverage_skip, IJON_AFL_COVERAGE_SKIP)
AFL_HOOK(ijon_afl_leak_check, IJON_AFL_LEAK_CHECK)
AFL_HOOK(ijon_afl_leaks_off, IJON_AFL_LEAKS_OFF)
AFL_HOOK(ijon_afl_leaks_on, IJON_AFL_LEAKS_ON)

/* AFL++'s compiler overwrites `id` with a number for the call, so the place stands in for it. */
HOOK __attribute__((weak)) void __afl_coverage_interesting(uint8_t value, uint32_t id) {
  (void)id;
  FORWARD(ijon_shim_afl_interesting, value, PLACE);
}

/* Objects that plain clang built for libFuzzer refer to these too. */
HOOK void __sanitizer_cov_trace_div4(uint32_t divisor) { (void)divisor; }
HOOK void __sanitizer_cov_trace_div8(uint64_t divisor) { (void)divisor; }
HOOK void __sanitizer_cov_trace_gep(uintptr_t index) { (void)index; }
