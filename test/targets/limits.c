/* Bugs that no new edge leads to: each needs one computed value. $BUG chooses among them. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static volatile uint32_t sink;

static uint32_t field(const uint8_t* data, size_t index) {
  uint32_t value;
  memcpy(&value, data + index * sizeof value, sizeof value);
  return value;
}

/* It stands for the harm that a sanitizer would see, and gives the search no hint. */
__attribute__((noinline, no_sanitize("coverage"))) static void expect_same(uint64_t a, uint64_t b) {
  sink = a == b;
  if (!sink) abort();
}

static void divisor(const uint8_t* data) {
  sink = 1000 / (3 * field(data, 0) - (field(data, 2) | 0x1000) + 77777);
}

static void product(const uint8_t* data) {
  const uint32_t count = field(data, 1);
  const uint32_t bytes = count * 4999;
  if (bytes < 5000 && count < 0x1000000) expect_same(bytes, (uint64_t)count * 4999);
}

static void sum(const uint8_t* data) {
  const uint32_t start = field(data, 0) % 0x80001234;
  const uint32_t length = field(data, 3) % 0x80000777;
  const uint32_t end = start + length;
  if (end < 0x40000000) expect_same(end, (uint64_t)start + length);
}

/* Only ASan sees this one. */
static void offset(const uint8_t* data) {
  static volatile uint8_t table[70001];
  const uint32_t index = (field(data, 1) * 7 + field(data, 2)) % 70002;
  sink = table[index];
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static void (*const bugs[])(const uint8_t*) = {divisor, product, sum, offset};
  if (size >= 16) bugs[atoi(getenv("BUG"))](data);
  return 0;
}
