/* The part of the segment through which the shim tells of faults that a wait status cannot show: a
 * sanitizer's report in a child process, a call of exit, a leak. Include it through protocol.h. */
#ifndef IJON_PROTOCOL_FAULTS_H
#define IJON_PROTOCOL_FAULTS_H

#include <stdint.h>

enum {
  IJON_OPTIONS_BYTES = 2048,
  /* With IJON_MODE_DIAGNOSE, this signal adds the present stack to ijon_segment.stack. */
  IJON_SAMPLE_SIGNAL = 63
};

/* Why a run failed. All but the first two are passed on in ijon_result.flags. */
enum ijon_cause {
  IJON_CAUSE_NONE,
  IJON_CAUSE_SIGNAL, /* a fatal signal or a sanitizer's report, in any process of the run */
  IJON_CAUSE_EXIT,
  IJON_CAUSE_MEMORY,
  IJON_CAUSE_LEAK,
  IJON_CAUSE_MODIFIED_INPUT,
  IJON_CAUSE_DEADLOCK,
  IJON_CAUSE_COUNT
};

struct ijon_faults {
  /* From ijond, before each batch. A limit is in bytes, and 0 is none. */
  uint64_t memory_limit;
  uint64_t malloc_limit;
  uint32_t ignored;     /* bit N is set if cause N is no fault */
  uint32_t is_thorough; /* each run ends with the slow checks: for leaks, and of its input */

  uint64_t timeout_nanoseconds; /* which the sleeps that are skipped count toward */

  /* From the shim, about the run in progress. */
  uint32_t cause;
  uint32_t signal;
  int32_t surplus; /* its allocations less its frees */

  /* Among the target's processes: one of them has had threads, so all get the real clocks. */
  uint32_t has_had_threads;

  /* From the shim, before the program's constructors run: whether the program has suppressions
   * compiled in, and the text of its __asan_default_options and their kin. */
  uint32_t has_suppressions;
  char own_options[IJON_OPTIONS_BYTES];
  /* A bit for each runtime that it has, from the lowest: ASan, HWASan, LSan, MSan, TSan, UBSan. */
  uint32_t sanitizers;
};

#endif
