// The buffers of a fixed length that a harness hands to the code that it tests.
#pragma once

#include <cstdint>
#include <map>
#include <span>

#include "program/branches/reach.h"

namespace ijon {

// Its program must outlive it.
class HarnessBuffers {
 public:
  HarnessBuffers(const SourceProgram& program, std::span<const BlockReach> reach);

  // Whether the branch may have been given one of that length. In a program of one file, only the
  // entry point counts as the harness.
  [[nodiscard]] bool has(std::uint64_t length, const SourceBranch& branch) const;

 private:
  const SourceProgram& program_;
  std::multimap<std::uint64_t, FunctionId> owners_;  // by length
};

}  // namespace ijon
