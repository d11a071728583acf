#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "support/bytes.h"

namespace ijon {

// Inputs that run together, back to back in one buffer, so that one copy hands them all over.
// Adding an input may move the others.
class Batch {
 public:
  // Returns room to make the next input in. `close` adds it.
  std::span<std::uint8_t> open(std::size_t capacity) {
    if (data_.size() < bytes() + capacity + 1) data_.resize(2 * (bytes() + capacity + 1));
    return {&data_[bytes()], capacity};
  }
  void close(std::size_t size) { starts_.push_back(bytes() + size); }

  // Returns the copy, which may still be changed. `input` must not lie in this batch.
  std::span<std::uint8_t> add(ByteView input) {
    const auto copy = open(input.size());
    if (!input.empty()) std::memcpy(copy.data(), input.data(), input.size());
    close(input.size());
    return copy;
  }

  // Adds another batch's inputs from `first` up to `end`.
  void add(const Batch& other, std::size_t first, std::size_t end) {
    const ByteView inputs = other.joined(first, end);
    if (!inputs.empty()) std::memcpy(open(inputs.size()).data(), inputs.data(), inputs.size());
    const std::size_t shift = bytes() - other.starts_[first];
    for (std::size_t index = first; index < end; index++) {
      starts_.push_back(other.starts_[index + 1] + shift);
    }
  }

  // Puts `tail` after each input from `first` on.
  void append_to_each(ByteView tail, std::size_t first = 0) {
    if (tail.empty()) return;
    std::size_t shift = (size() - first) * tail.size();
    open(shift);
    for (std::size_t index = size(); index-- > first;) {
      const ByteView input = (*this)[index];
      starts_[index + 1] += shift;
      shift -= tail.size();
      std::uint8_t* const place = &data_[starts_[index] + shift];
      std::memmove(place, input.data(), input.size());
      std::memcpy(place + input.size(), tail.data(), tail.size());
    }
  }

  void remove_last() { starts_.pop_back(); }
  void clear() { starts_.resize(1); }

  [[nodiscard]] std::size_t size() const { return starts_.size() - 1; }
  [[nodiscard]] bool empty() const { return size() == 0; }
  [[nodiscard]] std::size_t bytes() const { return starts_.back(); }
  [[nodiscard]] ByteView operator[](std::size_t index) const { return joined(index, index + 1); }

  // The inputs from `first` up to `end`, as one stretch.
  [[nodiscard]] ByteView joined(std::size_t first, std::size_t end) const {
    return {data_.data() + starts_[first], starts_[end] - starts_[first]};
  }

 private:
  Bytes data_;
  std::vector<std::size_t> starts_{0};
};

}  // namespace ijon
