#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "feedback/fault_map.h"
#include "model/checkpoint.h"
#include "model/search_settings.h"
#include "support/key_map.h"
#include "triage/diagnosis.h"

namespace ijon {

// Whose a fault is, by what its input does in the base build.
enum class Blame : std::uint8_t { not_asked, base, change };

// A campaign's faults: which of them this build is known to have, and what waits to be saved.
class FaultLog {
 public:
  explicit FaultLog(const SearchSettings& settings) : settings_(settings) {}

  // With a base build, a fault is new if and only if it is the change's, whatever has been saved or
  // accepted. Set it before any worker starts.
  void set_base(std::vector<std::filesystem::path> programs) { base_ = std::move(programs); }
  [[nodiscard]] const std::vector<std::filesystem::path>& base() const { return base_; }

  // The paths and stacks of the runs that have failed. A run that differs from them all is worth a
  // diagnosis.
  FaultMap& paths_of(Outcome outcome) { return is_hang(outcome) ? hang_paths_ : crash_paths_; }
  // The same for faults that did not happen alone. They are kept apart, so that they never hide one
  // that does.
  FaultMap& dependent_endings() { return dependent_endings_; }

  // Whether every fault of the diagnosis is known.
  [[nodiscard]] bool knows(const Diagnosis& diagnosis, Blame blame = Blame::not_asked) const;

  // Saves a fault that is new. A known one is saved too, but not as new, if this input is the first
  // that causes it alone, or if the diagnosis is too vague to be sure that it is the same.
  // `diagnosis` is unset if there is none: the fault then counts as new. Returns whether it saved.
  bool add(FaultFind find, const std::optional<Diagnosis>& diagnosis,
           Blame blame = Blame::not_asked);

  // Takes in what a saved fault does in this build. `now` is unset if it no longer fails. It is new
  // again if it had been mended, or fails in another way than before. Unless it is accepted, it
  // stops the campaign as a new one does. Pass the accepted ones first, and the mended ones last.
  void recheck(const SavedFault& saved, const std::optional<Diagnosis>& now,
               Blame blame = Blame::not_asked);
  void replace(Outcome kind, ShrunkFault shrunk);
  // For a saved fault that is not diagnosed: only keeps its input from being saved twice.
  void remember_input(Outcome kind, ByteView input);

  // It has a fault that is not accepted, of a kind that the user wants to stop on.
  [[nodiscard]] bool must_stop() const { return must_stop_; }
  // Whether anything has been added since the last call.
  bool take_news() { return std::exchange(has_news_, false); }
  void move_unsaved_to(Checkpoint& checkpoint);

 private:
  // Returns whether any of the diagnosis's faults was not yet known, or not known to happen alone.
  bool learn(const Diagnosis& diagnosis, bool is_alone, Blame blame);

  const SearchSettings& settings_;
  std::vector<std::filesystem::path> base_;
  FaultMap crash_paths_;
  FaultMap hang_paths_;
  FaultMap dependent_endings_;
  std::map<std::string, bool> known_;  // by identity: whether a saved input causes it alone
  std::set<std::string> accepted_;     // identities
  KeyMap<bool> inputs_;
  std::vector<FaultFind> unsaved_;
  std::vector<FaultUpdate> updates_;
  std::vector<ShrunkFault> shrunk_;
  bool must_stop_ = false;
  bool has_news_ = false;
};

}  // namespace ijon
