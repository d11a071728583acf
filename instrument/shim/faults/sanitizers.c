#include "shim/faults/sanitizers.h"

#include <signal.h>

#include "shim/base/process.h"
#include "shim/base/segment.h"
#include "shim/faults/report.h"

typedef const char* text_function(void);

void __sanitizer_set_death_callback(void (*callback)(void)) __attribute__((weak));
__attribute__((weak)) text_function __asan_default_options, __hwasan_default_options,
    __lsan_default_options, __msan_default_options, __tsan_default_options, __ubsan_default_options,
    __asan_default_suppressions, __lsan_default_suppressions, __tsan_default_suppressions;

/* Each runtime has one of these. They are never called here. */
typedef void runtime_function(void);
__attribute__((weak)) runtime_function __asan_init, __hwasan_init, __lsan_init, __msan_init,
    __tsan_init, __ubsan_get_current_report_data;

bool ijon_has_sanitizer(void) { return __sanitizer_set_death_callback; }

static const char* text_of(text_function* function) {
  const char* text = function ? function() : NULL;
  return text ? text : "";
}

void ijon_announce_sanitizer_options(void) {
  if (!ijon_has_sanitizer()) return;
  text_function* const options[] = {__asan_default_options, __hwasan_default_options,
                                    __lsan_default_options, __msan_default_options,
                                    __tsan_default_options, __ubsan_default_options};
  struct ijon_faults* faults = &ijon_segment->faults;
  runtime_function* const runtimes[] = {__asan_init, __hwasan_init,
                                        __lsan_init, __msan_init,
                                        __tsan_init, __ubsan_get_current_report_data};
  size_t used = 0;
  for (size_t index = 0; index < sizeof options / sizeof *options; index++) {
    if (runtimes[index]) faults->sanitizers |= 1U << index;
    const char* text = text_of(options[index]);
    if (*text && used > 0 && used < IJON_OPTIONS_BYTES) faults->own_options[used++] = ':';
    while (*text && used < IJON_OPTIONS_BYTES) faults->own_options[used++] = *text++;
  }
  faults->has_suppressions = *text_of(__asan_default_suppressions) ||
                             *text_of(__lsan_default_suppressions) ||
                             *text_of(__tsan_default_suppressions);
}

static void note_report(void) {
  /* TSan dies with a lock held, which its interceptors would wait for in the unwinder. The run's
   * path then tells its faults apart. */
  const bool can_unwind = !ijon_has_thread_sanitizer();
  if (!can_unwind) ijon_drop_unwinder();
  if (ijon_claim_fault(IJON_CAUSE_SIGNAL, SIGABRT) && can_unwind) ijon_sign_fault(0);
  /* By hand, the exit status is all that tells of the fault, and a handler could change it. */
  if (!ijon_segment) signal(SIGABRT, SIG_DFL);
}

void ijon_watch_sanitizer_reports(void) {
  if (!ijon_has_sanitizer()) return;
  ijon_load_unwinder();
  __sanitizer_set_death_callback(note_report);
}
