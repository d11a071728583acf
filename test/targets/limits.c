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

/* No byte steers this in a way that mutation would find. */
__attribute__((noinline)) static uint32_t mixed(const uint8_t* data) {
  return (field(data, 1) * 7 + field(data, 2) + 12345) % 7000001;
}

__attribute__((noinline, no_sanitize("coverage"))) static void use_length(int64_t length) {
  sink = (uint32_t)(length >> 63);
  if (sink) abort();
}

static void rest_of_buffer(const uint8_t* data) { use_length(6999999 - (int64_t)mixed(data)); }

static void less_header(const uint8_t* data) {
  sink = mixed(data) + 3;
  use_length((int64_t)sink - 4);
}

static void narrowed(const uint8_t* data) {
  const uint64_t wide = (uint64_t)mixed(data) + 4287967296;
  expect_same((uint32_t)wide, wide);
}

/* Only a sanitizer sees the rest. */
static void signed_sum(const uint8_t* data) {
  static volatile int32_t base = INT32_MIN + 6999999;
  sink = (uint32_t)(base - (int32_t)mixed(data));
}

static void copy(const uint8_t* data) {
  static uint8_t to[700001];
  static const uint8_t* volatile from = (const uint8_t*)&to;
  memmove(to, from, mixed(data) % 700003);
}

static void offset(const uint8_t* data) {
  static volatile uint8_t table[70001];
  const uint32_t index = (field(data, 1) * 7 + field(data, 2)) % 70002;
  sink = table[index];
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static void (*const bugs[])(const uint8_t*) = {
      divisor, product, sum, rest_of_buffer, less_header, narrowed, signed_sum, copy, offset};
  if (size >= 16) bugs[atoi(getenv("BUG"))](data);
  return 0;
}
