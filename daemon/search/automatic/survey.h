// Watches a program's probes on some inputs, to learn which branches have never turned and what the
// program's variables do.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <vector>

#include "program/variables.h"
#include "program/watch.h"
#include "search/automatic/profile.h"
#include "search/running/runner.h"
#include "support/random.h"

namespace ijon {

struct ObservedVariable {
  Variable variable;
  Profile profile;
  bool is_stable = true;  // it had the same values when an input ran again
};

// One place in the source that the inputs reached.
struct SurveyedPlace {
  [[nodiscard]] const Probe& probe() const { return *copies.front(); }
  [[nodiscard]] const ObservedVariable* find(std::string_view name) const;

  std::vector<const Probe*> copies;
  std::vector<SharedBytes> inputs;  // that reached it
  std::uint64_t hits = 0;           // in all of them
  std::vector<ObservedVariable> variables;
  // Whether its parts all held, for a roadblock: a branch that has gone only one way.
  std::optional<bool> has_held;
  // The stems of what a roadblock depends on, each with a weight that is 1 for what it tests.
  std::map<std::string_view, double> dependences;
};

// The ways that branches have gone in all of a campaign's surveys.
struct BranchHistory {
  struct Ways {
    std::array<bool, 2> taken{};
    SharedBytes witness;  // the latest input that got there
  };

  std::map<std::uint64_t, Ways> by_place;
};

struct SurveyInputs {
  std::vector<SharedBytes> sample;
  std::vector<SharedBytes> unseen;  // by the history; they only add to that
};

class Survey {
 public:
  Survey(std::shared_ptr<const ProbeTable> table, SurveyInputs inputs, BranchHistory& history)
      : table_(std::move(table)),
        inputs_(std::move(inputs.sample)),
        unseen_(std::move(inputs.unseen)),
        history_(history) {}

  // First finds the probes that the inputs reach, and then watches the variables of those.
  Task run(Runner& runner, Random& random);

  // Of the branches, only the roadblocks.
  [[nodiscard]] const std::vector<SurveyedPlace>& places() const { return places_; }

 private:
  // A watched variable, by the number that the watch reports.
  struct Watched {
    ObservedVariable* observed = nullptr;
    Profile::Course course;       // of the run in hand
    std::uint64_t imbalance = 0;  // of the fingerprints of first and second runs
  };

  Task find_places(Runner& runner, Random& random);
  void add_witnesses(Random& random);
  void keep_roadblocks();
  void find_dependences(SurveyedPlace& roadblock);
  [[nodiscard]] std::vector<Variable> variables_to_watch(const Probe& probe,
                                                         const SurveyedPlace& place) const;
  void watch_place(SurveyedPlace& place, Watch& watch);
  void see(const Watch& watch, const Run& run, std::size_t index);

  std::shared_ptr<const ProbeTable> table_;
  std::vector<SharedBytes> inputs_;
  std::vector<SharedBytes> unseen_;
  BranchHistory& history_;
  std::vector<SurveyedPlace> places_;
  std::set<std::string_view> needed_stems_;  // by any roadblock
  std::vector<Watched> watched_;
};

}  // namespace ijon
