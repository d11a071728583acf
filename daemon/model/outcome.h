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
  lost,  // the run wrote over the segment, or was interrupted: nothing is known of it
  // The faults, in the order of `fault_kinds`.
  crash,
  hang,
  out_of_memory,
  leak,
  exit,  // of a harness or a server
  modified_input,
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
  // Follows a seed's name, in the warning that the seed is left out.
  std::string_view seed_warning;
  // Follow the target's name when every input has this fault: what is wrong, and what to do.
  std::string_view on_every_input;
  std::string_view remedy;
};

inline constexpr auto fault_kinds = std::to_array<FaultKind>({
    {.name = "crash",
     .seed_warning = "crashes the target, and is left out of the queue",
     .on_every_input = "dies on every input",
     .remedy = "mend that, or give it a seed that it survives"},
    {.name = "hang",
     .is_hang = true,
     .is_cut_short = true,
     .cause = "past the timeout",
     .seed_warning = "hangs the target, and is left out of the queue; see --timeout",
     .on_every_input = "hangs on every input",
     .remedy = "raise --timeout, or make it end at the end of its input"},
    {.name = "out-of-memory",
     .is_cut_short = true,
     .is_ignorable = true,
     .cause = "past the memory limit",
     .seed_warning = "needs more than --memory-limit, and is left out of the queue",
     .on_every_input = "needs more than --memory-limit on every input",
     .remedy = "raise it"},
    {.name = "leak",
     .needs_thorough_run = true,
     .is_ignorable = true,
     .cause = "leaked memory",
     .seed_warning = "leaks memory, and is left out of the queue",
     .on_every_input = "leaks memory on every input",
     .remedy = "mend that, or pass --ignore-fault leak"},
    {.name = "exit",
     .is_ignorable = true,
     .cause = "called exit",
     .seed_warning = "makes the target call exit, and is left out of the queue",
     .on_every_input = "calls exit on every input",
     .remedy = "return instead, or pass --ignore-fault exit"},
    {.name = "modified-input",
     .needs_thorough_run = true,
     .is_ignorable = true,
     .cause = "wrote to its input",
     .seed_warning = "is written to by the harness, and is left out of the queue",
     .on_every_input = "writes to every input",
     .remedy = "work on a copy, or pass --ignore-fault modified-input"},
    {.name = "deadlock",
     .is_ignorable = true,
     .cause = "can never go on",
     .seed_warning = "deadlocks the server, and is left out of the queue",
     .on_every_input = "deadlocks on every input",
     .remedy = "mend that, or pass --ignore-fault deadlock"},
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
