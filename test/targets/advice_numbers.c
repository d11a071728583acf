/* Conditions whose advice depends on types, constants and the preprocessor. A comment names each
 * for the test. */
#include <stdint.h>
#include <stdio.h>
#ifndef NEVER_DEFINED
#include <string.h> /* the last include,
                       with a comment that goes on */
#endif

#define APART __attribute__((noinline))
#define SAY(text) (puts(text), puts(""))
#define MOST_MARKS 300

enum Token { WORD = 1000, NUMBER, COMMENT = 2000 };

int sink;
enum Token tokens[] = {WORD, NUMBER};

APART static void divide(int number, unsigned count, uint8_t byte) {
  if ((unsigned)number / 3 == 0x4badc0de) SAY("a");  /* unsigned quotient */
  if ((int)count % 1000003 == -999999) SAY("b");     /* signed remainder */
  if ((int)count >> 4 == -0x1234567) SAY("c");       /* signed shift */
  if ((long)byte - (long)count < -99999) SAY("d");   /* wide difference */
  if ((1ULL << (byte & 63)) + count == 0x7ea5ed0001) /* wide shift */
    SAY("e");
  if ((int)count < -5000) SAY("f"); /* signed order */
}

APART static enum Token token_of(const uint8_t* data, size_t size) {
  return size > 0 ? tokens[data[0] % 2] : WORD;
}

APART static void count(const uint8_t* data, size_t size) {
  int marks = 0;
  for (size_t at = 0; at < size; at++) marks += data[at] % 2 == at % 2;
  if (marks == MOST_MARKS) SAY("marks"); /* named count */
  const enum Token token = token_of(data, size);
  if (token == COMMENT) SAY("comment"); /* label */
}

APART static void rarely(const uint8_t* data) {
  uint32_t word = 0;
  memcpy(&word, data, sizeof word);
  if ((word ^ word >> 15) * (word | 1) == 0x600dcafe) SAY("rare"); /* one input */
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size > 200) return 0;
  unsigned sum = 0;
  for (size_t at = 0; at < size; at++) sum += data[at];
  divide((int)sum, sum, size > 0 ? data[0] : 0);
  count(data, size);
  if (size == 5) rarely(data);
  int factor = 3;
  if (sum == 0x7654321) factor = 5; /* merged */
  sink = factor;
  return 0;
}
