// How a run can end, and all that differs between the kinds of fault.
//
// To add a kind, give it a value and a row here, and have execute/ report it. The search, the
// output folder and ijonctl read the rest from the row.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace ijon {

enum class Outcome : std::uint8_t {
  ok,
  lost,  // the run was interrupted, so its input has not been judged
  // The faults, in the order of `fault_kinds`.
  crash,
  hang,
  out_of_memory,
  leak,
  exit,  // of a harness or a server
  modified_input,
  corruption,
  deadlock,  // of a server
};

struct FaultKind {
  // In file names and in the list of crashes.
  std::string_view name;
  // It is saved in hangs/. Every other kind is saved in crashes/, and counts as a crash.
  bool is_hang = false;
  // ijond ended the run, so its feedback depends on the moment at which that happened.
  bool is_cut_short = false;
  // It does not end an ordinary run. Only a thorough one, which is slow, shows it.
  bool needs_thorough_run = false;
  // --ignore-fault takes its name.
  bool is_ignorable = false;
  // Why the run ended. Empty where the signal says it.
  std::string_view cause;
  // Follows the name of an input that has this fault.
  std::string_view effect;
  // Follow the target's name when every input has this fault: what is wrong, and what to do.
  std::string_view on_every_input;
  std::string_view remedy;
};

inline constexpr auto fault_kinds = std::to_array<FaultKind>({
    {.name = "crash",
     .effect = "crashes the target",
     .on_every_input = "dies on every input",
     .remedy = "mend that, or give it a seed that it survives"},
    {.name = "hang",
     .is_hang = true,
     .is_cut_short = true,
     .cause = "past the timeout",
     .effect = "hangs the target",
     .on_every_input = "hangs on every input",
     .remedy = "make it end at the end of its input"},
    {.name = "out-of-memory",
     .is_cut_short = true,
     .is_ignorable = true,
     .cause = "past the memory limit",
     .effect = "needs more memory than the limit",
     .on_every_input = "needs more memory than the limit on every input",
     .remedy = "make it use less"},
    {.name = "leak",
     .needs_thorough_run = true,
     .is_ignorable = true,
     .cause = "leaked memory",
     .effect = "leaks memory",
     .on_every_input = "leaks memory on every input",
     .remedy = "mend that"},
    {.name = "exit",
     .is_ignorable = true,
     .cause = "called exit",
     .effect = "makes the target call exit",
     .on_every_input = "calls exit on every input",
     .remedy = "return instead"},
    {.name = "modified-input",
     .needs_thorough_run = true,
     .is_ignorable = true,
     .cause = "wrote to its input",
     .effect = "is written to by the harness",
     .on_every_input = "writes to every input",
     .remedy = "work on a copy"},
    {.name = "corruption",
     .cause = "wrote over the shared memory, or ended the fork server",
     .effect = "makes the target write over its shared memory, or end its fork server",
     .on_every_input = "writes over its shared memory, or ends its fork server, on every input",
     .remedy = "build it with -fsanitize=address to see where"},
    {.name = "deadlock",
     .is_ignorable = true,
     .cause = "can never go on",
     .effect = "deadlocks the server",
     .on_every_input = "deadlocks on every input",
     .remedy = "mend that"},
});

constexpr bool is_fault(Outcome outcome) { return outcome >= Outcome::crash; }

// `outcome` must be a fault.
constexpr const FaultKind& fault_kind(Outcome outcome) {
  return fault_kinds.at(static_cast<std::size_t>(outcome) -
                        static_cast<std::size_t>(Outcome::crash));
}

constexpr Outcome outcome_of(const FaultKind& kind) {
  return static_cast<Outcome>(&kind - fault_kinds.data() + static_cast<int>(Outcome::crash));
}

constexpr bool is_hang(Outcome outcome) { return is_fault(outcome) && fault_kind(outcome).is_hang; }

constexpr bool is_cut_short(Outcome outcome) {
  return is_fault(outcome) && fault_kind(outcome).is_cut_short;
}

}  // namespace ijon
