// What it would take for a branch to go a way that it never has.
//
// Values are followed from the code that has run, through assignments, calls and the branches that
// they allow, into all the code that input could reach. That is done three times more: with
// allocations that may fail, with system calls that may too, and then with a harness that calls
// every function and varies every argument. The first round that allows a way gives its cause.
// Order and identity are ignored, so a way that it allows may still be out of reach.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "program/branches/reach.h"
#include "program/branches/values.h"

namespace ijon {

enum class Cause : std::uint8_t { input, environment, harness };

[[nodiscard]] std::string_view name_of(Cause cause);

struct ClosedWay {
  BlockId block = no_block;
  const Way* way = nullptr;
};

struct WayCause {
  std::optional<Cause> cause;     // none if no round allows the way
  bool needs_allocation = false;  // of the environment, only an allocation has to fail
  bool operands_vary = false;     // by input, though perhaps never to what the way needs
  bool is_vague = false;          // they may be anything, for all that is known
  std::optional<Remedy> remedy;   // for the harness, if one is known
};

// One for each of the ways.
[[nodiscard]] std::vector<WayCause> find_causes(const SourceProgram& program,
                                                std::span<const BlockReach> reach,
                                                std::span<const ClosedWay> ways);

}  // namespace ijon
