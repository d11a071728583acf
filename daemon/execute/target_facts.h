// What an executor knows about its target.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace ijon {

struct TargetFacts {
  std::uint64_t program_stamp = 0;  // differs between two builds of the program
  bool has_shim = false;            // and not the header alone
  bool is_persistent = false;  // one process takes input after input, by the program's own design
  bool is_harness = false;     // the shim calls it with each input
  bool takes_input_in_memory = false;
  bool has_own_main = false;  // it has a fork server, and a process takes one input or session
  bool has_mutator = false;   // LLVMFuzzerCustomMutator
  bool checks_leaks = false;  // it has a leak checker, and leaks are not ignored
  bool records_comparisons = false;
  std::uint32_t sanitizers = UINT32_MAX;  // as in ijon_faults; without a shim, any may be there

  // These change as it runs.
  bool has_too_many_sites = false;
  std::size_t peak_bytes = 0;  // the most that one of its processes was seen to have resident
  std::string
      reuse_obstacle;  // why each input has a fork despite `may_reuse`; empty if none is known
};

}  // namespace ijon
