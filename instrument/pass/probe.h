// A probe, from when its place is chosen until its code is added.
#pragma once

#include <llvm/IR/ValueHandle.h>

#include <string>
#include <vector>

#include "pass/table.h"

namespace ijon::pass {

// The sanitizers run between those two times, so values are held by handles that follow them.
struct Probe {
  // The values are the letters in the table.
  enum class Kind : char {
    loop = 'l',        // at the end of each round
    round = 'u',       // in each round of a loop that was unrolled
    exit = 'x',        // of a function that changes what outlives it
    selection = 's',   // before a switch
    equality = '=',    // before a branch on == or !=
    inequality = '<',  // before a branch on any other comparison
  };

  enum class Role : char {
    carried = 'c',  // from one round of a loop to the next
    counter = 'n',  // the same, in equal steps
    stored = 'w',
    switched = 's',
    left = 'l',  // of a comparison
    right = 'r',
    outcome = 'o',
  };

  struct Operand {
    llvm::WeakTrackingVH value;
    bool needs_load = false;  // the operand is the pointer that is stored at `value`
  };

  struct Binding {
    std::string prefix;
    unsigned layout = 0;
    bool is_address = false;
    unsigned operand = 0;
  };

  struct Subject {
    Role role = Role::carried;
    std::string name;
  };

  Kind kind = Kind::loop;
  const llvm::DILocation* place = nullptr;
  llvm::WeakVH before;  // the instruction
  std::vector<Operand> operands;
  std::vector<Binding> bindings;
  std::vector<Subject> subjects;
};

struct Global {
  std::string prefix;
  unsigned layout = 0;
  llvm::WeakTrackingVH address;
};

// All that the pass adds to one object file.
struct Unit {
  Table table;
  std::vector<Probe> probes;
  std::vector<Global> globals;
};

}  // namespace ijon::pass
