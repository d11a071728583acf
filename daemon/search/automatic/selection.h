// Decides when automatic annotations get time, which are tried, and which are kept.
//
// The campaign alternates between plain fuzzing and periods. In a period one automatic annotation
// is awake, and the scheduler treats it like any other site. At all other times it sleeps, and so
// costs nothing. A campaign has one Selection, which its lock guards.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "search/automatic/proposals.h"
#include "search/state/shared_state.h"

namespace ijon {

class Selection {
 public:
  explicit Selection(SharedState& state) : state_(state) {}

  // Takes in the work since the last call, and ends or begins a period if it is time. If it returns
  // true, the caller is to make a survey and pass what it proposes to `end_survey`.
  bool advance();
  [[nodiscard]] SurveyInputs inputs_to_survey(Random& random);
  // Only the one survey that is under way uses it, and needs no lock for that.
  BranchHistory& history() { return history_; }
  void end_survey(std::vector<Proposal> proposals, Cost cost);
  void abandon_survey() { is_surveying_ = false; }
  // Ends the present period, so that a campaign that stops keeps the annotation if it has earned
  // it.
  void wind_up();

 private:
  struct Trial {
    SiteIndex site = edge_site;
    double patience = 1;  // units without a find that end a period
    double weight = 1;    // of its share of the time
    unsigned periods = 0;
    std::size_t files = 0;  // that it has added to the queue
    std::uint64_t finds = 0;
    Cost spent;
    Cost dry;  // the part of that since its last find
    Cost due;  // as in Shares
  };

  struct Period {
    SiteIndex site = edge_site;
    Cost spent;
    Cost dry;
    std::uint64_t edge_finds = 0;  // of its annotation, at the start
  };

  void follow_placements();
  void note_plain_work(Cost cost);
  bool continues_period(Cost cost);
  void end_period();
  bool begin_next();
  void begin_period(Trial& trial);
  bool make_room();
  bool begin_trial();
  [[nodiscard]] bool has_earned_its_place(const Trial& trial) const;
  void keep(Trial& trial);
  void retire(SiteIndex site);
  void bound_memory();

  [[nodiscard]] Cost age() const { return state_.scheduler().shares().spent(); }
  [[nodiscard]] Cost cost_of_an_execution() const;
  [[nodiscard]] Cost unit() const;
  [[nodiscard]] double promise_of(const Trial& trial) const;
  [[nodiscard]] double merit_of(const Proposal& proposal) const;
  [[nodiscard]] const ActiveAnnotation& placement_of(const Trial& trial) const {
    return state_.placements().placed.at(trial.site);
  }

  SharedState& state_;
  std::map<SiteIndex, Trial> trials_;  // with those that are kept
  std::optional<Period> period_;
  Cost last_age_;
  Cost credit_;  // what periods and surveys may still spend
  Cost now_;     // when the last period was due
  Cost newcomers_due_;
  bool is_newcomer_ = false;  // the period is a trial's first

  // Of plain fuzzing.
  Cost dry_;  // all the work since its last find
  std::uint64_t ordinary_finds_ = 0;
  double recent_finds_ = 0;  // these two fade together
  Cost recent_cost_;

  std::vector<Proposal> proposals_;
  std::map<std::string, unsigned> tries_;  // by `identity_of`
  std::array<unsigned, Proposal::forms> tries_of_forms_{};
  BranchHistory history_;
  std::uint32_t files_surveyed_ = 0;  // of the queue, for the history
  std::uint64_t edges_surveyed_ = 0;
  bool is_surveying_ = false;
  unsigned trials_until_survey_ = 0;
  Cost cost_until_survey_;
  std::size_t files_ = 0;
};

}  // namespace ijon
