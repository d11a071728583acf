#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "corpus/find.h"
#include "search/running/runner.h"

namespace ijon {

// An input that seemed new, and is yet to be run again and trimmed.
struct Candidate {
  Find find;
  std::vector<Feature> claims;        // what was new, for the coverage queue
  std::optional<std::uint32_t> slot;  // or the slot of which it is now the best
  std::uint64_t value = 0;            // and its value there
  std::vector<Feature> first_run;     // with claims: all its features, to hold against the second
  bool is_major = slot.has_value();   // it has more than a new count
};

// Decides whether a run is interesting. Nearly every run is dismissed by the observer's cache. The
// rest are held against the campaign's maps, and wait here as candidates for the calibration stage.
class Evaluator {
 public:
  Evaluator(Campaign& campaign, Runner& runner) : campaign_(campaign), runner_(runner) {}

  // `provenance()` is called only if the run may be new. Returns whether it was.
  template <class MakeProvenance>
  bool consider(const Run& run, ByteView input, MakeProvenance provenance) {
    return runner_.is_usable(run) && runner_.observer().may_be_new(run, input.size()) &&
           examine(run, input, provenance());
  }

  // Shows the campaign a run that was chosen blindly.
  void sample(const Run& run, ByteView input, const Provenance& provenance, std::uint32_t weight);

  [[nodiscard]] bool has_candidates() const { return !candidates_.empty(); }
  // Those that have more than a new count.
  [[nodiscard]] std::size_t major_candidates() const {
    return std::ranges::count(candidates_, true, &Candidate::is_major);
  }
  Candidate take_candidate();

  [[nodiscard]] Find find_of(const Run& run, ByteView input, Provenance provenance) const {
    return {share(to_bytes(input)), std::move(provenance), runner_.cost_of(run, input.size()),
            run.nanoseconds, run.shortcut};
  }

  // Offers a run's scores to the max-map. A slot that improves makes a candidate.
  bool offer_scores(SharedState& state, const Find& find, const Observation& observation);

 private:
  bool examine(const Run& run, ByteView input, Provenance provenance);

  Campaign& campaign_;
  Runner& runner_;
  Observation observation_;
  std::vector<std::uint32_t> improved_;
  std::deque<Candidate> candidates_;
};

}  // namespace ijon
