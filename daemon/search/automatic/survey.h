// Watches a program's probes on some inputs, to learn what its variables do.
#pragma once

#include <memory>
#include <vector>

#include "program/probe_table.h"
#include "program/watch.h"
#include "search/automatic/profile.h"
#include "search/running/runner.h"
#include "support/random.h"
#include "support/task.h"

namespace ijon {

// One place in the source that the inputs reached.
struct SurveyedPlace {
  struct Sighted {
    Variable variable;
    Profile profile;
    bool is_stable = true;  // it had the same values when an input ran again
  };

  std::vector<const Probe*> copies;
  std::vector<SharedBytes> inputs;  // that reached it
  std::uint64_t hits = 0;           // in all of them
  std::vector<Sighted> variables;

  [[nodiscard]] const Probe& probe() const { return *copies.front(); }
};

class Survey {
 public:
  Survey(std::shared_ptr<const ProbeTable> table, std::vector<SharedBytes> inputs)
      : table_(std::move(table)), inputs_(std::move(inputs)) {}

  // First finds the probes that the inputs reach, and then watches the variables of those.
  Task run(Runner& runner, Random& random);

  [[nodiscard]] const std::vector<SurveyedPlace>& places() const { return places_; }

 private:
  // A watched variable, by the number that the watch reports.
  struct Watched {
    SurveyedPlace::Sighted* sighted = nullptr;
    Profile::Sighting sighting;   // of the run in hand
    std::uint64_t imbalance = 0;  // of the fingerprints of first and second runs
  };

  Task find_places(Runner& runner, Random& random);
  void watch_place(SurveyedPlace& place, Watch& watch);
  void see(const Watch& watch, const Run& run, std::size_t index);

  std::shared_ptr<const ProbeTable> table_;
  std::vector<SharedBytes> inputs_;
  std::vector<SurveyedPlace> places_;
  std::vector<Watched> watched_;
};

}  // namespace ijon
