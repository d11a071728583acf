#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "execute/layout.h"

namespace ijon {

// Reads a word that the target may be writing, exactly once.
inline std::uint32_t read_once(const std::uint32_t& word) {
  return __atomic_load_n(&word, __ATOMIC_ACQUIRE);
}

// How many items of each list have memory behind them.
struct Capacities {
  std::uint32_t records = 0;
  std::uint32_t edges = 0;
  std::uint32_t comparisons = 0;
  std::uint32_t data = 0;
};

// The shared memory of protocol.h. It has no name, so nothing is left of it after any kind of exit.
// Whatever reserves memory throws Failure when /dev/shm is full.
class Segment {
 public:
  explicit Segment(std::uint32_t modes);
  Segment(const Segment&) = delete;
  Segment& operator=(const Segment&) = delete;
  ~Segment();

  ijon_segment* operator->() const { return view_; }
  ijon_segment& operator*() const { return *view_; }

  // By which a process of the same user can open it, for as long as we live.
  [[nodiscard]] std::string path() const;
  // For a process that may not look into ours. Any user who holds it can open it anew.
  [[nodiscard]] int descriptor() const;

  [[nodiscard]] const Capacities& capacities() const { return capacities_; }

  // Each returns false if the list is as long as it can be.
  bool double_records();
  bool double_edges();
  void reserve_data(std::size_t bytes);
  // Puts memory behind any other stretch of it.
  void reserve(const void* start, std::size_t bytes) const;

 private:
  struct Mapping;

  std::unique_ptr<Mapping> mapping_;
  ijon_segment* view_ = nullptr;
  Capacities capacities_;
};

}  // namespace ijon
