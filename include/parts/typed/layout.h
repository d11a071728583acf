/* ---- Layout ------------------------------------------------------------------------------------
 * What a typed test shares with whoever runs it. Under ijond it follows ijon_log in the segment. It
 * is C, since the shim lays out the segment too.
 *
 * Any bytes are an input, and those past its end read as zeros:
 *
 *   number    its bytes, the lowest first; one that is out of range is folded into it
 *   text      its bytes, and IJON_TEXT_END; IJON_TEXT_ESCAPE goes before either of those two
 *   list      a 1 before each element, and a 0 at the end
 *   steps     each is its index and its arguments; IJON_STEPS_END, or the input's end, ends them
 *
 * An input may also be the text of an example, or end in an ijon_test_order. */
#ifndef IJON_TEST_LAYOUT_H
#define IJON_TEST_LAYOUT_H

#include <stdint.h>

/* Names the one test that a program is to run. */
#define IJON_TEST_VARIABLE "IJON_TEST"

#define IJON_TEST_ORDER_MAGIC 0xd1c9a7e3b58f92c4U

enum {
  IJON_TEXT_END = 0xf8,
  IJON_TEXT_ESCAPE = 0xf9,
  IJON_STEPS_END = 0xff,
  IJON_MOST_STEP_NAMES = 255,
  IJON_MOST_TEST_SPANS = 1 << 15,
  IJON_TEST_MESSAGE_BYTES = 512,
  IJON_TEST_LIST_BYTES = 1 << 15,
  IJON_TRANSCRIPT_BYTES = 1 << 19
};

enum ijon_test_edit {
  IJON_EDIT_EXTEND, /* keep some or all of the input, and generate the rest */
  IJON_EDIT_INSERT, /* generate steps or elements somewhere in it */
  IJON_EDIT_REDRAW, /* change a few of its values */
  IJON_EDIT_COUNT
};

/* Has the test edit the bytes before it while it draws from them. Only the test knows the type and
 * the range of the next value, and which steps there are. */
struct ijon_test_order {
  uint32_t seed;
  uint32_t edit;
  uint64_t magic;
};

enum ijon_span_kind {
  IJON_SPAN_STEP,
  IJON_SPAN_ELEMENT,
  IJON_SPAN_UNSIGNED,
  IJON_SPAN_SIGNED,
  IJON_SPAN_REAL,
  IJON_SPAN_TEXT
};

/* The stretch of ijon_transcript.bytes that a step or a draw took. One that a fault has cut short
 * ends past the last byte. */
struct ijon_test_span {
  uint32_t start;
  uint32_t end;
  uint32_t kind;
  uint32_t depth;    /* the number of steps and elements that it lies in */
  uint64_t simplest; /* of a number's range; for a real, the bits of a double */
};

/* What a run has drawn. It is written as the run goes, so it outlasts a crash. */
struct ijon_transcript {
  uint32_t byte_count;
  uint32_t span_count;
  uint32_t text_size;
  uint32_t is_cut;                      /* there was no room for all of it */
  char check[IJON_TEST_MESSAGE_BYTES];  /* the place of the IJON_CHECK that failed */
  char misfit[IJON_TEST_MESSAGE_BYTES]; /* why an example does not fit, as "LINE: reason" */
  uint8_t bytes[IJON_TRANSCRIPT_BYTES]; /* an input for the same run, with no order in it */
  char text[IJON_TRANSCRIPT_BYTES];     /* the lines of the example */
  struct ijon_test_span spans[IJON_MOST_TEST_SPANS];
};

struct ijon_step_count {
  char name[64];
  uint64_t ran;
  uint64_t refused;
};

struct ijon_tests {
  uint32_t is_present;       /* the program has started its typed tests */
  uint32_t wants_transcript; /* from whoever runs them */
  uint32_t has_finished;     /* a child of the plain runner has come to its end */
  uint32_t step_count;
  struct ijon_step_count steps[IJON_MOST_STEP_NAMES];
  /* A line for each test that the command line chooses, and for each path of examples in it. */
  char names[IJON_TEST_LIST_BYTES];
  char example_paths[IJON_TEST_LIST_BYTES];
  struct ijon_transcript transcript;
};

#endif
