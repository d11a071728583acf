#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace ijon {

// What the names and sizes of the files in queue/ add up to.
class QueueCensus {
 public:
  // The files must come in the order of their ids.
  void add(std::string_view name, std::uint64_t size);

  [[nodiscard]] std::uint64_t bytes() const { return bytes_; }
  // By mutation here, as opposed to seeds and imports.
  [[nodiscard]] std::uint64_t found() const { return found_; }
  // The longest chain of entries of which each is a mutant of the one before.
  [[nodiscard]] std::uint32_t depth() const { return depth_; }

 private:
  std::vector<std::uint32_t> depths_;  // by id
  std::uint64_t bytes_ = 0;
  std::uint64_t found_ = 0;
  std::uint32_t depth_ = 0;
};

}  // namespace ijon
