// A probe, from when its place is chosen until its code is added. The sanitizers run between those
// two times, so values are held by handles that follow them.
#pragma once

#include <llvm/IR/ValueHandle.h>

#include <optional>
#include <set>

#include "pass/table.h"

namespace ijon::pass {

struct Probe {
  // The values are the letters in the table.
  enum class Kind : char {
    loop = 'l',       // at the end of each round
    round = 'u',      // in each round of a loop that was unrolled
    exit = 'x',       // of a function that changes what outlives it, inlined or not
    selection = 's',  // before a switch
    branch = 'b',
    limit = 'v',  // before what breaks unless its condition holds; see limits.h
    fresh = 'f',  // where an object's life starts; see fresh_memory.h
  };

  enum class Role : char {
    carried = 'c',  // from one round of a loop to the next
    counter = 'n',  // the same, in equal steps
    stored = 'w',
    switched = 's',
    compared = 'l',
    outcome = 'o',  // of the branch
    // These two are stems: of what the branch's condition is computed from, and the same for the
    // branches that lead to it.
    tested = 't',
    guarding = 'g',
  };

  struct Line {
    bool operator==(const Line&) const = default;

    char letter = 0;
    std::vector<std::string> fields;
  };

  Kind kind = Kind::loop;
  const llvm::DILocation* place = nullptr;
  llvm::WeakVH before;  // the instruction
  // If that is a branch, the probe may be for only one of its ways.
  std::optional<bool> way;
  std::vector<llvm::WeakTrackingVH> operands;
  std::vector<Line> lines;  // V, S and C
};

struct Global {
  std::vector<std::string> fields;  // of its line
  llvm::WeakTrackingVH address;
};

// All that the pass adds to one object file.
struct Unit {
  Table table;
  std::vector<Probe> probes;
  std::vector<Global> globals;
  std::map<std::string, std::set<std::string>> dependences;  // as in the lines D
};

}  // namespace ijon::pass
