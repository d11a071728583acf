// How the byte harnesses read an input: one byte for an operation, and one for each argument.
#pragma once

#include <cstddef>
#include <cstdint>

class Input {
 public:
  Input(const uint8_t* data, size_t size) : next_(data), end_(data + size) {}

  [[nodiscard]] bool empty() const { return next_ == end_; }
  int below(int limit) { return empty() ? 0 : *next_++ % limit; }

 private:
  const uint8_t* next_;
  const uint8_t* end_;
};
