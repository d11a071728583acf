// What kind of fault an input causes, and where. This file alone decides when two faults are the
// same. The search, --stop-on-crash and the commands of ijonctl all ask it.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/outcome.h"
#include "triage/symbolizer.h"

namespace ijon {

struct Diagnosis {
  // The same for two runs of one build that hit the same fault, by whichever way they came. It is
  // the kind and the innermost frame of the program's own code. If that frame only passes the work
  // on, as `die` or `xmalloc` does, its callers count too.
  [[nodiscard]] std::string identity() const;

  // The identity may stand for several faults, since their place is not known.
  [[nodiscard]] bool is_vague() const;

  // Such as "heap-buffer-overflow in parse_header". It has no line, so it also holds for a later
  // build.
  [[nodiscard]] std::string summary() const;

  // The summary, a tab, and the text of the fault's source line if that is known. This is how a
  // fault is recognised in a later build, in which its line may have moved.
  [[nodiscard]] std::string lasting_identity() const;
  // Whether an earlier build's lasting identity may be of this fault. What either side does not
  // know is not compared.
  [[nodiscard]] bool matches(std::string_view earlier) const;

  // A run can leak in several places, each of which is a fault. Any other run has one.
  [[nodiscard]] std::vector<Diagnosis> each_fault() const;

  // Of each of those.
  [[nodiscard]] std::set<std::string> identities() const;

  std::string kind;           // a sanitizer's word for it, a signal's name, or a FaultKind's name
  std::vector<Place> frames;  // the program's own, innermost first
  std::string report;         // the end of its stderr, with the frames named
  std::vector<std::vector<Place>> other_leaks;
  Outcome outcome = Outcome::crash;
  int signal = 0;
  std::map<std::string, std::string> source;  // the text of the frames' lines, by Place::text

  // Of the build that had the fault. The command that repeats it depends on them.
  std::string twin;  // its program; empty for the build that is searched
  bool is_harness = false;
  std::uint32_t sanitizers = UINT32_MAX;

  std::vector<std::string> choices;  // what --vary did in the run, in words
  std::vector<std::string> example;  // of a typed test: a line for each step, value or choice
};

// A frame with no name may be one of a sanitizer's runtime, so several are needed to tell faults
// apart in a program that has no symbols.
constexpr std::size_t most_identifying_frames = 4;

constexpr std::string_view leak_kind = "memory-leak";

[[nodiscard]] std::string signal_name(int signal);  // "SIGSEGV"

// For a fault of which only the ending is known.
[[nodiscard]] Diagnosis diagnosis_of_ending(Outcome outcome, int signal);

}  // namespace ijon
