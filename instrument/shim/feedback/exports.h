/* What hooks.c calls in the rest of the shim. These are exported from the program, because each
 * shared library has a copy of hooks.c of its own. A `place` is the address in the instrumented
 * code to which a hook returns, and `hook` is the address of that hook. */
#ifndef IJON_SHIM_FEEDBACK_EXPORTS_H
#define IJON_SHIM_FEEDBACK_EXPORTS_H

#include <stddef.h>
#include <stdint.h>

#include "shim/base/visibility.h"

IJON_EXPORT void ijon_shim_add_counters(uint8_t* start, const uint8_t* end);
IJON_EXPORT void ijon_shim_add_guards(uint32_t* start, const uint32_t* end);
IJON_EXPORT void ijon_shim_add_table(uint32_t kind, const uintptr_t* start, const uintptr_t* end);
IJON_EXPORT void ijon_shim_hit_guard(uint32_t guard);
IJON_EXPORT void ijon_shim_hit_block(const void* place);
IJON_EXPORT void ijon_shim_hit_call(const void* place, uintptr_t callee);
IJON_EXPORT void ijon_shim_toggle_caller(const void* function, const void* call_site);
/* `shape` is the comparison's kind times 256, plus the size of each number. */
IJON_EXPORT void ijon_shim_compare(uint64_t a, uint64_t b, uint32_t shape, const void* place,
                                   const void* hook);
/* Each number is two words, the lower first, of which `size` bytes count. */
IJON_EXPORT void ijon_shim_compare_wide(const uint64_t* a, const uint64_t* b, uint32_t size,
                                        const void* place, const void* hook);
IJON_EXPORT void ijon_shim_switch(uint64_t value, const uint64_t* cases, const void* place,
                                  const void* hook);

/* A call that may compare two texts. A size may be an ijon_text_size, and an address may be
 * invalid. */
IJON_EXPORT void ijon_shim_compare_texts(const void* a, size_t a_size, const void* b, size_t b_size,
                                         const void* place, const void* hook);
/* These two count as features: the outcome of a comparison with no branch, and that of a comparison
 * of texts, if one of them is in the program's file. */
IJON_EXPORT void ijon_shim_hit_outcome(uint32_t number);
IJON_EXPORT void ijon_shim_hit_match(uintptr_t a, uintptr_t b, uint32_t outcome);
/* `unread` has the address and the number of a provider's unread bytes, before a draw and after it.
 */
IJON_EXPORT void ijon_shim_draw(uint32_t name, const uintptr_t* unread, const void* place,
                                const void* hook);

/* For an id that only seeds random numbers. If the world is fixed, it becomes the same in every
 * run. */
IJON_EXPORT void ijon_shim_fix_process_id(int32_t* id);

/* For a program that knows its records, such as the steps of a typed test. It calls this for each,
 * in order, with the offsets in the input at which the record starts and ends. Declare it weak. It
 * does nothing unless ijond has asked for the records of this run. */
IJON_EXPORT void ijon_shim_note_record(uint32_t start, uint32_t end);

#endif
