#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "support/bytes.h"
#include "support/hash.h"
#include "support/key_map.h"

namespace ijon {

// A bounded set of learnt byte strings. Once it is full, a new one replaces the oldest.
class Tokens {
 public:
  explicit Tokens(std::size_t capacity) : capacity_(capacity) {}

  void add(ByteView token) {
    const std::uint64_t hash = content_hash(token);
    if (token.empty() || present_.get(hash)) return;
    if (tokens_.size() < capacity_) {
      tokens_.push_back(to_bytes(token));
    } else {
      Bytes& oldest = tokens_[replaced_++ % capacity_];
      present_[content_hash(oldest)] = false;
      oldest = to_bytes(token);
    }
    present_[hash] = true;
    if (present_.size() < 4 * capacity_) return;
    present_.clear();
    for (const Bytes& each : tokens_) present_[content_hash(each)] = true;
  }

  // Removes the tokens with which `text` begins.
  void remove_prefixes_of(ByteView text) {
    // The oldest goes to the front, so that the order of age outlasts the removal.
    std::ranges::rotate(tokens_, tokens_.begin() + std::exchange(replaced_, 0) % capacity_);
    std::erase_if(tokens_, [&](const Bytes& token) {
      if (!as_text(text).starts_with(as_text(token))) return false;
      present_[content_hash(token)] = false;
      return true;
    });
  }

  [[nodiscard]] const std::vector<Bytes>& all() const { return tokens_; }
  // The nth from the one that was added last. There must be one.
  [[nodiscard]] const Bytes& recent(std::size_t age) const {
    return tokens_[(replaced_ + tokens_.size() - 1 - age % tokens_.size()) % tokens_.size()];
  }

 private:
  std::size_t capacity_;
  std::size_t replaced_ = 0;
  std::vector<Bytes> tokens_;
  KeyMap<bool> present_;
};

}  // namespace ijon
