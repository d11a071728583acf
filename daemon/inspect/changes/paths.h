// Shortest paths through the source's blocks, by branches and calls.
#pragma once

#include <span>
#include <vector>

#include "program/branches/program.h"

namespace ijon {

class SourcePaths {
 public:
  static constexpr std::uint32_t no_path = UINT32_MAX;

  explicit SourcePaths(const SourceProgram& program);

  // For each block, the fewest branches that must go the right way from its start to one of these.
  [[nodiscard]] std::vector<std::uint32_t> distances_to(std::span<const BlockId> blocks) const;

 private:
  struct Step {
    std::uint32_t from = 0;
    std::uint32_t length = 0;
  };

  std::size_t block_count_;
  std::vector<std::vector<Step>> steps_to_;  // by block, and then by symbol
};

}  // namespace ijon
