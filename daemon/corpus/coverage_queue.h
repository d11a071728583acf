#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "corpus/entry.h"
#include "feedback/coverage_map.h"
#include "support/key_map.h"

namespace ijon {

// Every input that was kept for its features. An entry's id is its index. Most entries have a file
// in queue/, and those are never removed. The figures here count only them.
class CoverageQueue {
 public:
  std::uint32_t add(Entry entry) {
    const std::uint32_t id = add_without_file(std::move(entry));
    give_file(id);
    return id;
  }
  std::uint32_t add_without_file(Entry entry);
  void give_file(std::uint32_t id);
  // For an entry with no file. Its id will be used again.
  void remove(std::uint32_t id);

  // An entry is favoured while it reaches some feature more cheaply than any other entry does. This
  // updates that for a new entry, with no pass over the queue.
  void compete(std::uint32_t id, const Observation& observation, CoverageMap& coverage);

  void note_turn(std::uint32_t id) {
    pending_ -= entries_[id].turns++ == 0 && entries_[id].has_file() ? 1 : 0;
  }

  [[nodiscard]] bool contains(ByteView bytes) const;
  Entry& operator[](std::uint32_t id) { return entries_[id]; }
  // A removed one has no bytes.
  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  [[nodiscard]] std::size_t size() const { return files_; }
  [[nodiscard]] std::size_t favoured() const { return favoured_; }
  [[nodiscard]] std::size_t pending() const { return pending_; }

 private:
  std::vector<Entry> entries_;
  std::vector<std::uint32_t> free_ids_;
  KeyMap<bool> contents_;
  std::uint32_t files_ = 0;
  std::size_t favoured_ = 0;
  std::size_t pending_ = 0;
};

}  // namespace ijon
